package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// spark reads the squashes of Apache Spark's merge script. A number in the
// subject is an issue; the pull request is on a line of its own:
//
//	Closes #12 from owner/branch.
func spark(m *message) {
	if !strings.Contains(m.rest, " from ") {
		return
	}
	for text := m.rest; text != ""; {
		before, from := cutAtLastLine(text, "Closes #")
		if text = before; from == "" {
			return
		}
		line, _ := cutLine(from)
		number, rest := numberAfter(line, "Closes #")
		head, found := strings.CutPrefix(rest, " from ")
		head, rest, _ = strings.Cut(head, " ")
		owner, branch, _ := strings.Cut(strings.TrimSuffix(head, "."), "/")
		if number == 0 || !found || branch == "" || rest != "" && !strings.HasPrefix(rest, "and squashes") {
			continue
		}
		c := m.addCommit("spark", schemas.ForgeGitHub, number)
		m.setHead(c, owner, branch)
		c.Body, c.MergedBy = before, nameOf(m.commit.Committer)
		// More issues to close may stand between that line and the list of commits.
		for line := range strings.Lines(m.rest[len(before):]) {
			if issue, rest := numberAfter(line, "Closes #"); issue > 0 && strings.TrimSpace(rest) == "" {
				c.Refs = append(c.Refs, schemas.Ref{Relation: schemas.Closes, Number: issue})
			}
		}
		return
	}
}
