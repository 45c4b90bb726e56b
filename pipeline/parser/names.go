package parser

import (
	"regexp"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// TitleName is the form in which a change's title is compared with a quoted one.
// A revert may leave out the emoji that starts a title, and change its case.
func TitleName(title string) string { return strings.ToLower(withoutEmoji(title)) }

// BranchName is a second name for a change on GitLab, whose reverts quote the
// merge's subject and not the title. It is empty on other forges.
func BranchName(forge schemas.Forge, sourceBranch string) string {
	if forge != schemas.ForgeGitLab {
		return ""
	}
	return "branch:" + strings.ToLower(sourceBranch)
}

var mergeSubjectPattern = regexp.MustCompile(`^merge branch '(.*)' into `)

// ShortestCutTitle is how many bytes of a title must be left for it to name a change.
const ShortestCutTitle = 40

// QuotedName returns the [TitleName] or [BranchName] that a reference's title asks
// for. isCut says that GitHub cut the title short, so that it is only the start of one.
func QuotedName(quoted string) (name string, isCut bool) {
	name = TitleName(quoted)
	if match := mergeSubjectPattern.FindStringSubmatch(name); match != nil {
		return BranchName(schemas.ForgeGitLab, match[1]), false
	}
	if start, isCut := strings.CutSuffix(name, "…"); isCut && len(start) >= ShortestCutTitle {
		return start, true
	}
	return name, false
}

// ReleaseLine returns the "v1.2" of "v1.2.3", or "" for a tag that has no such start.
func ReleaseLine(tag string) string {
	major := span(tag, func(c byte) bool { return !isDigit(c) })
	dot := major + span(tag[major:], isDigit)
	if at(tag, dot) != '.' || !isDigit(at(tag, dot+1)) {
		return ""
	}
	return tag[:dot+1+span(tag[dot+1:], isDigit)]
}
