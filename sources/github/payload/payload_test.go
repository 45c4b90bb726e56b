package payload

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
)

const pull = `{"number":1,"title":"a\"\u00e9\ud83d","body":null,"user":{"login":"x"},"labels":[{"name":"y"}],"merged":true,"merged_at":"2020-01-01T00:00:00Z",` +
	`"additions":1,"deletions":2,"other":[{"a\\":1.5e3},true],"base":{"repo":{"id":1,"full_name":"a/x"}}}`

var samples = []string{
	`{"type":"PullRequestEvent","repo":{"id":1,"name":"a/x"},"payload":{"action":"closed","pull_request":` + pull + `},"created_at":"2012\/03\/10 22:00:00 -0800"}`,
	`{"action":"closed","pull_request":` + pull + `}`,
	`{"action":"renamed","changes":{"repository":{"name":{"from":"y"}}},"repository":{"id":1,"full_name":"a/x","updated_at":1}}`,
	`{"number":2,"state":"MERGED","body":"\n","url":"https://github.com/a/x/pull/2","commits":[{}],"labels":{"nodes":[null,{"name":"y"}]}}`,
}

// convertAll requires every conversion to refuse data or to give valid events, and counts those.
func convertAll(t *testing.T, data []byte) int {
	events, err := Webhook(data)
	if err != nil {
		events = nil
	}
	if event, err := Archived(data); err == nil {
		events = append(events, event)
	}
	if event, err := Exported(data, ""); err == nil {
		events = append(events, event)
	}
	for _, event := range events {
		encoded, err := schemas.EncodeEvent(&event)
		if err == nil {
			_, err = schemas.DecodeEvent(encoded)
		}
		if err != nil {
			t.Fatalf("%q gave a bad event: %v", data, err)
		}
	}
	return len(events)
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	const noise = "\"\\{}[]:,u0 n-\x00\xff"
	random := rand.New(rand.NewPCG(1, 2))
	for _, sample := range samples {
		if convertAll(t, []byte(sample)) == 0 {
			t.Errorf("%s gave no event", sample)
		}
		for end := range sample {
			if convertAll(t, []byte(sample[:end])) > 0 {
				t.Errorf("%s is cut short, but gave an event", sample[:end])
			}
		}
		for range 5000 {
			data := []byte(sample)
			for range 1 + random.IntN(3) {
				at := random.IntN(len(data))
				data = slices.Replace(data, at, min(at+[]int{0, 1, 1, 9, len(data)}[random.IntN(5)], len(data)), noise[random.IntN(len(noise))])
			}
			convertAll(t, data)
		}
	}
}

func FuzzConversions(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample))
	}
	f.Fuzz(func(t *testing.T, data []byte) { convertAll(t, data) })
}
