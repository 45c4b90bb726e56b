package archive

import (
	"bytes"

	"github.com/mergehouse/mergehouse/sources/github/payload"
)

// A search stops at every byte that could start its text. So those that cover
// much of a line start with a rare letter, and not with a quote.
var (
	pullRequestEvent = []byte(`questEvent"`)
	anyEvent         = []byte(`Event"`)
	actionKey        = []byte(`"action":`)
	mergedAtKey      = []byte(`merged_at":`)
	mergedKey        = []byte(`"merged":`)
)

// glance returns why a line cannot hold a merge, or "" if it has to be decoded.
// Text in a JSON string cannot imitate a key, because its quotes are escaped.
func glance(line []byte) payload.Skip {
	if line[0] != '{' || line[len(line)-1] != '}' {
		return ""
	}
	// All of the line is searched, since it may be several events with no line ends.
	switch bytes.Count(line, pullRequestEvent) {
	case 0:
		if bytes.Contains(line, anyEvent) {
			return payload.OtherEvent
		}
	case 1:
		if isUnmerged(line) {
			return payload.NotMerged
		}
	}
	return ""
}

// isUnmerged reads only the ends of a pull request's event: "action" and
// "merged_at" come early in it, and "merged" comes late.
func isUnmerged(event []byte) bool {
	_, action, _ := bytes.Cut(event, actionKey)
	_, mergedAt, _ := bytes.Cut(event, mergedAtKey)
	switch {
	case !startsWith(mergedAt, "null"):
		return false
	case startsWith(action, `"opened"`):
		return true
	case startsWith(action, `"closed"`), startsWith(action, `"reopened"`):
		merged := bytes.LastIndex(event, mergedKey)
		return merged >= 0 && startsWith(event[merged+len(mergedKey):], "false")
	}
	return false
}

func startsWith(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
