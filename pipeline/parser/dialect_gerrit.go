package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// gerrit reads a commit whose "Reviewed-on" trailer gives its review's address.
func gerrit(m *message) {
	address := lastValue(m.footer, "Reviewed-on:")
	number := lastSegment(address)
	switch repo, pull := parsePullURL(address); {
	case pull > 0: // Gitea borrowed the trailer
		c := m.addCommit("gitea", schemas.ForgeGitea, pull)
		c.Title, _, _ = cutNumberSuffix(m.subject)
		c.NumberRepo = m.foreign(repo)
	case number > 0:
		m.addCommit(schemas.DialectGerrit, schemas.ForgeGerrit, number)
	}
}

// changeID reads a commit that has Gerrit's Change-Id and no number. Its commit
// id ties it to the merge that [gerritMerge] reads.
func changeID(m *message) {
	if strings.Contains(m.footer, "Change-Id: I") && m.commit.Parents < 2 {
		m.addCommit(schemas.DialectGerrit, schemas.ForgeGerrit, 0).Fingerprint = idFingerprint(m.commit.SHA)
	}
}

// gerritMerge reads the merge that Gerrit makes when it cannot fast-forward:
// `Merge "Title"`, or "Merge changes I0123abc,I4567def" for several. It is the
// same change as the commit that it merges.
func gerritMerge(m *message) {
	if !strings.HasPrefix(m.subject, "Merge ") {
		return
	}
	title, quoted := strings.CutPrefix(m.subject, `Merge "`)
	end := strings.LastIndexByte(title, '"')
	switch {
	case quoted && end >= 0 && (end == len(title)-1 || strings.HasPrefix(title[end:], `" into `)):
		title = title[:end]
	case strings.HasPrefix(m.subject, "Merge changes ") && strings.HasPrefix(m.rest, "* changes:"):
		_, list := cutLine(m.rest)
		title, _ = cutLine(list) // the newest, which is the merged head
	default:
		return
	}
	c := m.add(schemas.DialectGerrit, schemas.ForgeGerrit, 0)
	c.Title, c.Fingerprint = title, m.headFingerprint()
}

// rietveld reads Gerrit's forerunner, whose commits end
//
//	R=reviewer, other
//	CC=list
//	https://golang.org/cl/12
func rietveld(m *message) {
	last := m.rest[strings.LastIndexByte(m.rest, '\n')+1:]
	if !strings.Contains(last, "/cl/") && !strings.Contains(last, "://codereview.") {
		return
	}
	number := lastSegment(last)
	if number == 0 || !strings.HasPrefix(last, "http") && !hasPrefixFold(last, "review") {
		return
	}
	c := m.addCommit(schemas.DialectGerrit, schemas.ForgeGerrit, number)
	c.Body, m.appended = m.rest[:len(m.rest)-len(last)], ""
	for name := range strings.SplitSeq(lastValue(c.Body, "R="), ",") {
		if name = loginOf(name); !strings.HasPrefix(name, "golang-") { // a mailing list
			c.Reviewers = append(c.Reviewers, name)
		}
	}
	for _, label := range [...]string{"CC=", "R=", "TBR=", "LGTM="} {
		c.Body, _ = cutAtLastLine(c.Body, label)
	}
}

// lastSegment returns the number that ends an address, or 0.
func lastSegment(address string) uint32 {
	address = strings.TrimRight(address, "/ .")
	if number, rest := cutNumber(address[strings.LastIndexByte(address, '/')+1:]); rest == "" {
		return number
	}
	return 0
}
