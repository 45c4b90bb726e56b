package sample

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	submitQueue   = "submit-queue"
	plainMerge    = "github-merge"
	defaultBranch = "main"
)

// change is one landing, as planned.
type change struct {
	dialect                  string
	number                   uint32
	author, reviewer, merger *person
	branch, topic            string
	sig, kind, area          string
	// body is the pull request's description. A squash or a direct commit has the summary instead.
	title, body, summary string
	batch, closes        []uint32
	noteState            schemas.NoteState
	actionRequired       bool
	linkedBanner         bool
	undoes, picks        *change
	undone               bool

	startedAt, mergedAt time.Time
	// commits are the messages of the merged branch, if there is one.
	commits []string
	edits   []edit
	// tag is the release that is cut at this change.
	tag string
}

// cycle is the work between two minor releases.
type cycle struct {
	// main ends in a tag, except in the last cycle.
	main []*change
	// patches are on a branch from the previous release, and end in a tag.
	patches []*change
}

// history plans changes one cycle at a time, so that its memory stays small.
type history struct {
	Options
	dice
	clock   clock
	people  []*person
	files   tree
	number  uint32
	planned int
	now     time.Time
	answers Answers
}

func newHistory(options Options) *history {
	return &history{
		Options: options,
		dice:    newDice(options.Seed, options.Name),
		clock:   newClock(options.End, options.Weeks),
		// Repositories with one seed share their most active people.
		people:  newPeople(newDice(options.Seed, "people"), min(4+options.Changes/15, 3000)),
		files:   tree{},
		answers: Answers{Dialects: map[string]int{}, Notes: map[schemas.NoteState]int{}},
	}
}

func (h *history) cycles() iter.Seq[cycle] {
	return func(yield func(cycle) bool) {
		length := min(max(h.Changes/12, 8), 3000)
		for minor := 0; h.planned < h.Changes; minor++ {
			next := h.planCycle(minor, min(h.planned+length, h.Changes))
			for _, c := range slices.Concat(next.patches, next.main) {
				h.answers.count(c)
			}
			if !yield(next) {
				return
			}
		}
		slices.Sort(h.answers.Numbers)
	}
}

func (h *history) planCycle(minor, end int) cycle {
	var next cycle
	released := maps.Clone(h.files)
	for h.planned < end {
		h.now = latest(h.now.Add(time.Second), h.clock.at((float64(h.planned)+h.Float64())/float64(h.Changes)))
		landed := h.planLanding(next.main, end-h.planned)
		next.main = append(next.main, landed...)
		if c := landed[0]; minor > 0 && h.planned < end-1 && c.dialect == submitQueue && c.kind == "bug" && c.undoes == nil && h.chance(20) {
			next.patches = append(next.patches, h.planPick(c, fmt.Sprintf("release-1.%d", minor-1), released))
		}
	}
	perPatch := max(len(next.patches)/3, 2)
	for i, c := range next.patches {
		if (i+1)%perPatch == 0 || i == len(next.patches)-1 {
			c.tag = fmt.Sprintf("v1.%d.%d", minor-1, i/perPatch+1)
		}
	}
	if end < h.Changes {
		next.main[len(next.main)-1].tag = fmt.Sprintf("v1.%d.0", minor)
	}
	return next
}

// planLanding plans one change of the default branch, or a batch of at most room.
func (h *history) planLanding(earlier []*change, room int) []*change {
	dialect, size := submitQueue, 1
	switch roll := h.IntN(100); {
	case roll < 5 || h.planned == 0: // the root commit merges nothing
		dialect = schemas.DialectDirect
	case roll < 13:
		dialect = schemas.DialectSquash
	case roll < 25:
		dialect = plainMerge
	case roll < 39:
		size = min(anyOf(h.dice, []int{2, 2, 3, 4, 5, 5, 5}), room)
	}
	landed := make([]*change, size)
	var batch []uint32
	for i := range landed {
		landed[i] = h.plan(dialect, defaultBranch, h.files)
		batch = append(batch, landed[i].number)
	}
	if size > 1 {
		for _, c := range landed {
			c.batch = batch
		}
	} else if dialect == submitQueue {
		h.maybeRevert(landed[0], earlier)
	}
	return landed
}

func (h *history) plan(dialect, branch string, files tree) *change {
	h.planned++
	h.now = h.now.Add(time.Second)
	c := &change{
		dialect: dialect, branch: branch, noteState: schemas.NoteAbsent, linkedBanner: h.planned > h.Changes*2/3,
		author: favored(h.dice, h.people), reviewer: favored(h.dice, h.people[:len(h.people)/4+1]),
		kind: favored(h.dice, kinds), area: favored(h.dice, components),
		title: h.title(), mergedAt: h.now, startedAt: h.now.Add(-min(h.wait(60*time.Hour), 200*24*time.Hour)),
	}
	if h.chance(4) {
		c.author, c.kind = favored(h.dice, bots), "cleanup"
		c.title = fmt.Sprintf("Bump the %s %s to v%d.%d.%d", anyOf(h.dice, components), anyOf(h.dice, nouns), h.IntN(4), h.IntN(30), h.IntN(12))
	}
	for c.reviewer == c.author {
		c.reviewer = anyOf(h.dice, h.people)
	}
	if c.sig = c.author.sig; h.chance(20) {
		c.sig = favored(h.dice, sigs)
	}
	h.edit(files, c)
	if dialect == schemas.DialectDirect {
		c.merger, c.summary, c.startedAt = c.author, h.paragraph(), c.mergedAt
		return c
	}
	c.topic = favored(h.dice, verbs) + "-" + anyOf(h.dice, nouns) + "-" + anyOf(h.dice, nouns)
	h.describe(c)
	c.number, c.merger = h.nextNumber(), c.reviewer
	switch dialect {
	case schemas.DialectSquash:
		c.summary = "* " + h.title() + "\n\n* " + h.title()
		return c
	case submitQueue:
		c.merger = queueRobot
	}
	for range 1 + h.skewed(5) {
		message := h.title() + "\n"
		if h.chance(35) {
			message += "\n" + h.paragraph() + "\n"
		}
		c.commits = append(c.commits, message)
	}
	return c
}

// maybeRevert now and then turns c into the revert of a recent change, and more
// readily into the revert of a recent revert.
func (h *history) maybeRevert(c *change, earlier []*change) {
	for _, target := range earlier[max(len(earlier)-20, 0):] {
		odds := 800
		if target.undoes != nil {
			odds = 20
		}
		if target.number == 0 || target.undone || (target.undoes != nil && target.undoes.undoes != nil) || h.IntN(odds) != 0 {
			continue
		}
		c.undoes, target.undone = target, true
		c.startedAt = target.mergedAt.Add(c.mergedAt.Sub(target.mergedAt) / 2).Truncate(time.Second)
		c.rewrite(`Revert "`+target.title+`"`, fmt.Sprintf("revert-%d-%s", target.number, target.topic),
			fmt.Sprintf("Reverts %s#%d\n\n%s", h.Name, target.number, h.paragraph()))
		return
	}
}

func (h *history) planPick(original *change, branch string, files tree) *change {
	c := h.plan(submitQueue, branch, files)
	c.picks, c.kind, c.startedAt = original, original.kind, original.mergedAt
	c.rewrite(fmt.Sprintf("Automated cherry pick of #%d", original.number),
		fmt.Sprintf("automated-cherry-pick-of-#%d-upstream-%s", original.number, branch),
		fmt.Sprintf("Cherry pick of #%d on %s.\n\n#%[1]d: %[3]s", original.number, branch, original.title))
	return c
}

// rewrite replaces the author's text with one that a tool wrote.
func (c *change) rewrite(title, topic, body string) {
	c.title, c.topic, c.body, c.commits = title, topic, body, []string{title + "\n"}
	c.closes, c.noteState, c.actionRequired = nil, schemas.NoteAbsent, false
}

// nextNumber hands out the numbers that issues and pull requests share.
func (h *history) nextNumber() uint32 {
	h.number += uint32(h.between(1, 2))
	return h.number
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
