package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// gitlab reads a merge or squash that ends in one of
//
//	See merge request !12
//	See merge request group/name!12
//	See merge request https://gitlab.com/group/name/-/merge_requests/12
//
// or, in projects that rebase, a "Part-of: <address>" trailer on each commit.
func gitlab(m *message) {
	text, from := cutAtLastLine(m.rest, "See merge request ")
	line, after := cutLine(from)
	target, _, _ := strings.Cut(strings.TrimPrefix(line, "See merge request "), " ")
	if from == "" {
		text, after, target = m.prose, m.footer, strings.Trim(lastValue(m.footer, "Part-of:"), "<>")
	}
	repo, number := parsePullURL(target)
	if path, digits, found := strings.Cut(target, "!"); found && number == 0 {
		if number, _ = cutNumber(digits); path != "" {
			repo = m.onOwnHost(path)
		}
	}
	if number == 0 || from == "" && !strings.Contains(target, "/merge_requests/") {
		return
	}
	c := m.add("gitlab", schemas.ForgeGitLab, number)
	c.Title, c.Body, m.appended = m.subject, text, after
	if c.SourceBranch = mergedBranch(m.subject); c.SourceBranch != "" {
		c.Title, c.Body = cutLine(text)
	}
	if c.NumberRepo = m.foreign(repo); repo == "" {
		c.Fingerprint = titleFingerprint(c.Title)
	}
	if merger := lastValue(after, "Merged-by:"); merger != "" {
		c.MergedBy = nameOf(parsePerson(merger))
	}
}
