package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/mergehouse/mergehouse/schemas"
)

// state is the cursor of a repository: the refs as they were loaded.
type state struct {
	// Location is the git directory or address that was read.
	Location  string    `json:"location"`
	Selection Selection `json:"selection"`
	Refs      refs      `json:"refs"`
	// Depths has the first-parent depth of each branch's tip.
	Depths      []uint32 `json:"depths"`
	SkewedUntil uint32   `json:"skewed_until,omitempty"`
	// Mailmap and Edges are hashes: when they change, any commit's event may.
	Mailmap uint64 `json:"mailmap,omitempty"`
	Edges   uint64 `json:"edges,omitempty"`
	// HasBases says that the loaded tags have their Base. Those of format 1 do not.
	HasBases bool `json:"has_bases,omitempty"`
	// Unfinished marks a scan that began to emit and may have stored anything.
	Unfinished bool `json:"unfinished,omitempty"`
	// Scans has the times of the latest scans that stored the rows, oldest first.
	Scans []schemas.Instant `json:"scans,omitempty"`
}

// continuesTo reports whether the rows that the state stands for are still good under next.
func (s *state) continuesTo(next *state) bool {
	return !s.Unfinished && s.Mailmap == next.Mailmap && s.Edges == next.Edges && s.Selection.Files == next.Selection.Files
}

// plan walks what it must to get from last, which may be nil, to next, and
// completes next. There are three ways, cheapest first: only the new commits of
// branches that moved forward; the whole graph, to emit just the difference; and
// the whole graph with nothing taken as loaded, which it reports as anew.
func (r *repository) plan(ctx context.Context, last, next *state) (updates []*update, anew bool, err error) {
	resumes := last != nil && last.continuesTo(next) && r.holds(ctx, last.Refs.tips())
	if resumes {
		if updates, err = r.fastForward(ctx, last, next); updates != nil || err != nil {
			return updates, false, err
		}
	}
	tips := next.Refs.tips()
	if resumes {
		tips = append(tips, last.Refs.tips()...)
	}
	h, err := r.walkAll(ctx, tips)
	if err != nil {
		return nil, false, err
	}
	h.keepIDs(tips)
	whole := &update{history: h, after: placeCommits(h.graph, next.Refs, 0)}
	if resumes {
		whole.before = placeCommits(h.graph, last.Refs, 0)
		if !last.HasBases {
			whole.before.releases.bases = nil
		}
	}
	next.Depths, next.SkewedUntil, next.HasBases = nil, h.skewedUntil(), true
	for _, branch := range next.Refs.Branches {
		next.Depths = append(next.Depths, whole.after.places[h.node(branch.SHA)].depth)
	}
	return []*update{whole}, !resumes, nil
}

// fastForward returns an update for each branch that moved, or nil unless it can
// prove that no loaded commit has changed its place.
func (r *repository) fastForward(ctx context.Context, last, next *state) (updates []*update, err error) {
	sameName := func(a, b ref) bool { return a.Name == b.Name }
	if !slices.Equal(last.Refs.Tags, next.Refs.Tags) || !slices.EqualFunc(last.Refs.Branches, next.Refs.Branches, sameName) {
		return nil, nil
	}
	next.Depths, next.SkewedUntil, next.HasBases = slices.Clone(last.Depths), last.SkewedUntil, last.HasBases
	updates = []*update{}
	for i, branch := range next.Refs.Branches {
		from := last.Refs.Branches[i].SHA
		if from == branch.SHA {
			continue
		}
		h, err := r.walkNew(ctx, branch.SHA, from)
		if err != nil {
			closeAll(updates)
			return nil, err
		}
		// Earlier branches keep their line numbers, and find nothing here to claim.
		lines := refs{Branches: slices.Clone(last.Refs.Branches[:i+1])}
		lines.Branches[i] = branch
		u := &update{history: h, after: placeCommits(h.graph, lines, last.Depths[i])}
		updates = append(updates, u)
		others := slices.Concat(last.Refs.tips(), slices.Delete(next.Refs.tips(), i, i+1))
		if !u.extends(branch.SHA, from, last.SkewedUntil) || r.countOnlyIn(ctx, branch.SHA, others) != len(u.after.order) {
			closeAll(updates)
			return nil, nil
		}
		next.Depths[i], next.SkewedUntil = u.after.places[h.node(branch.SHA)].depth, max(next.SkewedUntil, h.skewedUntil())
	}
	return updates, nil
}

// extends reports whether the walk holds only new commits, whose first-parent line ends at the old tip.
func (u *update) extends(tip, oldTip string, skewedUntil uint32) bool {
	n := u.node(tip)
	for n != noNode && u.commit(n).read {
		n = u.firstParentOf(n)
	}
	return n == u.node(oldTip) && !slices.ContainsFunc(u.after.order, func(n node) bool { return u.commit(n).committed <= skewedUntil })
}

// countOnlyIn counts the commits that tip holds and none of the others does, or gives -1.
func (r *repository) countOnlyIn(ctx context.Context, tip string, others []string) int {
	revisions := []string{tip}
	for _, other := range others {
		revisions = append(revisions, "^"+other)
	}
	text, _ := r.output(ctx, revisions, "rev-list", "--count", "--stdin")
	count, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return count
}

// checkOtherClone refuses to let a second clone of a repository take away what the
// first one loaded. A clone that is behind looks just like a force-push.
func (r *repository) checkOtherClone(ctx context.Context, last, next *state) error {
	lacks := ""
	switch names := slices.Concat(next.Refs.Branches, next.Refs.Tags); {
	case next.Edges != 0 && last.Edges == 0:
		lacks = "it is shallow; run `git fetch --unshallow`"
	case next.Edges != 0 || last.Location == next.Location:
		return nil // a shallow clone only adds
	case slices.ContainsFunc(last.Refs.Tags, func(tag ref) bool {
		return next.Selection.keeps(tag.Name) && !slices.ContainsFunc(names, func(have ref) bool { return have.Name == tag.Name })
	}):
		lacks = "it lacks some tags; run `git fetch --tags`"
	case slices.ContainsFunc(last.Refs.Branches, func(branch ref) bool { return r.countOnlyIn(ctx, branch.SHA, next.Refs.tips()) != 0 }):
		lacks = "it lacks some commits; run `git fetch`, or if it is another project name it with --repo"
	default:
		return nil
	}
	return fmt.Errorf("this clone has less than was loaded from %s: %s. To load it regardless, use --full", last.Location, lacks)
}

func closeAll(updates []*update) {
	for _, u := range updates {
		u.close()
	}
}
