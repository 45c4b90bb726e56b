package fold

import (
	"cmp"
	"slices"
	"sort"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
)

// directory finds the changes that answer to a clue, in a time that does not grow
// with how many share it. It keeps only the offers that someone will ask for.
type directory struct {
	asked map[clue]bool
	// prefixes has the lengths of the prefixes that are asked for, by stem.
	prefixes map[clue][]int
	shelves  map[shelf][]candidate
}

// shelf holds a clue's candidates on one line or on any, oldest first.
type shelf struct {
	clue
	line               string
	anyLine, onDefault bool
}

type candidate struct {
	*change
	share float64
}

func (d *directory) expect(wanted clue) {
	if wanted.isPrefix && !slices.Contains(d.prefixes[wanted.stem()], len(wanted.text)) {
		d.prefixes[wanted.stem()] = append(d.prefixes[wanted.stem()], len(wanted.text))
	}
	d.asked[wanted] = true
}

func (d *directory) add(offered clue, c candidate) {
	d.shelve(offered, c)
	for _, length := range d.prefixes[offered.stem()] {
		if length <= len(offered.text) {
			d.shelve(clue{offered.kind, offered.text[:length], true}, c)
		}
	}
}

func (d *directory) shelve(wanted clue, c candidate) {
	if !d.asked[wanted] {
		return
	}
	onDefault := slices.ContainsFunc(c.commits, func(commit *schemas.Commit) bool { return !commit.OffDefault })
	for _, on := range [...]shelf{{wanted, c.line(), false, onDefault}, {wanted, "", true, onDefault}} {
		d.shelves[on] = append(d.shelves[on], c)
	}
}

func (d *directory) sort() {
	for _, candidates := range d.shelves {
		slices.SortFunc(candidates, func(a, b candidate) int {
			return cmp.Or(compareLandings(a.change, b.change), cmp.Compare(a.share, b.share))
		})
	}
}

// find returns what a clue names. One commit can land several changes. Otherwise a
// revert undoes the latest earlier match on its own line, else on the default
// branch, which is also where a backport has its original.
func (d *directory) find(asker *change, relation schemas.Relation, wanted clue) []candidate {
	shelves := []shelf{{wanted, asker.line(), false, true}, {wanted, asker.line(), false, false}, {wanted, "", true, true}, {wanted, "", true, false}}
	if wanted.kind == byCommit {
		all := slices.Concat(d.shelves[shelves[2]], d.shelves[shelves[3]])
		all = slices.DeleteFunc(all, func(c candidate) bool { return c.change == asker })
		return all[:min(len(all), mostTargets)]
	}
	// A backport is sometimes merged before its original.
	var lead int64
	if relation == schemas.CherryPicks {
		if shelves, lead = shelves[2:], day; wanted.kind == byNumber {
			lead = 7 * day
		}
	}
	for _, on := range shelves {
		for _, until := range [...]int64{asker.landedAt(), asker.landedAt() + lead} {
			candidates := d.shelves[on]
			end := sort.Search(len(candidates), func(i int) bool { return candidates[i].landedAt() > until })
			for end > 0 && candidates[end-1].change == asker {
				end--
			}
			if end > 0 {
				return candidates[end-1 : end]
			}
		}
	}
	return nil
}

func (c *change) landedAt() int64 {
	if len(c.commits) > 0 {
		return int64(schemas.TimeOf(c.commits[0].CommittedAt))
	}
	return int64(c.MergedAt)
}

// line is the change's branch. Where only tags hold a release branch, v1.2.3 and v1.2.4 are one line.
func (c *change) line() string { return cmp.Or(c.Branch, parser.ReleaseLine(c.FirstTag)) }

// compareLandings is a total order of changes, with the earliest first.
func compareLandings(a, b *change) int {
	order := cmp.Or(cmp.Compare(a.landedAt(), b.landedAt()), compareBools(len(a.commits) > 0, len(b.commits) > 0))
	if order == 0 && len(a.commits) > 0 {
		order = compareCommits(a.commits[0], b.commits[0])
	}
	return cmp.Or(order, cmp.Compare(a.PR, b.PR), cmp.Compare(a.ID, b.ID))
}
