package parser

import (
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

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
	for ; end < lineEnd; end++ {
		if c := text[end]; endsURL[c] && (c != ':' || at(text, end+1) == '/') {
			if c == ':' {
				end -= min(len("https"), spanBack(text[i:end], isLetter))
			}
			break
		}
	}
	if start < 0 || !strings.HasPrefix(text[start:], "http") {
		return end
	}
	address := text[i+len("://") : end]
	link := parseLink(address)
	if link.number == 0 {
		last := strings.LastIndexByte(address, '/') + 1
		if key := address[last : last+span(address[last:], isLogin)]; strings.HasSuffix(address[:last], "/browse/") && isTrackerKey(key) { // Jira
			r.trackerKeys = append(r.trackerKeys, key)
		}
		return end
	}
	isWords := false
	if strings.HasSuffix(text[:start], "](") { // what precedes "[text](address)" applies
		before := tail(text[:start], 200)
		if open := strings.LastIndexByte(before, '['); open >= 0 && !strings.Contains(before[open:], "\n") {
			start -= len(before) - open
			isWords = strings.Contains(before[open:], " ") && !strings.Contains(before[open:], "#")
		}
	}
	relation := r.relationBefore(start)
	if relation == schemas.Closes && (isWords || link.isPull && r.change.Forge == schemas.ForgeGitLab) {
		relation = schemas.Relates
	}
	r.addRef(relation, link.repo, link.number, end)
	return end
}

var endsURL = [256]bool{' ': true, '\t': true, '\n': true, ')': true, ']': true, '>': true, '<': true, '"': true, '`': true, ',': true, ':': true}

// link is the target of an address.
type link struct {
	repo   string
	number uint32
	isPull bool
}

// parseLink reads the address, without its scheme, of an issue or a pull or
// merge request. The number is 0 for any other.
func parseLink(address string) link {
	host, path := cutByte(address, '/')
	if host == "github.com" || host == "www.github.com" {
		owner, rest := cutByte(path, '/')
		name, rest := cutByte(rest, '/')
		kind, rest := cutByte(rest, '/')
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
	if scheme != "https" && scheme != "http" {
		return "", 0
	}
	if link := parseLink(address); link.isPull {
		return link.repo, link.number
	}
	return "", 0
}
