// Package tangle makes random events that get in each other's way as much as
// possible. They draw on few commits, numbers, titles, people, tags and names, so
// that every rule of the fold has cases, and later events keep overturning earlier ones.
package tangle

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// Options describe the events.
type Options struct {
	Events int
	// Commits is how many different commits they are about.
	Commits int
	// Renames spreads them over several names of several repositories.
	Renames bool
}

type tangler struct {
	*rand.Rand
	Options
}

// Records returns the same parsed events for the same seed.
func Records(seed uint64, options Options) []schemas.Record {
	t := tangler{rand.New(rand.NewPCG(seed, 12)), options}
	events := make([]schemas.Event, options.Events)
	for i := range events {
		events[i] = t.event(i)
	}
	reader, _ := parser.New(parser.Config{}) // only a setting can be refused
	return pipeline.ParseStage(reader, new(pipeline.Tally))(events)
}

func (t tangler) oneIn(n int) bool { return t.IntN(n) == 0 }

func pick[T any](t tangler, choices ...T) T { return choices[t.IntN(len(choices))] }

func at(second int) time.Time { return time.Unix(1_700_000_000+int64(second), 0).UTC() }

func sha(commit int) string { return fmt.Sprintf("%07x%033x", commit*7919+1, commit) }

func (t tangler) number() uint32 {
	if t.oneIn(15) {
		return uint32(1000 + t.IntN(6*t.Commits)) // around what passes for an imported number
	}
	return uint32(1 + t.IntN(t.Commits))
}

func (t tangler) title() string {
	return fmt.Sprint(pick(t, "Tidy ", "Tidy ", "Mend the one part of the code whose title is cut short, number "), t.IntN(t.Commits/2))
}

func (t tangler) person() schemas.Person {
	return schemas.Person{Name: fmt.Sprint("Author ", t.IntN(3)), Email: fmt.Sprintf("author-%d@example.com", t.IntN(3))}
}

func (t tangler) event(serial int) schemas.Event {
	// No two events of git have one time, since a scan says one thing about a commit.
	event := schemas.Event{Format: schemas.EventFormat, Source: schemas.SourceGit, Repo: "example/one", AsOf: at(t.IntN(100)).Add(time.Duration(serial) * time.Microsecond)}
	if t.Renames {
		event.Repo = pick(t, "example/one", "example/one", "example/two", "example/three", "example/alone")
	}
	switch roll := t.IntN(100); {
	case roll < 62:
		event.Kind, event.Commit, event.Retracted = schemas.KindCommit, t.commit(), t.oneIn(15)
		event.Source = pick(t, schemas.SourceGit, schemas.SourceGit, schemas.SourceGit, schemas.SourceLog)
	case roll < 90:
		event.Kind, event.Source, event.Pull, event.AsOf = schemas.KindPull, pick(t, schemas.SourceAPI, schemas.SourceWebhook), t.pull(), at(t.IntN(5))
		if t.Renames && event.Repo != "example/alone" && t.oneIn(8) {
			event.RepoID, event.NamedAt = uint64(1+t.IntN(2)), at(t.IntN(100))
		}
	case roll < 92:
		event.Kind, event.Source, event.Text = schemas.KindText, schemas.SourceDump, "Automatic merge from submit-queue\n"+t.title()
	case roll < 99:
		event.Kind, event.Retracted = schemas.KindTag, t.oneIn(8)
		event.Tag = &schemas.Tag{Name: t.tag(), SHA: sha(t.IntN(t.Commits)), TaggedAt: at(t.IntN(3)), Parents: []string{t.tag()}, Base: uint32(t.IntN(t.Commits))}
	default:
		event.Kind, event.AsOf = schemas.KindSweep, at(t.IntN(15))
	}
	return event
}

func (t tangler) tag() string { return fmt.Sprintf("v1.%d.%d", t.IntN(3), t.IntN(3)) }

func (t tangler) commit() *schemas.Commit {
	n := t.IntN(t.Commits)
	commit := &schemas.Commit{SHA: sha(n), Parents: 1, Message: t.message(), Author: t.person(), Committer: schemas.Person{Name: pick(t, "One", "One", "One", "GitHub")},
		AuthoredAt: at(n), CommittedAt: at(n / 2 * 3), Branch: "main", Mainline: true, Position: uint32(n + 1), Revised: true}
	switch t.IntN(8) {
	case 0:
		commit.Mainline, commit.Position = false, 0
	case 1:
		commit.Branch, commit.OffDefault = pick(t, "release-1", ""), true
	}
	if commit.Message[0] == 'M' && commit.Message[2] == 'r' {
		commit.Parents, commit.Merged = 2, &schemas.MergedBranch{Head: sha(t.IntN(t.Commits)), Commits: uint32(t.IntN(3)), Authors: []schemas.Person{t.person()}}
	}
	if t.oneIn(3) {
		commit.Tags, commit.TaggedAt = []string{t.tag()}, at(t.IntN(3))
	}
	if t.oneIn(4) {
		commit.Diff = &schemas.Diff{Additions: 1, ChangedFiles: 1, Files: []schemas.File{{Path: pick(t, "a", "b"), Additions: 1}}}
	}
	return commit
}

func (t tangler) message() string {
	title, other, id := t.title(), t.number(), sha(t.IntN(t.Commits))
	subject := pick(t, title, title, title, title, title, `Revert "`+title+`"`, `Revert "`+title[:min(len(title), 45)]+"…", fmt.Sprint("Reland #", other),
		"[release-1] "+title, fmt.Sprint("Partially revert #", other))
	body := pick(t, "", "", "", "", "\n\nFixes #1\n/sig node", "\n\nThis reverts commit "+id[:pick(t, 7, 40)]+".", "\n\n(cherry picked from commit "+id+")")
	switch t.IntN(10) {
	case 0, 1:
		return fmt.Sprintf("%s (#%d)%s", subject, t.number(), body)
	case 2, 3:
		return fmt.Sprintf("Merge pull request #%d from login-%d/topic\n\nAutomatic merge from submit-queue (batch tested with PRs 1, %d)\n\n%s%s", t.number(), t.IntN(3), other, subject, body)
	case 4:
		return fmt.Sprintf("%s\n\nChange-Id: I%s%s", subject, id, pick(t, "", "", "", "", "", fmt.Sprint("\nReviewed-on: https://review.example.com/c/one/+/", other)))
	}
	return subject + body
}

func (t tangler) pull() *schemas.Pull {
	pull := &schemas.Pull{Number: t.number(), Title: pick(t, t.title(), ""), Author: fmt.Sprint("login-", t.IntN(3)), Commits: uint32(t.IntN(5))}
	if !t.oneIn(3) {
		pull.MergeSHA = sha(t.IntN(t.Commits))
	}
	if t.oneIn(2) {
		pull.Body = new(pick(t, "", "Fixes #2", fmt.Sprint("Reverts #", t.number())))
	}
	if t.oneIn(3) {
		pull.CreatedAt, pull.MergedAt, pull.Labels = at(t.IntN(t.Commits)), at(pick(t, t.Commits, 900_000)), []string{pick(t, "kind/bug", "sig/apps")}
	}
	return pull
}
