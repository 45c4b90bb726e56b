package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// meta reads commits exported from Meta's Phabricator:
//
//	Title (#12)
//
//	Summary:
//	Description
//
//	Pull Request resolved: https://github.com/owner/name/pull/12
//
//	Reviewed By: reviewer
//
//	Differential Revision: D123
//
// A revision is no pull request, so a commit with nothing more has no number.
func meta(m *message) {
	const resolved = "Pull Request resolved: "
	_, revision := cutAtLastLine(m.rest, "Differential Revision:")
	if revision, _ = cutLine(revision); revision == "" && !strings.Contains(m.rest, resolved) && !strings.Contains(m.footer, "fbshipit-source-id: ") {
		return
	}
	title, repo, number := cutNumberSuffix(m.subject)
	mark := uint64(0)
	if number > 0 {
		mark = titleFingerprint(title)
	} else if revision != "" && !hasPrefixFold(title, "revert") { // which names the revision that it undoes
		mark = fingerprint(revision)
	}
	text, _ := strings.CutPrefix(m.prose, "Summary:")
	text = skipBlanks(text)
	for _, label := range [...]string{resolved, "Closes "} {
		before, from := cutAtLastLine(text, label+"https://")
		line, after := cutLine(from)
		if named, pull := parsePullURL(strings.TrimPrefix(line, label)); pull > 0 && (number == 0 || pull == number) {
			if repo, number, mark = named, pull, 0; before == "" {
				text = after
			}
			break
		}
	}
	if number == 0 && !m.commit.Mainline && revision == "" {
		return
	}
	c := m.add("meta", schemas.ForgeGitHub, number)
	c.Title, c.NumberRepo, c.Fingerprint = title, m.foreign(repo), mark
	for _, field := range metaFields {
		if value := lastValue(m.rest, field.label); value != "" {
			c.Trailers = append(c.Trailers, schemas.Pair{Key: field.key, Value: value})
		}
		text, _ = cutAtLastLine(text, field.label)
	}
	if before, last := cutAtLastLine(text, resolved); !strings.Contains(strings.TrimSpace(last), "\n") {
		text = before
	}
	c.Body, m.appended, m.wrapped = text, m.footer, true
	for name := range strings.SplitSeq(lastValue(m.rest, "Reviewed By:")+","+lastValue(m.rest, "Approved by:"), ",") {
		c.Reviewers = append(c.Reviewers, loginOf(name[strings.LastIndexByte(name, '/')+1:]))
	}
	c.MergedBy = loginOf(lastValue(m.rest, "Pulled By:"))
}

// metaFields follow the description. They are trailers in all but spelling.
var metaFields = [...]struct{ label, key string }{
	{"Reviewers:", "Reviewers"}, {"Reviewed By:", "Reviewed-by"}, {"Approved by:", "Approved-by"}, {"Subscribers:", "Subscribers"},
	{"CC:", "Cc"}, {"Differential Revision:", "Differential-revision"}, {"Pulled By:", "Pulled-by"},
}
