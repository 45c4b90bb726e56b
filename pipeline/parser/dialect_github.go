package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// githubMerge reads the commit of GitHub's merge button, which Prow's Tide and
// the submit queue press too:
//
//	Merge pull request #12 from owner/branch
//
//	Title
func githubMerge(m *message) {
	repo, number, rest := cutMergeSubject(m.subject)
	if number == 0 {
		return
	}
	c := m.add("github-merge", schemas.ForgeGitHub, number)
	m.mergeSubject = true
	c.NumberRepo = m.foreign(repo)
	head, fromHead := strings.CutPrefix(rest, " from ")
	if fromHead {
		head, _, _ = strings.Cut(head, " ")
		owner := head[:span(head, func(c byte) bool { return c != '/' && c != ':' })]
		m.setHead(c, owner, head[min(len(head), len(owner)+1):])
	} else {
		c.Fingerprint = fingerprint(rest)
	}
	// Kubernetes copies its merges, numbers and all, into smaller repositories.
	if strings.Contains(m.footer, "Kubernetes-commit: ") {
		c.NumberRepo = m.foreign("kubernetes/kubernetes")
	}

	switch {
	case isBanner(m.rest):
		m.readSubmitQueue(c, m.rest)
	case m.rest == "Auto commit by PR queue bot":
	case !fromHead && len(rest) > 1: // "Merge PR #12: Title"
		c.Title, c.Body, m.appended = strings.TrimLeft(rest, " :-."), m.prose, m.footer
	default:
		// The title comes first even when it looks like a trailer, as "docs: x" does.
		var description string
		if c.Title, description = cutLine(m.rest); isSignature(c.Title) || isConflictList(c.Title) || strings.HasPrefix(c.Title, pickedFrom) {
			c.Title, description = "", m.rest
		}
		c.Body, m.appended = cutFooter(description)
		if isProw(m.commit.Author) {
			c.Dialect = "prow"
		}
	}
}

// cutMergeSubject reads "Merge pull request #12", also as people type it and
// with the "owner/name#12" of imported history.
func cutMergeSubject(subject string) (repo string, number uint32, rest string) {
	for _, prefix := range [...]string{"merge pull request ", "merge pr ", "merged pull request "} {
		if hasPrefixFold(subject, prefix) {
			return cutQualifiedNumber(subject[len(prefix):])
		}
	}
	return "", 0, ""
}

func isConflictList(line string) bool { return line == "Conflicts:" || line == "# Conflicts:" }

// isProw knows Tide by its account, since its messages are GitHub's own.
func isProw(merger schemas.Person) bool {
	name := merger.Name
	return hasPrefixFold(name, "k8s-ci-robot") || hasPrefixFold(name, "openshift-merge-") ||
		equalFold(name, "openshift merge robot") ||
		containsFold(name, "prow") && (hasSuffixFold(name, "bot") || hasSuffixFold(name, "[bot]"))
}

// squash reads "Title (#12)". With two parents it is the work of GitHub's merge
// queue, or of a merge button set to write the same message.
func squash(m *message) {
	title, repo, number := cutNumberSuffix(m.subject)
	if number == 0 {
		return
	}
	c := m.addCommit(schemas.DialectSquash, schemas.ForgeGitHub, number)
	if m.commit.Parents > 1 {
		c.Dialect = "merge-queue"
	}
	c.Title, c.NumberRepo, c.Fingerprint = title, m.foreign(repo), titleFingerprint(title)
}

// cutNumberSuffix splits "Title (#12)" or "Title (owner/name#12)".
func cutNumberSuffix(subject string) (title, repo string, number uint32) {
	if !strings.HasSuffix(subject, ")") {
		return subject, "", 0
	}
	open := strings.LastIndexByte(subject, '(')
	repo, number, rest := cutQualifiedNumber(subject[open+1:])
	if open < 0 || number == 0 || rest != ")" {
		return subject, "", 0
	}
	return strings.TrimSpace(subject[:open]), repo, number
}

// readPull reads a pull request as GitHub's API reports it.
func (m *message) readPull(pull *schemas.Pull) {
	m.pull = pull
	c := m.add(schemas.DialectGitHub, schemas.ForgeGitHub, pull.Number)
	c.Title = oneLine(pull.Title)
	if pull.Body != nil {
		c.Body = cleanText(*pull.Body)
	}
	_, c.SourceBranch, _ = strings.Cut(oneLine(pull.Head), "/")
	c.Author, c.MergedBy = loginOf(pull.Author), loginOf(pull.MergedBy)
	for _, review := range pull.Reviews {
		c.Reviewers = append(c.Reviewers, loginOf(review.Author))
	}
}
