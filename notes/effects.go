package notes

import (
	"cmp"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// step is what a commit within the range did to a piece of work, which is known by
// the change that first brought it.
type step struct {
	work   *Change
	adds   bool
	by     *Change
	commit Commit
}

// stepsOf takes the events of one commit of a change down to the work that they are
// about: the reverts, re-lands and backports along the way are passed over.
func stepsOf(events []Event, changes map[uint64]*Change) (steps []step) {
	by, commit := changes[events[0].ByID], events[0].Commit
	for _, event := range events {
		if work, did := changes[event.ID], schemas.LineageEvent(event.Did); work.IsOwnWork && did != schemas.PartlyReverted {
			steps = append(steps, step{work, did != schemas.Reverted, by, commit})
		}
	}
	if len(steps) == 0 { // its chain is a circle, or is too long to follow
		return []step{{by, true, by, commit}}
	}
	slices.SortFunc(steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.work.PR, b.work.PR), cmp.Compare(a.work.SHA, b.work.SHA))
	})
	// Its own work comes after what it undoes.
	if i := slices.IndexFunc(steps, func(s step) bool { return s.work == by }); i >= 0 {
		own := steps[i]
		steps = append(slices.Delete(steps, i, i+1), own)
	}
	return steps
}

// netSteps returns the last step of each piece of work that the range added or
// removed, in order. Work that ends as it began has none.
func netSteps(steps []step) []step {
	slices.SortStableFunc(steps, func(a, b step) int { return a.commit.compare(b.commit) })
	first, last := map[*Change]int{}, map[*Change]int{}
	for i, s := range steps {
		if _, seen := first[s.work]; !seen {
			first[s.work] = i
		}
		// A change speaks for itself when its backport was merged back beside it.
		if before, seen := last[s.work]; !seen || steps[before].adds != s.adds || steps[before].by != s.work {
			last[s.work] = i
		}
	}
	var net []step
	for i, s := range steps {
		if last[s.work] == i && steps[first[s.work]].adds == s.adds {
			net = append(net, s)
		}
	}
	return net
}
