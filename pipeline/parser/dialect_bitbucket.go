package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// bitbucketCloud reads "Merged in branch (pull request #12)", with the title
// on the next line, and subjects edited down to "Title (pull request #12)".
func bitbucketCloud(m *message) {
	subject, suffix, found := strings.Cut(m.subject, "(pull request #")
	number, rest := cutNumber(suffix)
	if !found || number == 0 || at(rest, 0) != ')' || strings.HasPrefix(subject, `Revert "`) && strings.HasSuffix(rest, `"`) {
		return
	}
	c := m.addCommit("bitbucket", schemas.ForgeBitbucket, number)
	c.Title = strings.TrimSpace(subject)
	if branch, merged := strings.CutPrefix(c.Title, "Merged in "); merged {
		c.SourceBranch = branch
		c.Title, c.Body = cutLine(m.prose)
	}
	c.Fingerprint = fingerprint(subject)
}

// bitbucketServer reads the self-hosted Bitbucket, whose subject has been
//
//	Merge pull request #12 in PROJ/name from branch to master
//	Pull request #12: Title
//
// People edit it, so the number may lack its "#" or be gone.
func bitbucketServer(m *message) {
	var title, route string
	number, rest := numberAfter(m.subject, "Merge pull request #")
	text := m.prose
	switch typed, isRequest := strings.CutPrefix(m.subject, "Pull request"); {
	case number > 0 && strings.HasPrefix(rest, " in ") && strings.Contains(rest, " from "):
		route = rest
	case isRequest:
		number, rest = cutNumber(strings.TrimLeft(typed, " #"))
		if title, isRequest = strings.CutPrefix(rest, ":"); !isRequest {
			return
		}
	case strings.HasPrefix(m.subject, "Merge: ") && strings.Contains(text, "* commit '"):
		number, title = 0, m.subject[len("Merge: "):]
	case strings.HasPrefix(text, "Merge in ") && strings.Contains(text, " from "):
		number, title = 0, m.subject
	default:
		return
	}
	if strings.HasPrefix(text, "Merge in ") {
		route, text = cutLine(text)
	}
	c := m.add("bitbucket-server", schemas.ForgeBitbucket, number)
	_, route, _ = strings.Cut(route, " from ")
	c.SourceBranch, _, _ = strings.Cut(route, " to ")
	// The list of commits is Bitbucket's, and no part of the description.
	text, _ = cutAtLine(text, "Squashed commit of the following:")
	c.Body, _ = cutAtLine(text, "* commit '")
	c.Title, m.appended = strings.TrimSpace(title), m.footer
	if number > 0 {
		c.Fingerprint = titleFingerprint(c.Title)
	}
}
