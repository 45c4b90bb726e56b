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
	const closes = "Closes #"
	var number uint32
	var owner, branch string
	var end int
	var issues []schemas.Ref
	for i := findLine(m.rest, closes, 0); i >= 0; i = findLine(m.rest, closes, i+1) {
		closed, rest := numberAfter(strings.TrimSpace(m.rest[i:lineEnd(m.rest, i)]), closes)
		head, fromHead := strings.CutPrefix(rest, " from ")
		head, more, _ := strings.Cut(head, " ")
		switch {
		case fromHead && strings.Contains(head, "/") && (more == "" || strings.HasPrefix(more, "and squashes")):
			number, end, issues = closed, i, nil
			owner, branch, _ = strings.Cut(strings.TrimSuffix(head, "."), "/")
		case rest == "" && number > 0: // between that line and the list of commits
			issues = append(issues, schemas.Ref{Relation: schemas.Closes, Number: closed})
		}
	}
	if number == 0 {
		return
	}
	c := m.addCommit("spark", schemas.ForgeGitHub, number)
	m.setHead(c, owner, branch)
	c.Body, c.Refs = m.rest[:end], issues
}
