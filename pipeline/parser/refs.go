package parser

import (
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// maxRepoBytes is GitHub's longest "owner/name".
const maxRepoBytes = 140

func isRepoPath(c byte) bool { return isName(c) || c == '/' }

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
	owner, name, _ := strings.Cut(path, "/")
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
	if number == 0 || isLetter(at(rest, 0)) || at(text, i-1) == '&' || isLighthouseTicket(rest) {
		return i + 1
	}
	start := i - spanBack(tail(text[:i], maxRepoBytes), isRepoPath)
	for start < i && !isAlnum(text[start]) {
		start++
	}
	repo := text[start:i]
	switch {
	case repo == "":
	case isDigit(repo[0]) && start == r.lastEnd-len(strings.TrimRight(repo, "/-.,")) || start < r.lastEnd:
		repo, start = "", i // the second of "#1#2" or "#1/#2"
	case onGitLab && strings.Contains(repo, "/"):
		repo = r.onOwnHost(repo)
	case isGitHubRepo(repo):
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

// readURL reads the address whose "://" is at i and returns its end.
func (r *reader) readURL(i, lineEnd int) int {
	text := r.text
	if !strings.HasPrefix(text[i:], "://") {
		return i + 1
	}
	start := i - len("http")
	if at(text, i-1) == 's' {
		start--
	}
	// An address ends at a space or bracket, or where a dump glued the next one on.
	end := i + len("://")
	for end < lineEnd && !endsURL[text[end]] {
		if end++; at(text, end) == ':' && at(text, end+1) == '/' {
			end -= min(len("https"), spanBack(text[i:end], isLetter))
			break
		}
	}
	if start < 0 || !strings.HasPrefix(text[start:], "http") {
		return end
	}
	address := text[i+len("://") : end]
	link := parseLink(address)
	if link.number == 0 {
		if _, key, found := strings.Cut(address, "/browse/"); found && isTrackerKey(strings.TrimRight(key, ".,")) {
			r.trackerKeys = append(r.trackerKeys, strings.TrimRight(key, ".,"))
		}
		return end
	}
	if strings.HasSuffix(text[:start], "](") { // what precedes "[text](address)" applies
		before := tail(text[:start], 200)
		if open := strings.LastIndexByte(before, '['); open >= 0 && !strings.Contains(before[open:], "\n") {
			start -= len(before) - open
		}
	}
	r.addRef(r.relationBefore(start), link.repo, link.number, end)
	return end
}

var endsURL = [256]bool{' ': true, '\t': true, '\n': true, ')': true, ']': true, '>': true, '<': true, '"': true, '`': true, ',': true}

// link is the target of an address.
type link struct {
	repo   string
	number uint32
	isPull bool
}

// parseLink reads the address, without its scheme, of an issue or a pull or
// merge request. The number is 0 for any other.
func parseLink(address string) link {
	host, path, _ := strings.Cut(address, "/")
	if host == "github.com" || host == "www.github.com" {
		owner, rest, _ := strings.Cut(path, "/")
		name, rest, _ := strings.Cut(rest, "/")
		kind, rest, _ := strings.Cut(rest, "/")
		if kind != "issues" && kind != "pull" && kind != "pulls" {
			return link{}
		}
		repo := path[:len(owner)+1+len(name)]
		if number, _ := cutNumber(rest); isGitHubRepo(repo) && span(repo, isRepoPath) == len(repo) {
			return link{repo, number, kind != "issues"}
		}
		return link{}
	}
	if strings.HasSuffix(host, "github.com") || strings.HasSuffix(host, "dependabot.com") {
		return link{} // a redirect, whose purpose is to refer to nothing
	}
	if host == "issues.k8s.io" || host == "issue.k8s.io" || host == "pr.k8s.io" || host == "prs.k8s.io" {
		number, _ := cutNumber(path)
		return link{repo: "kubernetes/kubernetes", number: number}
	}
	if host == "golang.org" || host == "go.dev" {
		number, _ := numberAfter(strings.Replace(path, "issues/", "issue/", 1), "issue/")
		return link{repo: "golang/go", number: number}
	}
	for _, kind := range [...]string{"/issues/", "/merge_requests/", "/pull-requests/", "/pulls/", "/work_items/"} {
		project, rest, _ := strings.Cut(address, kind)
		if number, _ := cutNumber(rest); number > 0 && strings.Count(project, "/") >= 2 {
			if repo, err := schemas.RepoName("https://" + strings.TrimSuffix(project, "/-")); err == nil {
				return link{repo, number, kind != "/issues/" && kind != "/work_items/"}
			}
		}
	}
	return link{}
}

// parsePullURL reads a value that is the address of a pull or merge request.
func parsePullURL(value string) (repo string, number uint32) {
	scheme, address, _ := strings.Cut(value, "://")
	if link := parseLink(address); link.isPull && (scheme == "https" || scheme == "http") {
		return link.repo, link.number
	}
	return "", 0
}

// settleRefs leaves one reference for each target and relation, and none to the
// change itself. undone is what the title says that the change reverts.
func (r *reader) settleRefs(undone schemas.Ref) {
	c := r.change
	if undone.Number > 0 {
		r.refs = append(r.refs, schemas.Ref{Relation: schemas.Reverts, Repo: undone.Repo, Number: undone.Number})
	}
	if len(r.refs) > 0 {
		r.refs = unique(slices.DeleteFunc(r.refs, r.isSelf))
		r.dropWeakRefs()
		r.join(schemas.CherryPicks, "")
	}
	r.join(schemas.Reverts, undone.Title)
	c.IsRevert = c.IsRevert || slices.ContainsFunc(r.refs, func(ref schemas.Ref) bool { return ref.Relation == schemas.Reverts })
}

// isSelf minds that only GitHub numbers issues and changes in one series.
func (r *reader) isSelf(ref schemas.Ref) bool {
	c := r.change
	if ref.SHA != "" {
		return r.commit != nil && strings.HasPrefix(r.commit.SHA, ref.SHA)
	}
	return ref.Number == 0 || ref.Number == c.Number && (ref.Repo == c.NumberRepo || ref.Repo == "") &&
		(c.Forge == schemas.ForgeGitHub || ref.Relation != schemas.Closes)
}

// dropWeakRefs drops "mentions" and "relates" where the text says more about the target.
func (r *reader) dropWeakRefs() {
	if len(r.refs) < 2 {
		return
	}
	type target struct {
		repo   string
		number uint32
	}
	strongest := map[target]int{}
	for _, ref := range r.refs {
		key := target{ref.Repo, ref.Number}
		strongest[key] = max(strongest[key], strength(ref.Relation))
	}
	r.refs = slices.DeleteFunc(r.refs, func(ref schemas.Ref) bool {
		return strength(ref.Relation) < strongest[target{ref.Repo, ref.Number}]
	})
}

func strength(relation schemas.Relation) int {
	switch relation {
	case schemas.Mentions:
		return 0
	case schemas.Relates:
		return 1
	}
	return 2
}

// join makes one reference of a number, a commit id and a title, when the text
// gives no more than one of each for a relation.
func (r *reader) join(relation schemas.Relation, title string) {
	numbers, ids, first := 0, 0, -1
	joined := schemas.Ref{Relation: relation, Title: title}
	for i, ref := range r.refs {
		if ref.Relation != relation {
			continue
		}
		if first < 0 {
			first = i
		}
		if ref.SHA != "" {
			ids, joined.SHA = ids+1, ref.SHA
		} else {
			numbers, joined.Repo, joined.Number = numbers+1, ref.Repo, ref.Number
		}
	}
	switch {
	case first < 0 && title != "":
		r.refs = append(r.refs, joined)
	case first >= 0 && numbers <= 1 && ids <= 1:
		r.refs = slices.DeleteFunc(r.refs, func(ref schemas.Ref) bool { return ref.Relation == relation })
		r.refs = slices.Insert(r.refs, first, joined)
	}
}
