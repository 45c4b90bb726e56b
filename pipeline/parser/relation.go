package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// lookBack is how many bytes before a reference can bear on its relation.
const lookBack = 72

// relationBefore reads the words that lead up to the reference at start.
func (r *reader) relationBefore(start int) schemas.Relation {
	onGitLab := r.change.Forge == schemas.ForgeGitLab
	if r.last != "" && r.lastEnd <= start && start-r.lastEnd < 12 && r.continuesList(r.text[r.lastEnd:start]) {
		if r.last == schemas.Closes && !onGitLab {
			return schemas.Relates // GitHub wants a keyword for each issue
		}
		return r.last
	}
	p := phrase{text: tail(r.text[:start], lookBack)}
	// A reference that opens a line goes with the line before, if that was
	// wrapped or ends in a colon.
	apart := false
	if before := p.text[:len(p.text)-spanBack(p.text, isLeader)]; strings.HasSuffix(before, "\n") {
		before = strings.TrimRight(before[:len(before)-1], " ")
		apart = strings.HasSuffix(before, ":")
		if apart || r.wrapped && strings.HasSuffix(strings.TrimSuffix(p.text, "<"), "\n") && !r.followsHeading() {
			p.text = before
		}
	}
	word, gap := p.previous()
	adjacent := !apart && (span(gap, func(c byte) bool { return isBlank(c) || c == ':' }) == len(gap) || gap == " <")
	named := false
	for range 3 {
		if !isFiller(string(word)) || strings.ContainsAny(gap, ".;") {
			break
		}
		named = string(word) == "issue" || string(word) == "issues"
		adjacent = adjacent && onGitLab && named
		word, gap = p.previous()
	}
	if named && len(word) == 0 || r.answerEnd == 0 && len(word) == 0 && hasPrefixFold(r.heading, "which issue") {
		return schemas.Relates
	}
	if strings.ContainsAny(gap, ",;") || strings.Contains(gap, ".") && !isAbbreviation(string(word)) {
		return schemas.Mentions
	}
	relation := p.relationAfter(string(word))
	switch {
	case relation == closesOnGitLab && onGitLab && adjacent:
		return schemas.Closes
	case relation == closesOnGitLab, relation == schemas.Closes && !adjacent:
		return schemas.Relates
	case relation == schemas.Reverts && r.ownReverts && !r.change.IsRevert:
		return schemas.Mentions
	}
	return relation
}

// isLeader reports what may stand before the first word of a line.
func isLeader(c byte) bool { return c == ' ' || c == '<' || c == '*' || c == '-' }

// followsHeading reports a line that is the first under its heading.
func (r *reader) followsHeading() bool { return r.heading != "" && r.answerEnd == 0 }

// closesOnGitLab stands for the keywords that GitLab has beyond GitHub's nine.
const closesOnGitLab schemas.Relation = "closes on GitLab"

// relationAfter says what a keyword, and the words before it, make of a reference.
func (p *phrase) relationAfter(word string) schemas.Relation {
	switch word {
	case "close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved":
		return schemas.Closes
	case "closing", "fixing", "resolving", "implement", "implements", "implemented", "implementing":
		return closesOnGitLab
	case "ref", "refs", "xref", "xrefs", "reference", "references", "re", "cf", "see", "related", "relates", "towards",
		"toward", "wip", "address", "addresses", "addressing", "updates", "followup", "context", "helps":
		return schemas.Relates
	case "for", "update":
		if p.opensSentence() || p.follows("fix", "wip", "up", "followup", "needed", "required", "prerequisite") {
			return schemas.Relates
		}
	case "also":
		if p.follows("see") {
			return schemas.Relates
		}
	case "depends", "requires", "needs", "prerequisite":
		return schemas.DependsOn
	case "supersedes", "supercedes", "supersede", "supercede", "superseding", "replaces", "obsoletes":
		return schemas.Supersedes
	case "reverts":
		if !p.follows("un") {
			return schemas.Reverts
		}
	case "revert", "reverting", "rollback":
		if p.statesRevert() {
			return schemas.Reverts
		}
	case "backport", "backports", "cherrypick", "cherrypicks", "backporting":
		if p.statesCopy() {
			return schemas.CherryPicks
		}
	case "pick", "picks", "picking", "picked":
		if p.follows("cherry") {
			if p.previous(); p.statesCopy() {
				return schemas.CherryPicks
			}
		}
	case "of", "from":
		return p.relationBeforePreposition(true)
	case "on", "upon", "to", "by", "with", "up":
		return p.relationBeforePreposition(false)
	}
	return schemas.Mentions
}

// statesRevert tells "Revert #12" from "we can then revert #12".
func (p *phrase) statesRevert() bool {
	return p.opensSentence() || p.follows("a", "partial", "partially", "partly", "temporarily", "manual", "manually", "clean", "git", "by")
}

// statesCopy tells "Backport #12" from "we will need to backport #12" and "the cherry-pick (#12)".
func (p *phrase) statesCopy() bool {
	return !p.follows("to", "should", "will", "can", "must", "not", "t", "the", "after", "before", "needs")
}

func (p *phrase) relationBeforePreposition(isSource bool) schemas.Relation {
	word, _ := p.previous()
	switch string(word) {
	case "part", "parts", "step", "related", "relates", "relating", "refer", "refers", "contributes", "followup", "follow",
		"continuation", "progress", "fix":
		return schemas.Relates
	case "up", "on":
		if p.follows("follow") {
			return schemas.Relates
		}
	case "depends", "depend", "dependent", "depending", "blocked", "builds", "stacked", "top":
		return schemas.DependsOn
	case "revert", "rollback":
		if isSource && p.statesRevert() {
			return schemas.Reverts
		}
	case "pick", "picked":
		if isSource && p.follows("cherry") {
			return schemas.CherryPicks
		}
	case "backport", "backported", "cherrypick", "cherrypicked":
		if isSource {
			return schemas.CherryPicks
		}
	}
	return schemas.Mentions
}

// isAbbreviation reports a keyword after which a full stop ends no sentence.
func isAbbreviation(word string) bool { return word == "ref" || word == "cf" || word == "fix" }

// isFiller reports a word that may stand between a keyword and its reference.
func isFiller(word string) bool {
	switch word {
	case "issue", "issues", "pr", "prs", "mr", "pull", "merge", "request", "bug", "the", "github", "gh", "commit", "commits":
		return true
	}
	return false
}

// namesRef reports a word that people, or a dump, glue to the "#" of a reference.
func namesRef(word string) bool {
	switch strings.ToLower(word) {
	case "close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved",
		"issue", "issues", "pr", "gh", "ref", "refs", "xref", "see", "of", "to", "on", "in", "for", "and", "reverts":
		return true
	}
	return false
}

// continuesList reports what stands between the members of "#1, #2 and #3".
func (r *reader) continuesList(gap string) bool {
	if r.last == schemas.Closes && strings.Contains(gap, "\n") {
		return false
	}
	if n := len(r.refs); n > 0 && r.refs[n-1].SHA != "" { // "commit 0123abc from PR #12" is one target
		if named := strings.Trim(gap, " `(,"); named == "" || named == "from" || equalFold(named, "from pr") {
			return true
		}
	}
	gap = strings.Trim(strings.Replace(gap, "\n", "", 1), " ,&/+)*-")
	return gap == "" || gap == "and"
}
