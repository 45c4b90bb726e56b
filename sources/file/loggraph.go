package file

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	// absent stands for a commit that is not in the log.
	absent = -1
	// maxAuthors bounds the authors that are listed for one merged branch.
	maxAuthors = 20
)

// graph works out what a log proves about the places of its commits. With parents
// that is all of it. Without them only merges name theirs, so the first-parent
// line is lost at its first plain commit once merged branches are mixed in.
type graph struct {
	nodes []node
	byID  map[string]int
	// sortedIDs finds abbreviated ids.
	sortedIDs []string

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
	// branch is what a merge on that line brought in, if the log has all of it.
	branch []int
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
	for _, i := range slices.Backward(line) {
		g.placeBranch(&g.nodes[i])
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

// placeBranch places the commits that a merge brought in. Older merges must have
// claimed theirs.
func (g *graph) placeBranch(merge *node) {
	if len(merge.parents) < 2 {
		return
	}
	var branch []int
	whole := g.showsParents
	for pending := slices.Clone(merge.parents[1:]); len(pending) > 0; pending = pending[1:] {
		switch i := g.find(pending[0]); {
		case i == absent:
			whole = false
		case !g.nodes[i].placed && (g.showsParents || len(branch) == 0):
			g.nodes[i].placed, branch = true, append(branch, i)
			pending = append(pending, g.nodes[i].parents...)
		}
	}
	if whole {
		merge.branch = branch
	}
}

// describe gives the commit of node i its place.
func (g *graph) describe(i int, commit *schemas.Commit) {
	n := &g.nodes[i]
	commit.Mainline, commit.Parents = n.mainline, len(n.parents)
	if !g.showsParents {
		commit.Parents = max(commit.Parents, 1)
	}
	if len(n.parents) < 2 {
		return
	}
	head := g.find(n.parents[1])
	switch {
	case len(n.branch) > 0 && head != absent:
		commit.Merged = g.summarize(n.branch)
		commit.Merged.Head = g.nodes[head].id
	case head != absent:
		// The head alone names an author, but gives no size and no start.
		commit.Merged = &schemas.MergedBranch{Head: g.nodes[head].id, Authors: g.summarize([]int{head}).Authors}
	case fullID(n.parents[1]):
		commit.Merged = &schemas.MergedBranch{Head: n.parents[1]}
	}
}

func (g *graph) summarize(branch []int) *schemas.MergedBranch {
	// Oldest first, so that of two who wrote as much, the one who began it leads.
	slices.SortStableFunc(branch, func(a, b int) int { return cmp.Compare(g.nodes[a].authoredAt, g.nodes[b].authoredAt) })
	merged := &schemas.MergedBranch{Commits: uint32(len(branch)), FirstCommitAt: inRange(g.nodes[branch[0]].authoredAt)}
	written := map[schemas.Person]int{}
	for _, i := range branch {
		if len(g.nodes[i].parents) > 1 { // merging is not writing
			continue
		}
		author := g.nodes[i].author.Value()
		if written[author]++; written[author] == 1 {
			merged.Authors = append(merged.Authors, author)
		}
	}
	slices.SortStableFunc(merged.Authors, func(a, b schemas.Person) int { return written[b] - written[a] })
	merged.Authors = merged.Authors[:min(len(merged.Authors), maxAuthors)]
	return merged
}
