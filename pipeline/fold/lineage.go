package fold

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// longestChain is how many links are followed from a change, as to the backport of the revert of its re-land.
const longestChain = 8

// effect is what a later change does to an earlier one's work. Along a chain, effects multiply.
type effect int

const (
	removes     effect = -1
	removesPart effect = 0
	adds        effect = 1
)

// traceLineage fills the change's rows of reverts, backports and lineage.
func (c *change) traceLineage() {
	c.listReverts()
	c.listBackports()
	if len(c.later) == 0 {
		c.listEvents(c, adds)
		return
	}
	for _, l := range c.later {
		if l.relation == schemas.Reverts && l.change.IsRevert && !l.change.IsReland {
			c.RevertedAt = earliest(c.RevertedAt, l.change.MergedAt)
		}
	}
	effects := c.effects()
	for _, actor := range slices.SortedFunc(maps.Keys(effects), compareLandings) {
		c.listEvents(actor, effects[actor])
	}
}

// effects returns what each change does to this one. Where two chains disagree, the removal counts.
func (c *change) effects() map[*change]effect {
	type step struct {
		actor *change
		effect
	}
	effects, seen := map[*change]effect{c: adds}, map[step]bool{{c, adds}: true}
	for length, last := 0, []step{{c, adds}}; length < longestChain && len(last) > 0; length++ {
		var next []step
		for _, from := range last {
			for _, l := range from.actor.later {
				to := step{l.change, from.effect}
				switch {
				case l.isPartial && l.relation != schemas.Reverts:
					continue
				case l.isPartial:
					to.effect = removesPart
				case l.relation == schemas.Reverts:
					to.effect *= removes
				}
				if before, reached := effects[to.actor]; !reached || to.effect < before {
					effects[to.actor] = to.effect
				}
				// Nothing is known of what follows a partial revert.
				if !seen[to] && to.effect != removesPart {
					seen[to], next = true, append(next, to)
				}
			}
		}
		last = next
	}
	return effects
}

// listEvents adds a row for each commit of an actor, or one for the actor if its commits are not loaded.
func (c *change) listEvents(actor *change, did effect) {
	row := schemas.LineageRow{SHA: c.SHA, Event: schemas.Backported, ByPR: actor.PR, ByID: actor.ID, BySHA: actor.SHA, Branch: actor.Branch, HappenedAt: actor.MergedAt}
	switch {
	case did == removes:
		row.Event = schemas.Reverted
	case did == removesPart:
		row.Event = schemas.PartlyReverted
	case actor == c:
		row.Event = schemas.Landed
	case actor.IsRevert || actor.IsReland:
		row.Event = schemas.Relanded
	}
	if len(actor.commits) == 0 {
		c.adopt(new(row))
	}
	for _, commit := range actor.commits {
		row := row
		row.BySHA, row.Branch, row.HappenedAt = commit.SHA, commit.Branch, schemas.TimeOf(commit.CommittedAt)
		row.Position, row.EarliestTags, row.HeldFrom = schemas.Number(commit.Position), commit.Tags, schemas.Number(commit.HeldFrom)
		if row.IsLanding, row.Mainline = actor == c, commit.Mainline; row.Event == schemas.Landed && commit.Branch != c.Branch {
			row.Event = schemas.Backported
		}
		c.adopt(&row)
	}
}

// linksOf returns the change's links of one relation.
func (c *change) linksOf(relation schemas.Relation) []link {
	return slices.DeleteFunc(slices.Clone(c.links), func(l link) bool { return l.relation != relation })
}

// notFound is the link of a revert or backport whose target is not loaded.
var notFound = []link{{change: &change{}}}

func (c *change) listReverts() {
	if !c.IsRevert {
		return
	}
	links := c.linksOf(schemas.Reverts)
	if len(links) == 0 {
		links = notFound
	}
	for _, l := range links {
		undone := l.change
		c.adopt(&schemas.RevertRow{SHA: c.SHA, Branch: c.Branch, MergedAt: c.MergedAt, Title: c.Title, Author: c.Author, FirstTag: c.FirstTag, IsReland: c.IsReland,
			IsPartial: l.isPartial, RevertedPR: undone.PR, RevertedSHA: undone.SHA, RevertedID: schemas.OptionalID(undone.ID),
			RevertedMergedAt: undone.MergedAt, RevertedTitle: undone.Title, RevertedAuthor: undone.Author, RevertedFirstTag: undone.FirstTag})
	}
}

func (c *change) listBackports() {
	add := func(sha, branch string, at schemas.Time, original *change) {
		c.adopt(&schemas.BackportRow{Title: c.Title, Author: c.Author, IsBot: c.IsBot, SHA: sha, Branch: branch, MergedAt: at,
			OriginalPR: original.PR, OriginalSHA: original.SHA, OriginalID: schemas.OptionalID(original.ID),
			OriginalMergedAt: original.MergedAt, OriginalTitle: original.Title, OriginalAuthor: original.Author})
	}
	links, isPick := c.linksOf(schemas.CherryPicks), func(ref schemas.Ref) bool { return ref.Relation == schemas.CherryPicks }
	if len(links) == 0 && slices.ContainsFunc(c.refs, isPick) && (len(c.targets()) > 0 || len(c.commits) > 1) {
		links = notFound
	}
	for _, l := range links {
		add(c.SHA, c.Branch, c.MergedAt, l.change)
	}
	if len(c.commits) < 2 {
		return
	}
	// A change that lands on a further branch is its own original there.
	elsewhere := slices.DeleteFunc(slices.Clone(c.commits), func(commit *schemas.Commit) bool { return commit.Branch == c.Branch })
	slices.SortStableFunc(elsewhere, func(a, b *schemas.Commit) int { return cmp.Compare(a.Branch, b.Branch) })
	for i, commit := range elsewhere {
		if i+1 == len(elsewhere) || elsewhere[i+1].Branch != commit.Branch {
			add(commit.SHA, commit.Branch, schemas.TimeOf(commit.CommittedAt), c)
		}
	}
}
