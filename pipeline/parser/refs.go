package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// maxRepoBytes is GitHub's longest "owner/name".
const maxRepoBytes = 140

// cutQualifiedNumber reads the "#12" or "owner/name#12" that s starts with.
func cutQualifiedNumber(s string) (repo string, number uint32, rest string) {
	repo = s[:span(s, isRepoPath)]
	if repo != "" && !isGitHubRepo(repo) {
		return "", 0, s
	}
	number, rest = numberAfter(s[len(repo):], "#")
	return repo, number, rest
}

func isGitHubRepo(path string) bool {
	owner, name := cutByte(path, '/')
	return isAlnum(at(owner, 0)) && name != "" && !strings.Contains(owner, ".") && !strings.Contains(name, "/")
}

// readNumberRef reads the reference whose "#", or GitLab's "!", is at i. It
// returns where reading goes on.
func (r *reader) readNumberRef(i int) int {
	text, onGitLab := r.text, r.change.Forge == schemas.ForgeGitLab
	if text[i] == '!' && !onGitLab {
		return i + 1
	}
	spaced := at(text, i+1) == ' '
	number, rest := cutNumber(strings.TrimPrefix(text[i+1:], " "))
	end := len(text) - len(rest)
	if number == 0 || isLetter(at(rest, 0)) && !strings.HasPrefix(rest, "http") || at(text, i-1) == '&' || isLighthouseTicket(rest) {
		return i + 1
	}
	start := i - spanBack(tail(text[:i], maxRepoBytes), isRepoPath)
	for start < i && !isAlnum(text[start]) {
		start++
	}
	repo := text[start:i]
	switch {
	case repo == "":
	case start < r.lastEnd:
		repo, start = "", i // the second of "#1#2" or "#1/#2"
	case onGitLab && strings.Contains(repo, "/") && isAlnum(text[i-1]):
		repo = r.onOwnHost(repo)
	case isGitHubRepo(repo):
		if r.isDump() {
			start += gluedKeyword(repo)
			repo = text[start:i]
		}
	case repo == "AB":
		r.trackerKeys = append(r.trackerKeys, text[start:end])
		return end
	case !isLetter(text[i-1]) && !isDigit(text[i-1]) || namesRef(repo):
		repo, start = "", i // "Fixes#12", "PR#12"
	case r.isOwner(repo):
		repo = ""
	default:
		return end // "file.go#12", or another tracker's "bug#12"
	}
	if link, isLink := strings.CutPrefix(rest, "]("); isLink && strings.HasPrefix(link, "http") || strings.HasPrefix(rest, "</a>") {
		return end // the link's address says which repository is meant
	}
	relation := r.relationBefore(start)
	if relation == schemas.Closes && (spaced || text[i] == '!') {
		relation = schemas.Relates
	}
	if !spaced || relation != schemas.Mentions {
		r.addRef(relation, repo, number, end)
	}
	return end
}

// gluedKeyword measures the keyword in a dump's "Fixesowner/name".
func gluedKeyword(repo string) int {
	for _, keyword := range [...]string{"fixes", "fixed", "fix", "closes", "close", "resolves", "resolve", "xref"} {
		if hasPrefixFold(repo, keyword) && isAlnum(at(repo, len(keyword))) {
			return len(keyword)
		}
	}
	return 0
}

// isLighthouseTicket reports the rest of "[#12 state:resolved]".
func isLighthouseTicket(rest string) bool {
	return strings.HasPrefix(rest, " state:") || strings.HasPrefix(rest, " status:")
}

// onOwnHost names a project that GitLab gives by its path alone.
func (m *message) onOwnHost(path string) string {
	host, _, _ := strings.Cut(m.repo, "/")
	if strings.Contains(host, ".") {
		return host + "/" + path
	}
	return "gitlab.com/" + path
}

func (r *reader) addRef(relation schemas.Relation, repo string, number uint32, end int) {
	r.refs = append(r.refs, schemas.Ref{Relation: relation, Repo: r.foreign(repo), Number: number})
	r.last, r.lastEnd = relation, end
}

// mayNameCommits reports a text that speaks of a revert, a cherry-pick or a backport.
func mayNameCommits(text string) bool {
	for rest := text; ; { // it looks for their rarest letters, which is much the quickest way
		k := strings.IndexByte(rest, 'k')
		if k < 0 {
			break
		}
		if at(rest, k-1) == 'c' && (at(rest, k-2) == 'i' && at(rest, k-3)|0x20 == 'p' || at(rest, k+1) == 'p') {
			return true
		}
		rest = rest[k+1:]
	}
	for rest := text; ; {
		v := strings.IndexByte(rest, 'v')
		if v < 0 {
			return false
		}
		if at(rest, v+3) == 't' && at(rest, v-1) == 'e' && at(rest, v+2) == 'r' {
			return true
		}
		rest = rest[v+1:]
	}
}

// readCommitRefs reads the commit ids, and Gerrit's "CL 12", that a line says it
// reverts or copies. Any other is no reference.
func (r *reader) readCommitRefs(start, end int) {
	for i := start; i < end; i += 1 + span(r.text[i:end], isWord) {
		if !isHex(r.text[i]) && r.text[i] != 'C' {
			continue
		}
		number, rest := numberAfter(r.text[i:end], "CL ")
		id, from := commitID(r.text[i:end]), i
		if id == "" && number == 0 {
			continue
		}
		if before := tail(r.text[:i], lookBack+maxRepoBytes); strings.HasSuffix(before, "/commit/") {
			from -= len(before) - max(0, strings.LastIndex(before, "http"))
		} else if strings.IndexByte("#/-", at(r.text, i-1)) >= 0 || id != "" && span(id, isDigit) == len(id) && !strings.HasSuffix(before, "commit ") {
			continue
		}
		if relation := r.relationBefore(from); relation == schemas.Reverts || relation == schemas.CherryPicks {
			r.refs = append(r.refs, schemas.Ref{Relation: relation, Number: number, SHA: id})
			r.last, r.lastEnd = relation, end-len(rest)+len(id)
		}
	}
}
