package parser

import (
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// reader completes the changes that dialects start. It gathers lists in buffers
// that it reuses, so that a change costs a few allocations of exact size.
type reader struct {
	*rules
	message
	change *schemas.Change
	cursor

	sections, commands, trailers []schemas.Pair
	refs                         []schemas.Ref
	coAuthors, reviewers         []string
	mentions, teams, trackerKeys []string
	// labels and assignees may be taken back by later commands.
	labels, assignees []request

	fencedNote, headedNote note
}

// complete fills in all that does not depend on the dialect.
func (r *reader) complete(c *schemas.Change) {
	r.change = c
	r.sections, r.commands, r.trailers = r.sections[:0], r.commands[:0], append(r.trailers[:0], c.Trailers...)
	r.refs, r.reviewers = append(r.refs[:0], c.Refs...), append(r.reviewers[:0], c.Reviewers...)
	r.coAuthors, r.mentions, r.teams, r.trackerKeys = r.coAuthors[:0], r.mentions[:0], r.teams[:0], r.trackerKeys[:0]
	r.labels, r.assignees = r.labels[:0], r.assignees[:0]
	r.fencedNote.reset()
	r.headedNote.reset()

	c.Body = strings.TrimRight(skipBlankLines(c.Body), " \t\n")
	r.readPeople()
	undone := r.readTitle()
	r.readBranch()
	r.readDescription(c.Body)
	r.readAppended(r.appended)
	r.matchTrackers(c.Title)
	r.matchTrackers(c.Body)
	r.matchTrackers(r.appended)
	r.settleNote()
	r.settleRefs(undone)
	r.store()
}

// store copies the gathered lists into the change.
func (r *reader) store() {
	c := r.change
	if len(r.refs) > 0 {
		c.Refs = slices.Clone(r.refs)
	} else {
		c.Refs = nil
	}

	pairs := make([]schemas.Pair, 0, len(r.sections)+len(r.commands)+len(r.trailers))
	c.Sections = carve(&pairs, r.sections)
	c.Commands = carve(&pairs, r.commands)
	c.Trailers = carve(&pairs, unique(r.trailers))

	coAuthors, reviewers := r.others(r.coAuthors), r.others(r.reviewers)
	names := make([]string, 0, len(coAuthors)+len(reviewers)+len(r.mentions)+len(r.teams)+
		len(r.trackerKeys)+len(r.labels)+len(r.assignees))
	c.CoAuthors = carve(&names, coAuthors)
	c.Reviewers = carve(&names, reviewers)
	c.Mentions = carve(&names, unique(r.mentions))
	c.Teams = carve(&names, unique(r.teams))
	c.TrackerKeys = carve(&names, unique(r.trackerKeys))
	c.Labels = granted(&names, r.labels)
	c.Assignees = granted(&names, r.assignees)
}

// carve copies items to the end of a shared block and returns the copy, or nil.
func carve[T any](block *[]T, items []T) []T {
	if len(items) == 0 {
		return nil
	}
	*block = append(*block, items...)
	return slices.Clip((*block)[len(*block)-len(items):])
}
