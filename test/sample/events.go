package sample

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// EventOptions describe the events of one or more histories.
type EventOptions struct {
	Options
	// Repositories share the Changes, the first ones taking most. With more than
	// one, they are called NAME-1, NAME-2 and so on.
	Repositories int
	// Pulls adds the API's event for each pull request, after its commit.
	Pulls bool
}

// Histories returns the options of each repository, for [Expect].
func (o EventOptions) Histories() []Options {
	whole := o.withDefaults()
	count := min(o.Repositories, whole.Changes)
	if count <= 1 {
		return []Options{whole}
	}
	var harmonic float64
	for rank := range count {
		harmonic += 1 / float64(rank+1)
	}
	histories := make([]Options, count)
	left := whole.Changes
	for i := range histories {
		histories[i] = whole
		histories[i].Name = fmt.Sprintf("%s-%d", whole.Name, i+1)
		histories[i].Changes = 1 + int(float64(whole.Changes-count)/harmonic/float64(i+1))
		left -= histories[i].Changes
	}
	histories[0].Changes += left
	return histories
}

// Events yields a commit event for each change and an event for each tag, one
// repository after another. They are the changes that [Repository] writes for
// the same options, but with made-up commit ids.
func Events(options EventOptions) iter.Seq[schemas.Event] {
	return func(yield func(schemas.Event) bool) {
		for _, one := range options.Histories() {
			out := narrator{Options: one, pulls: options.Pulls, ids: newDice(one.Seed, one.Name+" ids"), forge: newDice(one.Seed, one.Name+" forge")}
			var main place
			for next := range newHistory(one).cycles() {
				release := main
				if !out.line(&release, next.patches, yield) || !out.line(&main, next.main, yield) {
					return
				}
			}
		}
	}
}

// narrator turns changes into events.
type narrator struct {
	Options
	pulls bool
	// Two streams, so that commit ids are the same with and without pulls.
	ids, forge dice
}

// place is how far a first-parent line has come.
type place struct {
	position uint32
	tags     []string
}

func (n *narrator) line(at *place, changes []*change, yield func(schemas.Event) bool) bool {
	for len(changes) > 0 {
		last := slices.IndexFunc(changes, func(c *change) bool { return c.tag != "" })
		if last < 0 {
			last = len(changes) - 1
		}
		release := changes[last]
		var commit *schemas.Commit
		for _, c := range changes[:last+1] {
			at.position++
			commit = n.commit(c, at.position, release)
			event := n.event(schemas.KindCommit)
			if event.Commit = commit; !yield(event) {
				return false
			}
			if n.pulls && c.number != 0 && !yield(n.pull(c, commit.SHA)) {
				return false
			}
		}
		if release.tag != "" {
			event := n.event(schemas.KindTag)
			event.Tag = &schemas.Tag{Name: release.tag, SHA: commit.SHA, TaggedAt: release.mergedAt, Parents: at.tags}
			if at.tags = []string{release.tag}; !yield(event) {
				return false
			}
		}
		changes = changes[last+1:]
	}
	return true
}

func (n *narrator) event(kind schemas.Kind) schemas.Event {
	return schemas.Event{Format: schemas.EventFormat, Kind: kind, Source: schemas.SourceGit, Repo: n.Name, AsOf: n.End.UTC()}
}

func (n *narrator) commit(c *change, position uint32, release *change) *schemas.Commit {
	commit := &schemas.Commit{
		SHA: n.ids.sha(), Parents: oneIf(position > 1), Message: c.message(),
		Author: c.author.identity(), Committer: c.merger.identity(), AuthoredAt: c.mergedAt, CommittedAt: c.mergedAt,
		Branch: c.branch, OffDefault: c.branch != defaultBranch, Mainline: true, Position: position,
	}
	if len(c.commits) > 0 {
		commit.Merged = &schemas.MergedBranch{Head: n.ids.sha(), Commits: uint32(len(c.commits)), FirstCommitAt: c.startedAt, Authors: []schemas.Person{commit.Author}}
		commit.Parents, commit.Author = 2, commit.Committer
	}
	if release.tag != "" {
		commit.Tags, commit.TaggedAt = []string{release.tag}, release.mergedAt
	}
	if n.Files {
		commit.Diff = c.diff()
	}
	return commit
}

func (n *narrator) pull(c *change, sha string) schemas.Event {
	// Each step takes a share of the time that is left until the merge.
	at := c.startedAt
	step := func(most float64) time.Time {
		at = at.Add(time.Duration(n.forge.Float64() * most * float64(c.mergedAt.Sub(at)))).Truncate(time.Second)
		return at
	}
	pull := &schemas.Pull{
		Number: c.number, Title: c.title, Body: &c.body, Author: c.author.login, MergedBy: c.merger.login,
		MergeSHA: sha, Base: c.branch, Head: c.author.login + "/" + c.topic,
		FirstCommitAt: c.startedAt, CreatedAt: step(0.2), MergedAt: c.mergedAt,
		Commits: uint32(max(len(c.commits), 1)), Diff: c.diff(),
		Labels:    []string{"approved", "area/" + c.area, "kind/" + c.kind, "lgtm", "sig/" + c.sig},
		Assignees: []string{c.reviewer.login}, Closes: []schemas.Issue{},
	}
	if !n.Files {
		pull.Diff.Files = nil
	}
	for range n.forge.skewed(5) {
		pull.Reviews = append(pull.Reviews, schemas.Review{Author: c.reviewer.login, At: step(0.5)})
	}
	pull.Reviews = append(pull.Reviews, schemas.Review{Author: c.reviewer.login, Approved: true, At: step(1)})
	if c.dialect == submitQueue {
		pull.EnqueuedAt = step(0.9)
	}
	for _, issue := range c.closes {
		pull.Closes = append(pull.Closes, schemas.Issue{Repo: n.Name, Number: issue})
	}
	event := n.event(schemas.KindPull)
	event.Source, event.AsOf, event.Pull = schemas.SourceAPI, c.mergedAt, pull
	return event
}
