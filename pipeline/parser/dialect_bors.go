package parser

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

const dialectBorsNG = "bors-ng"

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

	bodyStart := 0
	for _, number := range batch {
		start := findLine(m.prose, strconv.FormatUint(uint64(number), 10)+": ", bodyStart)
		if start < 0 {
			break
		}
		if last := len(m.changes) - 1; last >= 0 {
			m.changes[last].Body = m.prose[bodyStart:start]
		}
		// A title that was set through the API may hold line ends.
		signed := strings.Index(m.prose[start:], " r=")
		if signed < 0 {
			break
		}
		bodyStart = lineEnd(m.prose, start+signed)
		entry := m.prose[start+span(m.prose[start:], isDigit)+1 : bodyStart]
		signed = strings.LastIndex(entry, " r=")
		reviewers, author, _ := strings.Cut(entry[signed+len(" r="):], " a=")

		c := m.add(dialectBorsNG, schemas.ForgeGitHub, number)
		c.Title, _ = cutLine(entry[:signed])
		c.Author, c.Body, c.Fingerprint = loginOf(author), m.prose[bodyStart:], titleFingerprint(c.Title)
		for reviewer := range strings.SplitSeq(reviewers, ",") {
			c.Reviewers = append(c.Reviewers, loginOf(reviewer))
		}
		if len(batch) > 1 {
			c.Batch = slices.Clone(batch)
		}
	}
	if len(m.changes) == 1 { // the trailers of a batch are pooled, and so belong to no one member
		m.appended = m.footer
	}
}

// maxBatch keeps the result linear, since each member carries the whole list.
const maxBatch = 256
