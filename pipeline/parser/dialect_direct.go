package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// direct reads a first-parent commit that names no change.
func direct(m *message) {
	switch {
	case !m.commit.Mainline:
	case m.commit.Parents > 1:
		m.addCommit(schemas.DialectGit, "", 0).SourceBranch = mergedBranch(m.subject)
	default:
		m.addCommit(schemas.DialectDirect, "", 0)
	}
}

// mergedBranch returns the first name in git's own "Merge branch 'name'" and its kin.
func mergedBranch(subject string) string {
	if !strings.HasPrefix(subject, "Merge ") {
		return ""
	}
	kind, rest, _ := strings.Cut(subject[len("Merge "):], " '")
	switch kind {
	case "branch", "branches", "remote-tracking branch", "remote branch", "tag":
		name, _, _ := strings.Cut(rest, "'")
		return name
	}
	return ""
}
