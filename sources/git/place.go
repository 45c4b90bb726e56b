package git

import (
	"cmp"
	"math"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// place is where a commit stands, given the refs.
type place struct {
	// line is the first branch or tag that holds the commit, from 1; 0 if none does.
	line int32
	// depth counts first parents down to the root.
	depth uint32
	// A merge brought in the commits order[from:to], the earliest dated firstAuthored.
	from, to      int32
	firstAuthored uint32
	releases      releaseSet
	mainline      bool
}

// placement is the place of every commit of a graph.
type placement struct {
	*graph
	refs   refs
	places []place
	// order has parents before children, and a merged branch just before its merge.
	order    []node
	releases *releaseIndex
}

// unknownDate stands for the dates behind the edge of a shallow clone. It is
// earlier than all, so it spreads to every merge that reaches the edge.
const unknownDate = 0

// placeCommits gives each commit to the first line that holds it: the default
// branch, the other branches, then the tags. Commits that were not read lie
// outside the walk, and the first parent among them is at baseDepth.
func placeCommits(g *graph, tips refs, baseDepth uint32) *placement {
	var starts []node
	for _, sha := range tips.tips() {
		starts = append(starts, g.node(sha))
	}
	p := &placement{graph: g, refs: tips, places: make([]place, g.count), order: make([]node, 0, g.count)}
	for i, tip := range starts {
		for n := tip; n != noNode && p.unclaimed(n); n = g.firstParentOf(n) {
			p.places[n].mainline = true
		}
		p.claim(tip, int32(i+1), baseDepth)
	}
	p.releases = indexReleases(p)
	return p
}

func (p *placement) unclaimed(n node) bool { return p.commit(n).read && p.places[n].line == 0 }

func (p *placement) isOnDefaultMainline(n node) bool {
	return p.places[n].mainline && p.places[n].line == 1 && len(p.refs.Branches) > 0
}

// claim walks depth first, first parents first, so whatever it finds under a merge's
// other parents is what that merge brought in.
func (p *placement) claim(tip node, line int32, baseDepth uint32) {
	type frame struct {
		node node
		next int32
		// The earliest author date of what was found under the first parent, and under the others.
		earliest [2]uint32
	}
	var stack []frame
	enter := func(n node) {
		if p.unclaimed(n) {
			p.places[n].line = line
			stack = append(stack, frame{node: n, earliest: [2]uint32{math.MaxUint32, math.MaxUint32}})
		}
	}
	for enter(tip); len(stack) > 0; {
		top := &stack[len(stack)-1]
		n, parents := top.node, p.parentsOf(top.node)
		at := &p.places[n]
		if int(top.next) < len(parents) {
			if top.next == 1 {
				at.from = int32(len(p.order))
			}
			top.next++
			enter(parents[top.next-1])
			continue
		}
		at.depth = 1
		if len(parents) > 0 {
			at.depth += cmp.Or(p.places[parents[0]].depth, baseDepth)
		}
		if len(parents) > 1 {
			at.to, at.firstAuthored = int32(len(p.order)), top.earliest[1]
		}
		earliest := min(top.earliest[0], top.earliest[1], max(p.commit(n).authored, unknownDate+1))
		if p.commit(n).edge {
			earliest = unknownDate
		}
		p.order, stack = append(p.order, n), stack[:len(stack)-1]
		if len(stack) > 0 {
			child := &stack[len(stack)-1]
			side := &child.earliest[min(child.next-1, 1)]
			*side = min(*side, earliest)
		}
	}
}

// describe fills in a commit's place, as far as an event tells it.
func (p *placement) describe(n node, commit *schemas.Commit) {
	at := &p.places[n]
	if int(at.line) <= len(p.refs.Branches) {
		commit.Branch = p.refs.Branches[at.line-1].Name
	}
	commit.OffDefault, commit.Mainline = at.line > 1 || commit.Branch == "", at.mainline
	if at.mainline {
		commit.Position = at.depth
	}
	p.releases.describe(at.releases, commit)
}

// broughtIn returns the commits that a merge brought in, or none if history cannot tell.
func (p *placement) broughtIn(n node) []node {
	if at := &p.places[n]; at.firstAuthored != unknownDate {
		return p.order[at.from:at.to]
	}
	return nil
}

// authorsOf lists who wrote a merged branch, whoever wrote most first. Merges into
// the branch are no writing, and of a huge branch only the end is looked at.
func (p *placement) authorsOf(branch []node, proper []schemas.Person) []schemas.Person {
	const maxCommits, maxAuthors = 250, 20
	type tally struct {
		person  schemas.Person
		commits int
	}
	tallies := make([]tally, 0, 4)
	for _, n := range branch[max(len(branch)-maxCommits, 0):] {
		if v := p.commit(n); v.parentCount <= 1 {
			i := slices.IndexFunc(tallies, func(t tally) bool { return t.person == proper[v.author] })
			if i < 0 {
				i, tallies = len(tallies), append(tallies, tally{person: proper[v.author]})
			}
			tallies[i].commits++
		}
	}
	slices.SortStableFunc(tallies, func(a, b tally) int { return b.commits - a.commits })
	var authors []schemas.Person
	for _, t := range tallies[:min(len(tallies), maxAuthors)] {
		authors = append(authors, t.person)
	}
	return authors
}

// samePlace reports whether a commit's event would be the same under both placements.
func samePlace(before, after *placement, n node) bool {
	var a, b schemas.Commit
	before.describe(n, &a)
	after.describe(n, &b)
	return a.Branch == b.Branch && a.OffDefault == b.OffDefault && a.Mainline == b.Mainline && a.Position == b.Position &&
		a.TaggedAt.Equal(b.TaggedAt) && slices.Equal(a.Tags, b.Tags) && a.HeldFrom == b.HeldFrom &&
		len(before.broughtIn(n)) == len(after.broughtIn(n)) && before.places[n].firstAuthored == after.places[n].firstAuthored
}
