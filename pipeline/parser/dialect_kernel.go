package parser

import "strings"

// kernel reads a maintainer's merge of a branch or tag, which `git merge --log`
// ends with a list of commits:
//
//	Merge tag 'name' of git://example.com/tree
//
//	Pull topic from Maintainer:
//
//	* tag 'name' of git://example.com/tree:
//	  Subject of each commit
func kernel(m *message) {
	if m.commit.Parents < 2 || !strings.HasPrefix(m.subject, "Merge ") {
		return
	}
	description, list := cutAtLastLine(m.prose, "* ")
	source, commits := cutLine(list)
	if !strings.HasSuffix(source, ":") && !strings.HasSuffix(source, " commits)") || !strings.HasPrefix(commits, "  ") {
		return
	}
	// Off the first-parent line, only a description tells a maintainer's merge
	// from a contributor's catching up.
	if description == "" && !m.commit.Mainline {
		return
	}
	c := m.addCommit("kernel", "", 0)
	c.Body, c.SourceBranch = description, mergedBranch(m.subject)
	// A topic that goes into both a stable branch and the main one is one change.
	c.Fingerprint = m.headFingerprint()
}
