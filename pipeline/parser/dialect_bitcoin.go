package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// bitcoin reads the merges of Bitcoin Core's maintainer script:
//
//	Merge owner/name#12: Title
//
//	0123abc Subject of each commit (Author)
//
//	Pull request description:
//
//	  Description
//
//	ACKs for top commit:
//	  reviewer:
//	    ACK 0123abc
func bitcoin(m *message) {
	subject, found := strings.CutPrefix(m.subject, "Merge ")
	if !found {
		return
	}
	repo, number, rest := cutQualifiedNumber(subject)
	title, titled := strings.CutPrefix(rest, ": ")
	if !titled { // its first form has no title, and only the list tells it from GitHub's
		if commitID(m.rest) == "" {
			return
		}
		if repo, number, title = cutMergeSubject(m.subject); title != "" {
			return
		}
	}
	if number == 0 {
		return
	}
	c := m.add("bitcoin", schemas.ForgeGitHub, number)
	c.Title, c.NumberRepo, m.appended = title, m.foreign(repo), m.footer
	if repo == "" {
		c.Fingerprint = titleFingerprint(title)
	}
	text, acks := cutAtLine(m.prose, "ACKs for ")
	text, _ = cutAtLine(text, "Top commit has no ACKs.")
	if _, description := cutAtLine(text, "Pull request description:"); description != "" {
		c.Body = strings.ReplaceAll(description[lineEnd(description, 0):], "\n  ", "\n")
	} else if commitID(text) == "" {
		c.Body = text
	}
	for line := range strings.Lines(acks) {
		if login, isName := strings.CutSuffix(strings.TrimSpace(line), ":"); isName && run(line, ' ') == 2 {
			c.Reviewers = append(c.Reviewers, loginOf(login))
		}
	}
}
