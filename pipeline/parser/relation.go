package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// lookBack is how many bytes before a reference can bear on its relation.
const lookBack = 72

// phrase walks backwards through the words before a reference, within their line.
type phrase struct {
	text  string
	lower [16]byte
}

// previous returns the next word back, in lower case, and what stood after it.
// The word is good until the next call.
func (p *phrase) previous() (word []byte, gap string) {
	end := len(p.text) - spanBack(p.text, func(c byte) bool { return !isAlnum(c) && c != '\n' })
	start := end - spanBack(p.text[:end], isAlnum)
	text, gap := p.text[start:end], p.text[end:]
	p.text = p.text[:start]
	word = p.lower[:min(len(text), len(p.lower))]
	for i := range word {
		word[i] = text[i] | 0x20
	}
	return word, gap
}

func (p *phrase) follows(words ...string) bool {
	ahead := phrase{text: p.text}
	word, gap := ahead.previous()
	for _, wanted := range words {
		if string(word) == wanted {
			return !strings.ContainsAny(gap, ".,;:")
		}
	}
	return false
}

// opensSentence reports that no word of the same sentence comes before.
func (p *phrase) opensSentence() bool {
	ahead := phrase{text: p.text}
	word, gap := ahead.previous()
	return len(word) == 0 || strings.ContainsAny(gap, ".:]([")
}

// relationBefore reads the words that lead up to the reference at start.
func (r *reader) relationBefore(start int) schemas.Relation {
	onGitLab := r.change.Forge == schemas.ForgeGitLab
	if r.last != "" && r.lastEnd <= start && start-r.lastEnd < 12 && continuesList(r.text[r.lastEnd:start]) {
		if r.last == schemas.Closes && !onGitLab {
			return schemas.Relates // GitHub wants a keyword for each issue
		}
		return r.last
	}
	p := phrase{text: tail(r.text[:start], lookBack)}
	word, gap := p.previous()
	adjacent := strings.Trim(gap, " \t:") == "" || gap == " <"
	for range 3 {
		if !isFiller(string(word)) || strings.ContainsAny(gap, ".;") {
			break
		}
		adjacent = adjacent && onGitLab && strings.HasPrefix(string(word), "issue")
		word, gap = p.previous()
	}
	if strings.ContainsAny(gap, ",;") || strings.Contains(gap, ".") && string(word) != "ref" && string(word) != "cf" {
		return schemas.Mentions
	}
	switch string(word) {
	case "closing", "fixing", "resolving", "implement", "implements", "implemented", "implementing":
		adjacent = adjacent && onGitLab
		fallthrough
	case "close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved":
		if adjacent && !p.follows("partially", "partial", "partly", "not", "t", "never", "helps", "help") {
			return schemas.Closes
		}
		return schemas.Relates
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
		return schemas.Reverts
	case "revert", "reverting", "rollback":
		if p.opensSentence() || p.follows("partially", "partial", "temporarily") {
			return schemas.Reverts
		}
	case "backport", "backports", "cherrypick", "cherrypicks", "backporting":
		if p.mayName() {
			return schemas.CherryPicks
		}
	case "pick", "picks", "picking", "picked":
		if p.follows("cherry") {
			if p.previous(); p.mayName() {
				return schemas.CherryPicks
			}
		}
	case "of", "on", "upon", "to", "by", "with", "from", "up":
		return p.relationBeforePreposition(string(word) == "of" || string(word) == "from", string(word) == "by")
	}
	return schemas.Mentions
}

// mayName tells "Backport #12" from "we will need to backport #12".
func (p *phrase) mayName() bool { return !p.follows("to", "should", "will", "can", "must", "not", "t") }

func (p *phrase) relationBeforePreposition(of, by bool) schemas.Relation {
	word, _ := p.previous()
	switch string(word) {
	case "part", "parts", "related", "relates", "relating", "refer", "refers", "contributes", "followup", "follow",
		"continuation", "progress", "fix":
		return schemas.Relates
	case "up":
		if p.follows("follow") {
			return schemas.Relates
		}
	case "depends", "depend", "dependent", "depending", "blocked", "builds", "stacked":
		return schemas.DependsOn
	case "top":
		return schemas.DependsOn
	case "revert", "rollback":
		if of && (p.opensSentence() || p.follows("a", "partial", "clean", "manual")) {
			return schemas.Reverts
		}
	case "pick", "picked":
		if of && p.follows("cherry") {
			return schemas.CherryPicks
		}
	case "backport", "backported", "cherrypick", "cherrypicked":
		if of && !by {
			return schemas.CherryPicks
		}
	}
	return schemas.Mentions
}

// isFiller reports a word that may stand between a keyword and its reference.
func isFiller(word string) bool {
	switch word {
	case "issue", "issues", "pr", "prs", "mr", "pull", "merge", "request", "bug", "the", "github", "gh":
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
func continuesList(gap string) bool {
	gap = strings.Trim(gap, " ,&/+)")
	return gap == "" || gap == "and"
}

// readCommitRef reads a line that names the commit that it reverts or copies.
func (r *reader) readCommitRef(line string) {
	for _, form := range commitPhrases {
		before, after, found := strings.Cut(line, form.words)
		if !found || form.relation == schemas.Reverts && r.ownReverts && !r.change.IsRevert {
			continue
		}
		p := phrase{text: strings.TrimRight(tail(before, lookBack), "RrCc")}
		if form.words == "evert " && !p.opensSentence() {
			continue
		}
		after = strings.TrimPrefix(strings.TrimPrefix(after, "commits "), "commit ")
		if number, _ := numberAfter(after, "CL "); number > 0 {
			r.refs = append(r.refs, schemas.Ref{Relation: form.relation, Number: number})
		}
		if strings.HasPrefix(after, "https://") {
			_, after, _ = strings.Cut(after, "/commit/")
		}
		for id := commitID(after); id != ""; id = commitID(after) {
			r.refs = append(r.refs, schemas.Ref{Relation: form.relation, SHA: id})
			after = strings.TrimPrefix(strings.TrimLeft(after[len(id):], ", "), "and ")
		}
	}
}

// commitPhrases lack their first letter, which comes in either case.
var commitPhrases = [...]struct {
	words    string
	relation schemas.Relation
}{
	{"everts ", schemas.Reverts},
	{"evert ", schemas.Reverts},
	{"herry picked from ", schemas.CherryPicks},
	{"herry-picked from ", schemas.CherryPicks},
}
