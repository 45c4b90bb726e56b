package parser

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mergehouse/mergehouse/schemas"
)

// readTitle reads the title, and returns what it says that the change reverts.
func (r *reader) readTitle() (undone schemas.Ref) {
	c := r.change
	bare := withoutEmoji(withoutTags(withoutEmoji(c.Title)))
	readConventional(c, bare)
	quoted, depth := cutRevert(bare)
	c.IsRevert = depth > 0
	verb, _ := undoVerb(bare)
	c.IsReland = verb != "" && depth%2 == 0

	r.cursor = cursor{text: c.Title}
	before := len(r.refs)
	r.readInline(0, len(c.Title))
	if quoted != "" { // what the old title closed or copied, its revert does not
		for i := before; i < len(r.refs); i++ {
			r.refs[i].Relation = schemas.Mentions
		}
	}
	r.readBackport(c.Title[:len(c.Title)-len(bare)])
	if quoted == "" {
		if c.IsRevert {
			r.readCommitRefs(0, len(c.Title))
			undone.Number = bareNumber(bare, c.Number)
		}
		return undone
	}
	if repo, number, _ := cutMergeSubject(quoted); number > 0 {
		return schemas.Ref{Repo: r.foreign(repo), Number: number}
	}
	if number, _ := cutHomuSubject(quoted); number > 0 {
		return schemas.Ref{Number: number}
	}
	title, repo, number := cutNumberSuffix(quoted)
	if c.Forge != schemas.ForgeGitHub && c.Forge != "" {
		return schemas.Ref{Title: quoted}
	}
	return schemas.Ref{Repo: r.foreign(repo), Number: number, Title: title}
}

// mendTitle joins a title that GitHub's form cut in two: "Start of the ti…" and,
// in the description, "…tle".
func mendTitle(c *schemas.Change) {
	const ellipsis = "…"
	if strings.HasSuffix(c.Title, ellipsis) && strings.HasPrefix(c.Body, ellipsis) {
		var end string
		end, c.Body = cutLine(c.Body)
		c.Title = strings.TrimSuffix(c.Title, ellipsis) + strings.TrimPrefix(end, ellipsis)
	}
}

// withoutTags drops the leading "[release-1.2]" and the like.
func withoutTags(title string) string {
	for strings.HasPrefix(title, "[") {
		_, rest, closed := strings.Cut(title, "]")
		if !closed || rest == "" {
			break
		}
		title = skipBlanks(rest)
	}
	return title
}

// withoutEmoji drops the "🐛" or ":bug:" with which some projects start a title.
func withoutEmoji(title string) string {
	for at(title, 0) == ':' {
		name, rest, closed := strings.Cut(title[1:], ":")
		if !closed || name == "" || strings.Contains(name, " ") {
			break
		}
		title = skipBlanks(rest)
	}
	if at(title, 0) < utf8.RuneSelf {
		return title
	}
	return strings.TrimLeftFunc(title, func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && !unicode.IsLetter(r) })
}

// bareNumber reads the "Revert 1234" of a change whose own number is not far above.
func bareNumber(title string, own uint32) uint32 {
	_, rest, _ := strings.Cut(title, " ")
	number, rest := cutNumber(strings.TrimPrefix(strings.TrimPrefix(rest, "of "), "PR "))
	if number < 100 || number >= own || number < own/2 || rest != "" && rest[0] != ' ' {
		return 0
	}
	return number
}

// readBackport reads "[PR #10/0123abc backport] Title", and the "Title (#10)"
// that a backport keeps from the squash that it copies.
func (r *reader) readBackport(tags string) {
	if number, _ := numberAfter(tags, "[PR #"); number > 0 && strings.Contains(tags, "backport") {
		r.addRef(schemas.CherryPicks, "", number, 0)
		return
	}
	_, repo, number := cutNumberSuffix(r.change.Title)
	if number == 0 {
		return
	}
	isVersion := isDigit(at(strings.TrimLeft(tags, "[v"), 0)) && strings.Contains(tags, ".")
	if isVersion || containsFold(tags, "release") || containsFold(tags, "backport") || containsFold(tags, "stable") ||
		strings.Contains(r.rest, pickedFrom) {
		r.addRef(schemas.CherryPicks, repo, number, 0)
	}
}

func startsWithWord(text, word string) bool {
	return hasPrefixFold(text, word) && !isLogin(at(text, len(word)))
}

// readConventional reads "type(scope)!: text". Only the customary types count,
// since many projects start a title with a package's name.
func readConventional(c *schemas.Change, title string) {
	n := span(title, isLetter)
	rest, scope := title[n:], ""
	if at(rest, 0) == '(' {
		scope, rest, _ = strings.Cut(rest[1:], ")")
	}
	rest, breaking := strings.CutPrefix(rest, "!")
	if !strings.HasPrefix(rest, ": ") {
		return
	}
	if kind := conventionalTypes.find(title[:n]); kind != "" {
		c.Type, c.Scope, c.Breaking = kind, scope, breaking
	}
}

var conventionalTypes = newVocabulary("build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test")

// readBranch reads the numbers that tools put in the names of the branches
// that they make for reverts and backports.
func (r *reader) readBranch() {
	branch := r.change.SourceBranch
	namesReverted := func(ref schemas.Ref) bool { return ref.Relation == schemas.Reverts && ref.Number > 0 }
	if number := revertedBy(branch); number > 0 && r.change.Forge == schemas.ForgeGitHub && !slices.ContainsFunc(r.refs, namesReverted) {
		r.addRef(schemas.Reverts, "", number, 0)
	}
	if rest, found := strings.CutPrefix(branch, "automated-cherry-pick-of"); found {
		for number, rest := numberAfter(rest, "-#"); number > 0; number, rest = numberAfter(rest, "-#") {
			r.addRef(schemas.CherryPicks, "", number, 0)
		}
	}
	for _, prefix := range [...]string{"cherry-pick-", "backport-", "backport/pr-"} {
		if number, rest := numberAfter(branch, prefix); number > 0 && strings.HasPrefix(rest, "-to-") {
			r.addRef(schemas.CherryPicks, "", number, 0)
		}
	}
}

// revertedBy reads the "revert-12-branch" of GitHub's Revert button.
func revertedBy(branch string) uint32 {
	if number, rest := numberAfter(branch, "revert-"); at(rest, 0) == '-' {
		return number
	}
	return 0
}
