package file

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/mergehouse/mergehouse/schemas"
)

// absent stands for a commit that is not in the log.
const absent = -1

// graph works out what a log proves about the places of its commits. With parents
// that is all of it. Without them only merges name theirs, so the first-parent
// line is lost at its first plain commit once merged branches are mixed in.
type graph struct {
	nodes []node
	byID  map[string]int
	// sortedIDs finds abbreviated ids.
	sortedIDs []string
	// claimed are the commits of merged branches, parents before children.
	claimed []int

	showsParents bool
	worstDates   dates
	// assumedParents says that a commit was taken to be the child of the next.
	assumedParents              bool
	unplaced, firstUnplacedLine int
}

type node struct {
	id         string
	parents    []string
	author     unique.Handle[schemas.Person]
	authoredAt int64
	line       int
	dates      dates
	isHead     bool

	// A placed commit is known to be on the first-parent line, or known to be off it.
	placed, mainline bool
	// position is known only if the log shows the line down to its root.
	position uint32
	// A merge brought in claimed[from:to], if the log has all of that.
	from, to int
}

// add reports false for a commit that the graph has, as `git log -m` repeats merges.
func (g *graph) add(e *entry) bool {
	if _, repeated := g.byID[e.id]; repeated {
		return false
	}
	if g.byID == nil {
		g.byID, g.worstDates = map[string]int{}, bothDates
	}
	parents := e.parents
	if len(parents) == 0 {
		parents = e.mergeParents
	}
	g.showsParents = g.showsParents || e.raw || len(e.parents) > 0
	g.worstDates = min(g.worstDates, e.dates)
	g.byID[e.id] = len(g.nodes)
	g.nodes = append(g.nodes, node{
		id: e.id, parents: parents, author: unique.Make(e.author), authoredAt: e.authoredAt.Unix(),
		line: e.line, dates: e.dates, isHead: e.isHead,
	})
	return true
}

// find returns the one commit whose id starts with the prefix.
func (g *graph) find(prefix string) int {
	if i, found := g.byID[prefix]; found {
		return i
	}
	if g.sortedIDs == nil {
		g.sortedIDs = slices.Sorted(maps.Keys(g.byID))
	}
	at, _ := slices.BinarySearch(g.sortedIDs, prefix)
	matches := func(i int) bool { return i < len(g.sortedIDs) && strings.HasPrefix(g.sortedIDs[i], prefix) }
	if !matches(at) || matches(at+1) {
		return absent
	}
	return g.byID[g.sortedIDs[at]]
}

func (g *graph) place() {
	line := g.walkMainline()
	slices.Reverse(line)
	for depth, i := range line {
		g.claimParents(&g.nodes[i])
		if g.showsParents && len(g.nodes[line[0]].parents) == 0 {
			g.nodes[i].position = uint32(depth + 1)
		}
	}
	for i := range g.nodes {
		if n := &g.nodes[i]; !n.placed {
			g.unplaced++
			g.firstUnplacedLine = cmp.Or(g.firstUnplacedLine, n.line)
		}
	}
}

// walkMainline marks the first-parent line for as far as the log proves it, and
// returns it, newest first.
func (g *graph) walkMainline() (line []int) {
	if len(g.nodes) == 0 {
		return nil
	}
	at, step := g.newestEnd()
	// Git shows a commit only after one of its children, so every commit before the
	// first merged head is on the line.
	unmixed := len(g.nodes)
	for i := range g.nodes {
		for _, id := range g.nodes[i].parents[min(1, len(g.nodes[i].parents)):] {
			if head := g.find(id); head != absent {
				unmixed = min(unmixed, (head-at)*step)
			}
		}
	}
	if head := slices.IndexFunc(g.nodes, func(n node) bool { return n.isHead }); head != absent && head != at {
		at, unmixed = head, 0 // other branches are in the log too
	}
	for newest := at; at != absent && !g.nodes[at].placed; {
		n := &g.nodes[at]
		n.placed, n.mainline, line = true, true, append(line, at)
		switch {
		case len(n.parents) > 0:
			at = g.find(n.parents[0])
		case !g.showsParents && (at-newest)*step+1 < unmixed:
			at, g.assumedParents = at+step, true
		}
	}
	return line
}

// newestEnd returns the end of the log that has the newest commit, which is the
// last after --reverse, and the step that leads away from it.
func (g *graph) newestEnd() (at, step int) {
	var parentsBelow int
	for i := range g.nodes {
		for _, id := range g.nodes[i].parents {
			if parent := g.find(id); parent != absent {
				parentsBelow += cmp.Compare(parent, i)
			}
		}
	}
	if parentsBelow < 0 {
		return len(g.nodes) - 1, -1
	}
	return 0, 1
}

// claimParents places the unplaced ancestors of a commit, first parents first, so
// that what it finds under a merge's other parents is what the merge brought in.
// It reports whether the log has them all.
func (g *graph) claimParents(n *node) (whole bool) {
	if len(n.parents) == 0 {
		return true
	}
	whole = g.claim(n.parents[0])
	from, wholeBranch := len(g.claimed), true
	for _, id := range n.parents[1:] {
		wholeBranch = g.claim(id) && wholeBranch
	}
	if wholeBranch {
		n.from, n.to = from, len(g.claimed)
	}
	return whole && wholeBranch
}

func (g *graph) claim(id string) (whole bool) {
	i := g.find(id)
	if i == absent || g.nodes[i].placed {
		return i != absent
	}
	g.nodes[i].placed = true
	// Without parents, only the head of a merged branch is known to be off the line.
	whole = g.showsParents && g.claimParents(&g.nodes[i])
	g.claimed = append(g.claimed, i)
	return whole
}

// describe gives the commit of node i its place.
func (g *graph) describe(i int, commit *schemas.Commit) {
	n := &g.nodes[i]
	commit.Mainline, commit.Position, commit.Parents = n.mainline, n.position, len(n.parents)
	if !g.showsParents {
		commit.Parents = max(commit.Parents, 1)
	}
	if len(n.parents) < 2 {
		return
	}
	head := g.find(n.parents[1])
	switch {
	case head != absent && n.to > n.from:
		branch := g.claimed[n.from:n.to]
		first := slices.MinFunc(branch, func(a, b int) int { return cmp.Compare(g.nodes[a].authoredAt, g.nodes[b].authoredAt) })
		commit.Merged = &schemas.MergedBranch{
			Head: g.nodes[head].id, Commits: uint32(len(branch)), FirstCommitAt: inRange(g.nodes[first].authoredAt), Authors: g.authors(branch),
		}
	case head != absent && !g.nodes[head].mainline:
		// The head alone names an author, but gives no size and no start.
		commit.Merged = &schemas.MergedBranch{Head: g.nodes[head].id, Authors: g.authors([]int{head})}
	case fullID(n.parents[1]):
		commit.Merged = &schemas.MergedBranch{Head: n.parents[1]}
	}
}

// authors lists who wrote a branch, in the order and within the bounds that
// loading the repository gives.
func (g *graph) authors(branch []int) (authors []schemas.Person) {
	const maxCommits, maxAuthors = 250, 20
	written := map[schemas.Person]int{}
	for _, i := range branch[max(len(branch)-maxCommits, 0):] {
		if n := &g.nodes[i]; len(n.parents) < 2 { // merging is not writing
			author := n.author.Value()
			if written[author]++; written[author] == 1 {
				authors = append(authors, author)
			}
		}
	}
	slices.SortStableFunc(authors, func(a, b schemas.Person) int { return written[b] - written[a] })
	return authors[:min(len(authors), maxAuthors)]
}
