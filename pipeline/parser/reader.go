package parser

import "github.com/mergehouse/mergehouse/schemas"

// reader completes the changes that dialects start. It gathers lists in buffers
// that it reuses, so that a change seldom costs more than one allocation.
type reader struct {
	*rules
	message
	change *schemas.Change
	cursor

	sections, commands, trailers []schemas.Pair
	refs                         []schemas.Ref
	coAuthors, reviewers         []string
	mentions, teams, trackerKeys []string
	labels, assignees            requests
	fencedNote, headedNote       note

	refSlab  slab[schemas.Ref]
	pairSlab slab[schemas.Pair]
	nameSlab slab[string]
}

// complete fills in all that does not depend on the dialect.
func (r *reader) complete(c *schemas.Change) {
	r.change = c
	r.trailers = append(r.trailers[:0], c.Trailers...)
	r.refs = append(r.refs[:0], c.Refs...)
	r.reviewers = append(r.reviewers[:0], c.Reviewers...)
	r.sections = r.sections[:0]
	r.commands = r.commands[:0]
	r.coAuthors = r.coAuthors[:0]
	r.mentions = r.mentions[:0]
	r.teams = r.teams[:0]
	r.trackerKeys = r.trackerKeys[:0]
	r.labels.reset()
	r.assignees.reset()
	r.fencedNote.reset()
	r.headedNote.reset()

	c.Body = skipBlankLines(c.Body[:len(c.Body)-spanBack(c.Body, isSpace)])
	mendTitle(c)
	r.readPeople()
	undone := r.readTitle()
	r.readDescription(c.Body)
	r.readAppended(r.appended)
	r.readBranch()
	r.matchTrackers(c.Title)
	r.matchTrackers(c.Body)
	r.matchTrackers(r.appended)
	r.settleNote()
	r.settleRefs(undone)
	ReadUndoing(c, r.whole)
	r.store()
}

// store copies the gathered lists into the change.
func (r *reader) store() {
	c := r.change
	c.Refs = r.refSlab.copyOf(r.refs)
	c.Sections = r.pairSlab.copyOf(r.sections)
	c.Trailers = r.pairSlab.copyOf(unique(r.trailers))
	c.Mentions = r.nameSlab.copyOf(unique(r.mentions))
	// Most changes have none of the rest.
	if len(r.coAuthors)+len(r.reviewers) > 0 {
		c.CoAuthors = r.nameSlab.copyOf(r.others(r.coAuthors))
		c.Reviewers = r.nameSlab.copyOf(r.others(r.reviewers))
	}
	if len(r.teams)+len(r.trackerKeys) > 0 {
		c.Teams = r.nameSlab.copyOf(unique(r.teams))
		c.TrackerKeys = r.nameSlab.copyOf(unique(r.trackerKeys))
	}
	if len(r.commands) > 0 {
		c.Commands = r.pairSlab.copyOf(r.commands)
		c.Labels = r.nameSlab.copyOf(r.labels.granted())
		c.Assignees = r.nameSlab.copyOf(r.assignees.granted())
	}
}

// slab hands out short slices from one allocation. Each is full to its capacity,
// so that a caller's append cannot reach the next.
type slab[T any] []T

// slabLength is small because a slice keeps its neighbours' messages in memory.
const slabLength = 32

// take returns n zero items.
func (s *slab[T]) take(n int) []T {
	if n > len(*s) {
		*s = make([]T, max(n, slabLength))
	}
	part := (*s)[:n:n]
	*s = (*s)[n:]
	return part
}

// copyOf returns nil for no items.
func (s *slab[T]) copyOf(items []T) []T {
	if len(items) == 0 {
		return nil
	}
	return append(s.take(len(items))[:0], items...)
}
