package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// clone is a repository on disk.
type clone struct{ name, path string }

func openClone(arg string) (clone, error) {
	name, path, named := strings.Cut(arg, "=")
	c := clone{path: path}
	var err error
	if !named {
		c.path = arg
		if name, err = c.git("config", "remote.origin.url"); err != nil {
			return c, fmt.Errorf("%s is no clone with an origin; give it as NAME=PATH", arg)
		}
	}
	c.name, err = schemas.RepoName(name)
	return c, err
}

func (c clone) git(args ...string) (string, error) {
	command := exec.Command("git", append([]string{"-C", c.path}, args...)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s in %s: %w", args[0], c.path, err)
	}
	return strings.ToValidUTF8(string(output), "\ufffd"), nil
}

// history returns the commits of the default branch, newest first. It leaves
// out .mailmap and the authors of merged branches, which are no part of the text.
func (c clone) history() ([]schemas.Event, error) {
	const fieldCount = 7
	log, err := c.git("log", "-z", "--topo-order", "--no-show-signature", "--format=%H%x00%P%x00%an%x00%ae%x00%cn%x00%ce%x00%B", "HEAD")
	if err != nil {
		return nil, err
	}
	var events []schemas.Event
	var nextOnMainline string
	for f := strings.Split(log, "\x00"); len(f) >= fieldCount; f = f[fieldCount:] {
		parents := strings.Fields(f[1])
		commit := &schemas.Commit{
			SHA: f[0], Parents: len(parents), Message: f[6], Mainline: events == nil || f[0] == nextOnMainline,
			Author: schemas.Person{Name: f[2], Email: f[3]}, Committer: schemas.Person{Name: f[4], Email: f[5]},
		}
		if commit.Mainline && len(parents) > 0 {
			nextOnMainline = parents[0]
		}
		if len(parents) > 1 {
			commit.Merged = &schemas.MergedBranch{Head: parents[1]}
		}
		events = append(events, schemas.Event{Kind: schemas.KindCommit, Repo: c.name, Commit: commit})
	}
	return events, nil
}

func readClone(arg string) (clone, []schemas.Event, error) {
	c, err := openClone(arg)
	if err != nil {
		return c, nil, err
	}
	events, err := c.history()
	return c, events, err
}
