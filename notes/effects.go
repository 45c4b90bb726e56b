package notes

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/mergehouse/mergehouse/schemas"
)

// effect is what a change does to a piece of work, which is known by the change that first brought it.
type effect struct {
	work *Change
	adds bool
}

// tracer follows reverts, re-lands and backports down to the work that they are about.
type tracer struct {
	changes map[json.Number]*Change
	traced  map[*Change][]effect
}

// undoingTitle tells a change that only undoes from one that reverts something along the way.
var undoingTitle = regexp.MustCompile(`(?i)\b(revert|unrevert|re-?land|reappl|roll(ing|s)? ?back|back out|undo|cherry.?pick|backport)`)

func (t *tracer) effects(change *Change) []effect {
	if known, found := t.changes[change.ID]; found {
		change = known
	} else {
		t.changes[change.ID] = change
	}
	if effects, found := t.traced[change]; found {
		return effects
	}
	own := []effect{{change, true}}
	t.traced[change] = own // which also ends a cycle

	// The backport of a revert may name both the revert and what that undoes.
	undoes := slices.ContainsFunc(change.Links, func(link Link) bool { return link.Relation == schemas.Reverts && !link.IsPartial })
	var effects []effect
	for _, link := range change.Links {
		if link.IsPartial || undoes != (link.Relation == schemas.Reverts) {
			continue
		}
		for _, inherited := range t.effects(link.Target) {
			if inherited.adds = inherited.adds != undoes; !slices.Contains(effects, inherited) {
				effects = append(effects, inherited)
			}
		}
	}
	if len(effects) == 0 || undoes && !undoingTitle.MatchString(change.Title) {
		effects = append(effects, own...)
	}
	t.traced[change] = effects
	return effects
}

// step is an effect that a commit within the range had.
type step struct {
	effect
	by     *Change
	commit Commit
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
