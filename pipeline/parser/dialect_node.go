package parser

import (
	"github.com/mergehouse/mergehouse/schemas"
)

// node reads Node.js's "PR-URL" trailer, which every commit of a pull request
// carries. A backport keeps it and adds its own "Backport-PR-URL".
func node(m *message) {
	repo, number := parsePullURL(lastValue(m.rest, "PR-URL:"))
	if number == 0 {
		return
	}
	c := m.addCommit("node", schemas.ForgeGitHub, number)
	c.NumberRepo = m.foreign(repo)
	if title, _, suffix := cutNumberSuffix(c.Title); suffix == number {
		c.Title = title
	}
	if backportRepo, backport := parsePullURL(lastValue(m.footer, "Backport-PR-URL:")); backport > 0 {
		c.Refs = []schemas.Ref{{Relation: schemas.CherryPicks, Repo: c.NumberRepo, Number: number}}
		c.Number, c.NumberRepo = backport, m.foreign(backportRepo)
	}
}
