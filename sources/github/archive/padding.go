package archive

import "bytes"

// padded is an object whose members are dropped, from the one that begins with from.
type padded struct {
	start, from string
	// end holds its closing brace. It is looked for after past, which is quick to
	// find and comes after the links, whose templates are full of braces.
	past, end string
}

// padding is four fifths of a full event: profiles, links, and two copies of a
// repository that the event names anyway. The objects are in GitHub's order.
var padding = []padded{
	{start: `{"login":`, from: `,"id":`, end: `},"`},                      // the author
	{start: `{"label":`, from: `,"ref":`, past: `Z"`, end: `}},"`},        // the head
	{start: `"base":{"label":`, from: `,"sha":`, past: `Z"`, end: `}},"`}, // the base
	{start: `ged_by":{"login":`, from: `,"id":`, end: `},"`},              // the merger
}

// appendUnpadded appends a pull request's event without its padding, which a
// search passes several times faster than a decoder. It reports false for
// another layout. Text that imitates an end leaves half a string, which is no JSON.
func appendUnpadded(short, event []byte) ([]byte, bool) {
	for _, object := range padding {
		members := after(event, object.start)
		rest := after(after(members, object.past), object.end)
		kept := bytes.Index(members[:len(members)-len(rest)], []byte(object.from))
		if len(rest) == 0 || kept < 0 {
			return short, false
		}
		short = append(short, event[:len(event)-len(members)+kept]...)
		event = event[len(event)-len(rest)-len(`},"`):]
	}
	return append(short, event...), true
}
