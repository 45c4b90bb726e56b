package archive

import (
	"errors"
	"testing"

	"github.com/mergehouse/mergehouse/sources/github/payload"
)

func TestGlance(t *testing.T) {
	event := func(action, pull string) string {
		return `{"type":"PullRequestEvent","payload":{"action":"` + action + `","pull_request":{"number":1,"created_at":"2015-01-01T14:00:00Z",` + pull + `}}}`
	}
	const (
		push   = `{"type":"PushEvent","payload":{"message":"a \"PullRequestEvent\""}}`
		open   = `"merged_at":null,"merged":false`
		merged = `"merged_at":"2015-01-01T15:00:00Z","merged":true`
	)
	skips := map[look]payload.Skip{otherEvent: payload.OtherEvent, unmerged: payload.NotMerged}
	for line, want := range map[string]look{
		push:                    otherEvent,
		event("opened", open):   unmerged,
		event("closed", open):   unmerged,
		event("reopened", open): unmerged,

		event("closed", merged):                           onePull,
		event("opened", merged):                           onePull,
		event("merged", open):                             onePull,
		event("closed", `"merged_at":null,"merged":true`): onePull,
		event("closed", `"merged_at":"2015-01-01T15:00:00Z","merged":false`):          onePull,
		event("closed", `"body":"\"merged_at\":null,\"merged\":false","merged":true`): onePull,
		push + event("closed", merged):                                                onePull,

		event("closed", merged) + event("closed", open): unclear,
		event("closed", open)[:90]:                      unclear,
	} {
		if got := glance([]byte(line)); got != want {
			t.Errorf("%s: got %d, want %d", line, got, want)
		}
		if _, decoded := payload.Archived([]byte(line)); skips[want] != "" && !errors.Is(decoded, skips[want]) {
			t.Errorf("%s: decoding gives %v, not %q", line, decoded, skips[want])
		}
	}
}
