package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

const dialectHomu = "homu"

// homu reads the merges of the Rust project's bors, and the members of its rollups:
//
//	Auto merge of #12 - owner:branch, r=reviewer,other
//
//	Title
//
//	Description
func homu(m *message) {
	number, rest := cutHomuSubject(m.subject)
	if number == 0 {
		return
	}
	c := m.add(dialectHomu, schemas.ForgeGitHub, number)
	m.mergeSubject = true
	head, reviewers, _ := strings.Cut(strings.TrimLeft(rest, " -:"), ", r=")
	for reviewer := range strings.SplitSeq(reviewers, ",") {
		if reviewer = loginOf(reviewer); reviewer != "me" && reviewer != "<try>" {
			c.Reviewers = append(c.Reviewers, reviewer)
		}
	}
	owner, branch, titled := strings.Cut(head, ":")
	if titled {
		c.Title, c.Body = cutLine(m.rest)
	} else { // the first bors wrote "owner/name/branch", and left the title out
		owner, branch, _ = strings.Cut(head, "/")
		_, branch, _ = strings.Cut(branch, "/")
		c.Body = m.rest
	}
	m.setHead(c, owner, branch)
	readRollup(c)
}

func cutHomuSubject(subject string) (number uint32, rest string) {
	for _, prefix := range [...]string{"auto merge of ", "rollup merge of "} {
		if hasPrefixFold(subject, prefix) {
			_, number, rest = cutQualifiedNumber(subject[len(prefix):])
		}
	}
	return number, rest
}

// readRollup takes the batch from a rollup's list of successful merges. The
// failed merges that follow it did not land.
func readRollup(c *schemas.Change) {
	_, list := cutAtLine(c.Body, "Successful merges:")
	_, list = cutLine(list)
	for line := range strings.Lines(list) {
		item, isItem := strings.CutPrefix(skipBlanks(line), "- ")
		_, member, _ := cutQualifiedNumber(item)
		if !isItem || member == 0 {
			return
		}
		c.Batch = append(c.Batch, member)
	}
}
