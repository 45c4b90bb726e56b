package parser

import (
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// borsNG reads the merges of bors-ng, where one commit lands a whole batch:
//
//	Merge #12 #15
//
//	12: Title r=reviewer a=author
//
//	Description
//
//	15: Title r=reviewer a=author
func borsNG(m *message) {
	list, found := strings.CutPrefix(m.subject, "Merge ")
	if !found || at(list, 0) != '#' {
		return
	}
	var batch []uint32
	for word := range strings.FieldsSeq(list) {
		number, rest := numberAfter(word, "#")
		if number == 0 || rest != "" || len(batch) == maxBatch {
			return
		}
		batch = append(batch, number)
	}

	bodyStart, pos := 0, 0
	for line := range strings.Lines(m.prose) {
		pos += len(line)
		number, rest := cutNumber(line)
		signed := strings.LastIndex(rest, " r=")
		if len(m.changes) == len(batch) || number != batch[len(m.changes)] || !strings.HasPrefix(rest, ": ") || signed < 0 {
			continue
		}
		if last := len(m.changes) - 1; last >= 0 {
			m.changes[last].Body = m.prose[bodyStart : pos-len(line)]
		}
		c := m.add("bors-ng", schemas.ForgeGitHub, number)
		reviewers, author, _ := strings.Cut(rest[signed+len(" r="):], " a=")
		c.Title, c.Author, c.Body = strings.TrimSpace(rest[1:signed]), loginOf(author), m.prose[pos:]
		c.Fingerprint = titleFingerprint(c.Title)
		for reviewer := range strings.SplitSeq(reviewers, ",") {
			c.Reviewers = append(c.Reviewers, loginOf(reviewer))
		}
		if len(batch) > 1 {
			c.Batch = slices.Clone(batch)
		}
		bodyStart = pos
	}
	if len(m.changes) == 1 { // the trailers of a batch are pooled, and so belong to no one member
		m.appended = m.footer
	}
}

// maxBatch keeps the result linear, since each member carries the whole list.
const maxBatch = 256
