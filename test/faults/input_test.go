//go:build unix

package faults

import (
	"bufio"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

// newInput returns the sources of every case: a git repository and a file of events.
func newInput(t *testing.T) []string {
	t.Helper()
	repository := filepath.Join(t.TempDir(), "history.git")
	_, err := sample.Repository(repository, sample.Options{Seed: *seed, Changes: 300})
	must(t, err)
	events := filepath.Join(t.TempDir(), "events.jsonl")
	writeEvents(t, events, "example/service", 1200)
	return []string{repository, events}
}

// writeEvents writes the histories of several repositories and one bad line, and
// returns how many lines that is. Some pull requests are edited and some commits
// retracted, each before the older event, so that a replay could make rows stale.
func writeEvents(t *testing.T, path, name string, changes int) (lines int) {
	t.Helper()
	file, err := os.Create(path)
	must(t, err)
	out := bufio.NewWriter(file)
	write := func(event schemas.Event) {
		line, err := schemas.EncodeEvent(&event)
		must(t, err)
		_, _ = out.Write(append(line, '\n')) // Flush reports it
		lines++
	}
	options := sample.EventOptions{Options: sample.Options{Seed: *seed, Name: name, Changes: changes, Files: true}, Repositories: 16, Pulls: true}
	for event := range sample.Events(options) {
		newer := event
		newer.AsOf = event.AsOf.Add(time.Hour)
		switch {
		case event.Pull != nil && event.Pull.Number%10 == 0:
			edited, body := *event.Pull, "Edited after the merge.\n\nFixes #1"
			edited.Body, edited.Labels, newer.Pull = &body, []string{"edited"}, &edited
			write(newer)
		case event.Commit != nil && event.Commit.Position%50 == 0:
			newer.Retracted = true
			write(newer)
		}
		write(event)
	}
	_, _ = out.WriteString(`{"v":1,"kind":"rumour","source":"test","repo":"` + name + `"}` + "\n")
	must(t, out.Flush())
	must(t, file.Close())
	return lines + 1
}
