package rig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// Binary returns the path of mergehouse, built from the working tree.
func Binary(t TB) string {
	t.Helper()
	path, err := build()
	must(t, "build mergehouse", err)
	return path
}

// build keeps one file for all test processes, so that only the first of them links.
var build = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	root := filepath.Dir(string(module))
	folder := filepath.Join(root, "bin", "test")
	if err := errors.Join(os.MkdirAll(folder, 0o755), statSources(root)); err != nil {
		return "", err
	}
	turn := flock.New(filepath.Join(folder, "build.lock"))
	defer turn.Close()
	if err := turn.Lock(); err != nil {
		return "", err
	}
	path := filepath.Join(folder, "mergehouse")
	compiler := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/mergehouse")
	compiler.Dir = root
	if output, err := compiler.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

// statSources shows `go test` what the binary is made of, so that it reuses no result after an edit.
func statSources(root string) error {
	var failures []error
	for _, folder := range []string{"cmd", "pipeline", "schemas", "sinks", "sources"} {
		failures = append(failures, filepath.WalkDir(filepath.Join(root, folder), func(string, fs.DirEntry, error) error { return nil }))
	}
	return errors.Join(failures...)
}

// Command prepares a run of mergehouse with none of the caller's MERGEHOUSE_
// variables or GitHub token, and an empty data directory unless args give --data.
// If it is still running at cleanup, it is killed.
func Command(t TB, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(Binary(t), args...)
	command.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "MERGEHOUSE_") || strings.HasPrefix(variable, "GITHUB_TOKEN=")
	}), "XDG_DATA_HOME="+dataHome(t))
	t.Cleanup(func() {
		if command.Process != nil {
			_ = command.Process.Kill()
		}
	})
	return command
}

// dataHome returns a folder to hold the default data directory.
func dataHome(t TB) string {
	home := DataDir(t)
	t.Cleanup(func() { awaitEngineExit(t, filepath.Join(home, "mergehouse")) })
	return home
}

// Result is what a finished command printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs mergehouse to its end.
func Run(t TB, args ...string) Result {
	t.Helper()
	return Finish(t, Command(t, args...))
}

// MustRun runs mergehouse, requires exit status 0 and returns its standard output.
func MustRun(t TB, args ...string) string {
	t.Helper()
	result := Run(t, args...)
	if result.Status != 0 {
		t.Fatalf("mergehouse %s: exit status %d\n%s", strings.Join(args, " "), result.Status, result.Stderr)
	}
	return result.Stdout
}

// Finish runs a Command, after the caller has set its Stdin, Env or Dir.
func Finish(t TB, command *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatalf("run mergehouse: %v", err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}
