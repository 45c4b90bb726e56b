//go:build unix

package git_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mergehouse/mergehouse/sources/git"
	"github.com/mergehouse/mergehouse/test/gitrepo"
)

// wrapGit puts a git on the PATH that runs the shell script before the real one.
func wrapGit(t *testing.T, script string) {
	t.Helper()
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "git"), fmt.Appendf(nil, "#!/bin/sh\n%s\nexec '%s' \"$@\"\n", script, program), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// layouts returns the places from which git finds a repository in different ways.
func layouts(t *testing.T, origin *gitrepo.Repo) map[string]string {
	t.Helper()
	root := t.TempDir()
	bare, tree, linked := filepath.Join(root, "bare.git"), filepath.Join(root, "tree"), filepath.Join(root, "linked")
	gitrepo.Git(t, "", "clone", "--quiet", "--bare", origin.Dir, bare)
	gitrepo.Git(t, "", "clone", "--quiet", origin.Dir, tree)
	gitrepo.Git(t, "", "-C", tree, "worktree", "add", "--quiet", "--detach", linked)
	if err := os.Mkdir(filepath.Join(tree, "folder"), 0o700); err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"bare repository": bare, "work tree": tree, "linked work tree": linked,
		"folder in a work tree": filepath.Join(tree, "folder"), "git directory": filepath.Join(tree, ".git"),
	}
}

func TestLoadsWhereBareRepositoriesMustBeExplicit(t *testing.T) {
	origin, _ := fiveMerges(t, "")
	origin.Add("main", gitrepo.Commit{Message: "map", Files: map[string]string{".mailmap": "Proper Name <one@example.com>"}})
	want := load(t, git.Config{Location: origin.Dir}).commits
	locations := layouts(t, origin)
	locations["file URL"], locations["HTTP URL"] = "file://"+origin.Dir, "http://reader:word@"+serve(t, origin, "word")

	// The source turns the system's file off. Forced back on, it stands in for a built-in default.
	defaults := filepath.Join(t.TempDir(), "defaults")
	gitrepo.Git(t, "", "config", "--file", defaults, "safe.bareRepository", "explicit")
	wrapGit(t, "unset GIT_CONFIG_NOSYSTEM; export GIT_CONFIG_SYSTEM='"+defaults+"'")
	for name, location := range locations {
		t.Run(name, func(t *testing.T) {
			config := git.Config{Location: location, Cache: t.TempDir()}
			loaded := load(t, config)
			equal(t, "commits", loaded.commits, want)
			equal(t, "events of a rerun, which fetches", len(loaded.load(t, config)), 0)
		})
	}
}

func TestLoadsAnotherUsersRepository(t *testing.T) {
	origin, _ := fiveMerges(t, "")
	want := load(t, git.Config{Location: origin.Dir}).commits
	locations := layouts(t, origin)

	// Like git 2.37, this one takes safe.directory from files only.
	wrapGit(t, `export GIT_TEST_ASSUME_DIFFERENT_OWNER=1
for argument; do
	shift
	case $argument in safe.directory=*) argument=ignored.$argument;; esac
	set -- "$@" "$argument"
done`)
	for name, location := range locations {
		t.Run(name, func(t *testing.T) {
			equal(t, "commits", load(t, git.Config{Location: location}).commits, want)
		})
	}
}
