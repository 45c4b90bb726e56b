// Package gitrepo scripts small git repositories for tests, commit by commit.
package gitrepo

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Start is the time of a repository's first commit, in Unix seconds. Each later
// commit or tag is an hour on.
const Start = 1_700_000_000

// Repo is a bare repository whose default branch is main.
type Repo struct {
	Dir string
	t   testing.TB
	now int64
}

// New makes an empty repository. With a name, its origin is that repository on GitHub.
func New(t testing.TB, name string, initOptions ...string) *Repo {
	t.Helper()
	r := &Repo{Dir: filepath.Join(t.TempDir(), "project.git"), t: t, now: Start - 3600}
	Git(t, "", append([]string{"init", "--quiet", "--bare", "--template=", "--initial-branch=main", r.Dir}, initOptions...)...)
	if name != "" {
		r.Git("config", "remote.origin.url", "https://github.com/"+name+".git")
	}
	return r
}

// Git runs git with no configuration of the user's, and returns its trimmed output.
func Git(t testing.TB, input string, args ...string) string {
	t.Helper()
	command := exec.Command("git", args...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	var stderr strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// Git runs git in the repository.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.gitWithInput("", args...)
}

func (r *Repo) gitWithInput(input string, args ...string) string {
	r.t.Helper()
	return Git(r.t, input, append([]string{"--git-dir", r.Dir}, args...)...)
}

// Commit describes a commit. Only Message is needed.
type Commit struct {
	Message string
	Parents []string
	// Author and Committer are "Name <address>".
	Author, Committer string
	// Time is in Unix seconds, and Zone like "+0100".
	Time int64
	Zone string
	// Headers are further header lines, each with its line end.
	Headers string
	// Files is the whole tree, with no folders.
	Files map[string]string
}

// Write stores a commit, on no branch, and returns its id.
func (r *Repo) Write(c Commit) string {
	r.t.Helper()
	var tree, text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintf(&tree, "100644 blob %s\t%s\x00", r.gitWithInput(c.Files[name], "hash-object", "-w", "--stdin"), name)
	}
	fmt.Fprintf(&text, "tree %s\n", r.gitWithInput(tree.String(), "mktree", "-z"))
	for _, parent := range c.Parents {
		fmt.Fprintf(&text, "parent %s\n", parent)
	}
	r.now += 3600
	author, date := cmp.Or(c.Author, "Author One <one@example.com>"), fmt.Sprint(cmp.Or(c.Time, r.now), " ", cmp.Or(c.Zone, "+0000"))
	fmt.Fprintf(&text, "author %s %s\ncommitter %s %s\n%s\n%s", author, date, cmp.Or(c.Committer, author), date, c.Headers, c.Message)
	return r.gitWithInput(text.String(), "hash-object", "-t", "commit", "-w", "--literally", "--stdin")
}

// Tip returns the commit of a branch, or "".
func (r *Repo) Tip(branch string) string {
	r.t.Helper()
	return r.Git("for-each-ref", "--format=%(objectname)", "refs/heads/"+branch)
}

// Move points a branch at a commit.
func (r *Repo) Move(branch, commit string) {
	r.t.Helper()
	r.Git("update-ref", "refs/heads/"+branch, commit)
}

// Add puts a commit on a branch. Its Parents, if any, are merged in.
func (r *Repo) Add(branch string, c Commit) string {
	r.t.Helper()
	c.Parents = append(strings.Fields(r.Tip(branch)), c.Parents...)
	commit := r.Write(c)
	r.Move(branch, commit)
	return commit
}

// Commit puts a commit with a message on main.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	return r.Add("main", Commit{Message: message})
}

// Merge merges into main a new branch that has a commit for each of the messages.
func (r *Repo) Merge(message string, branchMessages ...string) string {
	r.t.Helper()
	head := r.Tip("main")
	for _, message := range branchMessages {
		head = r.Write(Commit{Message: message, Parents: []string{head}, Author: "Author Two <two@example.com>"})
	}
	return r.Add("main", Commit{Message: message, Parents: []string{head}})
}

// Tag makes or moves an annotated tag.
func (r *Repo) Tag(name, commit string) {
	r.t.Helper()
	r.now += 3600
	text := fmt.Sprintf("object %s\ntype commit\ntag %s\ntagger Releaser <release@example.com> %d +0000\n\n%s\n", commit, name, r.now, name)
	r.Git("update-ref", "refs/tags/"+name, r.gitWithInput(text, "mktag"))
}
