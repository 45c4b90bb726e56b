package archive

import "bytes"

// look is what a line seems to be before it is decoded.
type look int

const (
	unclear look = iota
	otherEvent
	unmerged
	// onePull is the event of a single pull request, which may be merged.
	onePull
)

// A search stops at every byte that could start its text. So those that cover
// much of a line start with a rare letter, and not with a quote.
var (
	pullRequestEvent = []byte(`questEvent"`)
	anyEvent         = []byte(`Event"`)
	mergedKey        = []byte(`"merged":`)
)

// glance searches a line for keys. Text in a JSON string cannot imitate one,
// because its quotes are escaped.
func glance(line []byte) look {
	if line[0] != '{' || line[len(line)-1] != '}' {
		return unclear
	}
	// All of the line is searched, since it may be several events with no line ends.
	switch bytes.Count(line, pullRequestEvent) {
	case 0:
		if bytes.Contains(line, anyEvent) {
			return otherEvent
		}
	case 1:
		if isUnmerged(line) {
			return unmerged
		}
		return onePull
	}
	return unclear
}

// isUnmerged reads only the ends of a pull request's event: "action" and
// "merged_at" come early in it, and "merged" comes late.
func isUnmerged(event []byte) bool {
	action := after(event, `{"action":`)
	times := after(event, "Z") // the quick way past the links before them
	mergedAt := after(times, `merged_at":`)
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

// after returns what follows the first mark in text, or nothing.
func after(text []byte, mark string) []byte {
	_, rest, _ := bytes.Cut(text, []byte(mark))
	return rest
}

func startsWith(text []byte, prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
