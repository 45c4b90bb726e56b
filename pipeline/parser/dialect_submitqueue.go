package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	dialectSubmitQueue = "submit-queue"
	queueBanner        = "Automatic merge from submit-queue"
	batchOpening       = " (batch tested with PRs "
)

// StartsMessage reports whether a line is the banner of the Kubernetes submit
// queue, which is all that separates the messages of a text dump.
func StartsMessage(line string) bool {
	return strings.HasPrefix(line, "Automatic") && isBanner(plainSpaces(line))
}

// plainSpaces undoes the no-break spaces of text copied from a web page.
func plainSpaces(text string) string { return strings.ReplaceAll(text, "\u00a0", " ") }

func isBanner(line string) bool {
	rest, found := strings.CutPrefix(line, queueBanner)
	if !found {
		return false
	}
	next := at(skipBlanks(rest), 0)
	return next == 0 || next == '\n' || next == '\r' || next == '.' || strings.HasPrefix(rest, batchOpening)
}

// readSubmitQueue reads what follows the subject of a submit-queue merge:
//
//	Automatic merge from submit-queue (batch tested with PRs 12, 15). Advice.
//
//	Title
//
//	Description
func (m *message) readSubmitQueue(c *schemas.Change, text string) {
	banner, rest := cutLine(text)
	c.Dialect = dialectSubmitQueue
	c.Title, c.Body = cutLine(rest)
	list, batched := strings.CutPrefix(banner[len(queueBanner):], batchOpening)
	if !batched {
		return
	}
	c.Batch = m.batchSlab.take(5)[:0] // the queue's largest batch
	for {
		var member uint32
		if member, list = cutNumber(skipBlanks(strings.TrimPrefix(list, ","))); member == 0 {
			return
		}
		c.Batch = append(c.Batch, member)
	}
}

// readDump reads one message of a text dump, which has lost its subject. Text
// with no banner names no change.
func (m *message) readDump(text string) {
	if text = cleanText(plainSpaces(text)); isBanner(text) {
		m.readSubmitQueue(m.add(dialectSubmitQueue, "", 0), text)
	}
}
