package schemas_test

import (
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/schemas"
)

var repoNames = map[string][]string{
	"owner/name": {
		"owner/name", " Owner/Name/ ", "owner/name.git", "github:Owner/Name", "github.com/owner/name", "https://www.github.com/owner/name/",
		"https://user:p@ss@github.com/owner/name.git", "https://github.com/owner/name/pull/7?diff=split#top", "git@github.com:Owner/Name.git",
		"ssh://git@ssh.github.com:443/owner/name.git", "git://github.com/owner/name.git/",
	},
	"owner/name.js":                {"https://github.com/owner/name.js", "owner/name.js.git"},
	"gitlab.com/group/sub/name":    {"https://gitlab.com/group/sub/name/-/merge_requests/1", "git@gitlab.com:group/sub/name.git", "gitlab.com/group/sub/name"},
	"bitbucket.org/team/name":      {"https://me@bitbucket.org/team/name/src/main/", "git@bitbucket.org:team/name.git"},
	"dev.azure.com/org/board/name": {"https://org@dev.azure.com/org/board/_git/name", "git@ssh.dev.azure.com:v3/org/board/name"},
	"git.example.com/owner/name":   {"https://git.example.com:8443/owner/name", "ssh://git@git.example.com:2222/owner/name.git"},
	"owner./name":                  {"git@owner:name.git", "http://owner/name"},
	"my project":                   {"My Project"},
}

func TestRepoName(t *testing.T) {
	for want, spellings := range repoNames {
		for _, typed := range spellings {
			if got, err := schemas.RepoName(typed); got != want || err != nil {
				t.Errorf("RepoName(%q) = %q, %v; want %q", typed, got, err, want)
			}
		}
	}
	for _, typed := range []string{"", " / ", "https://user:secret@github.com/", "a\x1b[2Jb", "caf\xe9", strings.Repeat("a", 600)} {
		if got, err := schemas.RepoName(typed); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("RepoName(%q) = %q, %v; want an error with no password", typed, got, err)
		}
	}
}

// Every hop names a repository again, so a name must be its own name.
func FuzzRepoName(f *testing.F) {
	for _, spellings := range repoNames {
		for _, typed := range spellings {
			f.Add(typed)
		}
	}
	for _, typed := range []string{"a/b.git.git", "a/ .git", "/a.b/c", "x://[::1]:22/a", "/a:b", "github.com:a.b/c", "a/.git", "a//-//b", "A/b", "a/-", "-/-/a", "a/", "a/.."} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := schemas.RepoName(typed)
		if again, _ := schemas.RepoName(name); err == nil && again != name {
			t.Errorf("%q is named %q, and that is named %q", typed, name, again)
		}
		// Padding keeps it from the short way that plain names take.
		if padded, _ := schemas.RepoName(" " + typed); padded != name {
			t.Errorf("%q is named %q, but after a space %q", typed, name, padded)
		}
	})
}
