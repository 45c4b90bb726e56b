package schemas

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// DumpsRepo holds the messages of text dumps that were given no repository.
const DumpsRepo = "dumps"

const maxRepoNameBytes = 512

// RepoName returns the one name of a repository, given a name, a clone URL or
// a browser URL. It is lower case: "owner/name" on GitHub and "host/path"
// elsewhere. No GitHub owner has a dot, so the two cannot collide.
func RepoName(typed string) (string, error) {
	if name := strings.ToLower(strings.TrimPrefix(typed, "https://github.com/")); isPlain(name) {
		return name, nil
	}
	name, err := spell(typed)
	if err != nil || name == typed {
		return name, err
	}
	// Every hop reads the name again, so one that would then change is no name.
	if again, _ := spell(name); again != name || !utf8.ValidString(typed) {
		return "", notAName(name)
	}
	return name, nil
}

// isPlain spots most names on GitHub, for which spell has nothing to do.
func isPlain(name string) bool {
	owner, repo, _ := strings.Cut(name, "/")
	for _, c := range []byte(name) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_' && c != '.' && c != '/' {
			return false
		}
	}
	return owner != "" && repo != "" && len(name) <= maxRepoNameBytes &&
		!strings.Contains(owner, ".") && !strings.Contains(repo, "/") && !strings.HasSuffix(repo, ".git")
}

func notAName(text string) error {
	return fmt.Errorf("%.80q is not a repository name such as owner/name", text)
}

func spell(typed string) (string, error) {
	host, path := splitHost(strings.ToLower(strings.TrimSpace(typed)))
	path, _, _ = strings.Cut(path, "/-/") // GitLab's pages
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	switch host {
	case "github.com", "www.github.com", "ssh.github.com", "github":
		host, parts = "", parts[:min(2, len(parts))]
	case "bitbucket.org":
		parts = parts[:min(2, len(parts))]
	case "dev.azure.com", "ssh.dev.azure.com":
		host = "dev.azure.com"
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "_git" || part == "v3" })
	}
	name := strings.TrimSuffix(strings.Join(parts, "/"), ".git")
	if name == "" || len(host+name) > maxRepoNameBytes || strings.ContainsFunc(host+name, unicode.IsControl) {
		return "", notAName(strings.TrimPrefix(host+"/"+path, "/"))
	}
	switch {
	case host == "":
		return name, nil
	case strings.Contains(host, "."):
		return host + "/" + name, nil
	default:
		return host + "./" + name, nil // the rooted form of a host with no dot
	}
}

// splitHost separates the host of a URL, of git's "user@host:path" form or of
// "host.name/path". It drops the user, password, port, query and fragment.
func splitHost(typed string) (host, path string) {
	if _, rest, isURL := strings.Cut(typed, "://"); isURL {
		rest = rest[strings.LastIndexByte(rest, '@')+1:]
		host, path, _ = strings.Cut(rest, "/")
		if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
			host = host[:colon]
		}
		host = strings.ReplaceAll(host, ":", ".") // an IPv6 address
		if end := strings.IndexAny(path, "?#"); end >= 0 {
			path = path[:end]
		}
		return host, path
	}
	if before, after, found := strings.Cut(typed, ":"); found && !strings.Contains(before, "/") {
		return before[strings.LastIndexByte(before, '@')+1:], after
	}
	if before, after, found := strings.Cut(typed, "/"); found && strings.Contains(before, ".") {
		return before, after
	}
	return "", typed
}

// RepoNamer is [RepoName] for input that mostly repeats one name. The zero value is ready.
type RepoNamer struct {
	typed, name string
	err         error
}

// Name remembers its last answer.
func (n *RepoNamer) Name(typed string) (string, error) {
	if typed != n.typed || typed == "" {
		n.typed = typed
		n.name, n.err = RepoName(typed)
	}
	return n.name, n.err
}
