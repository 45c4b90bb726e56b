package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// repository is a git directory that is only ever read.
type repository struct {
	dir  string
	bare bool
	// edges are the commits at which a shallow clone is cut.
	edges []string
}

// sealedEnvironment keeps the user's configuration from changing a result, and
// git from reaching for objects that a partial clone lacks.
var sealedEnvironment = sync.OnceValue(func() []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_EXEC_PATH=")
	})
	return append(kept, "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ATTR_NOSYSTEM=1",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=", "GIT_OPTIONAL_LOCKS=0",
		"GIT_FLUSH=0") // or git makes a system call for every commit
})

// sealedOptions override what a repository's own configuration could make the
// plumbing commands run. That done, it is safe to read one that another user owns.
var sealedOptions = []string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.attributesFile=" + os.DevNull}

func gitCommand(ctx context.Context, environment []string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", slices.Concat(sealedOptions, args)...)
	command.Env, command.Stderr, command.WaitDelay = environment, new(bytes.Buffer), time.Second
	return command
}

// command prepares a read-only git command, with lines on its standard input.
func (r *repository) command(ctx context.Context, input []string, args ...string) *exec.Cmd {
	command := gitCommand(ctx, sealedEnvironment(), append([]string{"--git-dir=" + r.dir}, args...)...)
	command.Dir = r.dir // away from any work tree's .gitattributes
	if len(input) > 0 {
		command.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	return command
}

func (r *repository) output(ctx context.Context, input []string, args ...string) (string, error) {
	return output(r.command(ctx, input, args...))
}

func output(command *exec.Cmd) (string, error) {
	text, err := command.Output()
	return strings.TrimSuffix(string(text), "\n"), failure(command, err)
}

// failure puts git's own words into the error of a command.
func failure(command *exec.Cmd, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("git is not installed, or not on the PATH: install git 2.32 or later")
	}
	if said := strings.TrimSpace(command.Stderr.(*bytes.Buffer).String()); err != nil && said != "" {
		return fmt.Errorf("git: %.600s", strings.Join(strings.Fields(strings.TrimPrefix(said, "fatal: ")), " "))
	}
	return err
}
