// Package sample generates a believable project history with known answers, as
// a git repository or as events. The same options always give the same bytes.
//
// The history resembles a large project behind a Kubernetes-style submit queue,
// with some plain merges, squashes and direct commits, reverts and re-lands, and
// releases that get patch releases of cherry-picks.
package sample

import (
	"cmp"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// Options describe one history. Zero values take the stated defaults.
type Options struct {
	Seed uint64
	// Name is "owner/name" in lower case. The default is "example/orchestrator".
	Name string
	// Changes is how many rows the history gives in `merges`. A change takes
	// three commits on average. The default is 1,000.
	Changes int
	// End is a time that no commit follows. The default is the start of 2026.
	End time.Time
	// Weeks is how long the history lasts. The default is a week for every 40
	// changes, within 4 weeks and 10 years.
	Weeks int
	// Files gives commits real contents, and commit events their Diff.
	Files bool
}

func (o Options) withDefaults() Options {
	o.Name = cmp.Or(o.Name, "example/orchestrator")
	o.Changes = cmp.Or(o.Changes, 1000)
	o.Weeks = cmp.Or(o.Weeks, min(max(o.Changes/40, 4), 520))
	if o.End.IsZero() {
		o.End = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return o
}

// Answers are what a right load of one history finds. They come from the plan
// of the history, not from parsing its messages.
type Answers struct {
	// Commits counts every commit of the repository, those of merged branches too.
	Commits int
	Changes int
	// Numbers are the pull requests, ascending. Direct commits have none.
	Numbers []uint32
	// Dialects counts changes as "submit-queue", "github-merge", "squash" and "direct".
	Dialects map[string]int
	// Batches counts batches, and Batched their members.
	Batches, Batched int
	// Notes counts the submit-queue changes by the state of their release note.
	Notes          map[schemas.NoteState]int
	ActionRequired int
	// Closes counts references that close an issue, in commit messages.
	Closes int
	// Reverts leaves out the Relands, which revert a revert.
	Reverts, Relands, CherryPicks int
	// Bots counts changes that a bot wrote.
	Bots int
	// Additions and Deletions are in the repository only with [Options.Files].
	Additions, Deletions int
	// Tags are in the order in which they were made.
	Tags []string
}

// Expect returns the answers of a history without writing it.
func Expect(options Options) Answers {
	h := newHistory(options.withDefaults())
	for range h.cycles() { //nolint:revive // planning the history counts its answers
	}
	return h.answers
}

func (a *Answers) count(c *change) {
	a.Changes++
	a.Commits += 1 + len(c.commits)
	a.Dialects[c.dialect]++
	if c.number != 0 {
		a.Numbers = append(a.Numbers, c.number)
	}
	if c.dialect == submitQueue {
		a.Notes[c.noteState]++
		a.ActionRequired += oneIf(c.actionRequired)
		a.Closes += len(c.closes)
	}
	a.Batched += oneIf(len(c.batch) > 0)
	a.Batches += oneIf(len(c.batch) > 0 && c.batch[0] == c.number)
	a.Reverts += oneIf(c.undoes != nil && c.undoes.undoes == nil)
	a.Relands += oneIf(c.undoes != nil && c.undoes.undoes != nil)
	a.CherryPicks += oneIf(c.picks != nil)
	a.Bots += oneIf(c.author.bot)
	for _, edit := range c.edits {
		a.Additions += int(edit.Additions)
		a.Deletions += int(edit.Deletions)
	}
	if c.tag != "" {
		a.Tags = append(a.Tags, c.tag)
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
