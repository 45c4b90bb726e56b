package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// azure reads Azure DevOps' "Merged PR 12: Title".
func azure(m *message) {
	number, rest := numberAfter(m.subject, "Merged PR ")
	title, titled := strings.CutPrefix(rest, ":")
	if number == 0 || !titled {
		return
	}
	c := m.addCommit("azure", schemas.ForgeAzure, number)
	c.Title = strings.TrimSpace(title)
	// A long title is cut with dots, and often stands whole on the next line.
	first, description := cutLine(c.Body)
	if start, isCut := strings.CutSuffix(c.Title, "..."); first == c.Title || isCut && strings.HasPrefix(first, start) {
		c.Title, c.Body = first, description
	}
	c.Fingerprint = titleFingerprint(c.Title)
}
