package sample

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Repository writes a history as a new bare git repository in dir. Its default
// branch is "main", and its origin is https://github.com/NAME.git.
func Repository(dir string, options Options) (Answers, error) {
	options = options.withDefaults()
	if err := initBare(dir, options.Name); err != nil {
		return Answers{}, fmt.Errorf("create a sample repository: %w", err)
	}
	git := exec.Command("git", "--git-dir", dir, "-c", "fastimport.unpackLimit=0", "-c", "core.fsync=none", "fast-import", "--quiet", "--done")
	// The caller's git settings must not change the result.
	git.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	git.Env = append(git.Env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		// Else glibc hands zlib's buffers back to the kernel after every object.
		"MALLOC_TRIM_THRESHOLD_=16777216")
	var complaints bytes.Buffer
	git.Stderr = &complaints
	input, err := git.StdinPipe()
	if err != nil {
		return Answers{}, err
	}
	if err := git.Start(); err != nil {
		return Answers{}, err
	}
	h := newHistory(options)
	out := importer{Writer: bufio.NewWriterSize(input, 64<<10), files: options.Files}
	out.history(h)
	if err := errors.Join(out.Flush(), input.Close(), git.Wait()); err != nil {
		return Answers{}, fmt.Errorf("git fast-import: %w: %s", err, &complaints)
	}
	return h.answers, nil
}

// initBare does what `git init --bare` and `git remote add` do, without two more processes.
func initBare(dir, name string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, folder := range []string{"objects", "refs"} {
		if err := os.Mkdir(filepath.Join(dir, folder), 0o755); err != nil {
			return err
		}
	}
	config := "[core]\n\trepositoryformatversion = 0\n\tbare = true\n[remote \"origin\"]\n\turl = https://github.com/" + name + ".git\n"
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/"+defaultBranch+"\n"), 0o644),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o644))
}

// importer writes the stream that git-fast-import(1) reads.
type importer struct {
	*bufio.Writer
	files bool
	marks int
}

// landing is a commit on a first-parent line.
type landing struct {
	mark int
	at   time.Time
}

func (out *importer) history(h *history) {
	var tip []landing
	for next := range h.cycles() {
		out.line(slices.Clone(tip), next.patches)
		main := out.line(tip, next.main)
		tip = main[len(main)-1:]
	}
	fmt.Fprint(out, "reset refs/heads/topic\n\ndone\n") // a branch reset to nothing is not stored
}

// line lands changes on top of a first-parent line, and returns the longer line.
func (out *importer) line(line []landing, changes []*change) []landing {
	for _, c := range changes {
		var parents []int
		if len(line) > 0 {
			parents = append(parents, line[len(line)-1].mark)
		}
		author := c.author
		if len(c.commits) > 0 {
			author, parents = c.merger, append(parents, out.topic(line, c))
		}
		out.commit(c.branch, author, c.merger, c.mergedAt, c.mergedAt, c.message(), parents...)
		out.edits(c)
		line = append(line, landing{out.marks, c.mergedAt})
		if c.tag != "" {
			fmt.Fprintf(out, "tag %s\nfrom :%d\n", c.tag, out.marks)
			out.signature("tagger", queueRobot, c.mergedAt)
			out.data("Release " + c.tag + "\n")
		}
	}
	return line
}

// topic writes the branch that a change merges, and returns the mark of its head.
func (out *importer) topic(line []landing, c *change) int {
	// It forks where its work began, or was rebased since.
	fork := len(line) - 1
	for fork > max(len(line)-30, 0) && line[fork].at.After(c.startedAt) {
		fork--
	}
	parent := line[fork].mark
	step := c.mergedAt.Sub(c.startedAt) / time.Duration(len(c.commits)+1)
	for i, message := range c.commits {
		authoredAt := c.startedAt.Add(time.Duration(i) * step)
		out.commit("topic", c.author, c.author, authoredAt, latest(authoredAt, line[fork].at), message, parent)
		parent = out.marks
	}
	out.edits(c)
	return parent
}

func (out *importer) commit(branch string, author, committer *person, authoredAt, committedAt time.Time, message string, parents ...int) {
	out.marks++
	fmt.Fprintf(out, "commit refs/heads/%s\nmark :%d\n", branch, out.marks)
	out.signature("author", author, authoredAt)
	out.signature("committer", committer, committedAt)
	out.data(message)
	for i, parent := range parents {
		fmt.Fprintf(out, "%s :%d\n", []string{"from", "merge"}[i], parent)
	}
}

func (out *importer) edits(c *change) {
	if !out.files {
		return
	}
	for _, edit := range c.edits {
		fmt.Fprintf(out, "M 100644 inline %s\n", edit.Path)
		out.data(string(edit.content()))
	}
}

func (out *importer) signature(role string, who *person, at time.Time) {
	identity := who.identity()
	fmt.Fprintf(out, "%s %s <%s> %d +0000\n", role, identity.Name, identity.Email, at.Unix())
}

func (out *importer) data(text string) { fmt.Fprintf(out, "data %d\n%s\n", len(text), text) }
