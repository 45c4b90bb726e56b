package archive

import (
	"errors"
	"testing"

	"github.com/mergehouse/mergehouse/sources/github/payload"
)

func TestGlance(t *testing.T) {
	event := func(action, pull string) string {
		return `{"type":"PullRequestEvent","payload":{"action":"` + action + `","pull_request":{"number":1,` + pull + `}}}`
	}
	const (
		push     = `{"type":"PushEvent","payload":{"message":"a \"PullRequestEvent\""}}`
		unmerged = `"merged_at":null,"merged":false`
		merged   = `"merged_at":"2015-01-01T15:00:00Z","merged":true`
		decode   = payload.Skip("")
	)
	for line, want := range map[string]payload.Skip{
		push:                        payload.OtherEvent,
		event("opened", unmerged):   payload.NotMerged,
		event("closed", unmerged):   payload.NotMerged,
		event("reopened", unmerged): payload.NotMerged,

		event("closed", merged):                                                       decode,
		event("opened", merged):                                                       decode,
		event("merged", unmerged):                                                     decode,
		event("closed", `"merged_at":null,"merged":true`):                             decode,
		event("closed", `"merged_at":"2015-01-01T15:00:00Z","merged":false`):          decode,
		event("closed", `"body":"\"merged_at\":null,\"merged\":false","merged":true`): decode,
		push + event("closed", merged):                                                decode,
		event("closed", merged) + event("closed", unmerged):                           decode,
		event("closed", unmerged)[:90]:                                                decode,
	} {
		if got := glance([]byte(line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
		if _, decoded := payload.Archived([]byte(line)); want != decode && !errors.Is(decoded, want) {
			t.Errorf("%s: decoding gives %v, not %q", line, decoded, want)
		}
	}
}
