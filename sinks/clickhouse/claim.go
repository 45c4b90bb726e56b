package clickhouse

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
)

// claim is the exclusive leases of one fold.
type claim struct {
	*folder
	held       []lease
	clock      clock
	hasWritten atomic.Bool
}

func (c *claim) ids() (ids []uint64) {
	for _, held := range c.held {
		ids = append(ids, held.ID)
	}
	return ids
}

// fold brings the finished rows of the work up to date, and returns the part of it
// that another writer holds.
func (c *claim) fold(ctx context.Context, work map[string]*due) (busy map[string]*due, err error) {
	if len(work) == 0 {
		return nil, nil
	}
	families, taken, err := c.acquire(ctx, slices.Sorted(maps.Keys(work)))
	if err != nil {
		return nil, err
	}
	busy = map[string]*due{}
	families = slices.DeleteFunc(families, func(family *fold.Family) bool {
		isTaken := slices.ContainsFunc(family.Names, func(name string) bool { return taken[name] })
		for _, name := range family.Names {
			if isTaken && work[name] != nil {
				busy[name] = work[name]
			}
		}
		return isTaken
	})
	return busy, c.foldFamilies(ctx, families, work)
}

// acquire leases the names, and those that renames have joined to them. It returns
// their families, and the names that other writers have leased to fold.
func (c *claim) acquire(ctx context.Context, names []string) (families []*fold.Family, taken map[string]bool, err error) {
	leased := map[string]bool{}
	var others []otherLease
	for missing := names; len(missing) > 0; {
		held, err := c.store.leases.take(ctx, missing, true)
		if c.held = append(c.held, held); err != nil {
			return nil, nil, err
		}
		for _, name := range missing {
			leased[name] = true
		}
		var group errgroup.Group
		group.Go(func() (err error) { others, err = c.lookAround(ctx); return err })
		group.Go(func() (err error) { families, err = c.store.families(ctx, names); return err })
		group.Go(func() (err error) { c.clock, err = c.store.readClock(ctx); return err })
		if err := group.Wait(); err != nil {
			return nil, nil, err
		}
		missing = nil
		for _, family := range families {
			missing = append(missing, slices.DeleteFunc(slices.Clone(family.Names), func(name string) bool { return leased[name] })...)
		}
	}
	taken = map[string]bool{}
	for _, other := range others {
		if other.isExclusive && !other.isDead {
			for _, name := range other.repos {
				taken[name] = true
			}
		}
	}
	return families, taken, nil
}

func (c *claim) foldFamilies(ctx context.Context, families []*fold.Family, work map[string]*due) error {
	renamed, err := c.store.newlyRenamed(ctx, families)
	if err != nil {
		return err
	}
	// Rows leave their old name before they come under the new one, so that no query counts both.
	if len(renamed) > 0 {
		err = c.store.foldAll(ctx, renamed, allOf(renamed), pass{Pace: c.pace, take: func(ctx context.Context, neighbourhoods []*fold.Neighbourhood) error {
			return c.write(ctx, slices.DeleteFunc(changesOf(neighbourhoods, c.clock.now()), func(row schemas.FinishedRow) bool { return !row.Head().IsRemoved }))
		}})
		if err != nil {
			return err
		}
		work = maps.Clone(work)
		maps.Copy(work, allOf(renamed))
	}
	return c.store.foldAll(ctx, families, work, pass{Pace: c.pace, clock: &c.clock, take: func(ctx context.Context, neighbourhoods []*fold.Neighbourhood) error {
		return c.write(ctx, changesOf(neighbourhoods, c.clock.now()))
	}})
}

// allOf is the work of folding families from scratch.
func allOf(families []*fold.Family) map[string]*due {
	work := map[string]*due{}
	for _, family := range families {
		work[family.Names[0]] = &due{isWhole: true}
	}
	return work
}

func changesOf(neighbourhoods []*fold.Neighbourhood, now schemas.Instant) (rows []schemas.FinishedRow) {
	for _, n := range neighbourhoods {
		rows = append(rows, n.Changes(now)...)
	}
	return rows
}

// write stores the rows. Each insert has all that a table gets of a repository,
// tombstones included, so that no query sees a row beside the one that it replaces.
func (c *claim) write(ctx context.Context, rows []schemas.FinishedRow) error {
	byType := map[reflect.Type][]schemas.FinishedRow{}
	for _, row := range rows {
		rowType := reflect.TypeOf(row).Elem()
		byType[rowType] = append(byType[rowType], row)
	}
	c.hasWritten.CompareAndSwap(false, len(rows) > 0)
	var group errgroup.Group
	group.SetLimit(4)
	var parent *schemas.Table
	for _, table := range schemas.FinishedTables {
		if table.Parent == nil || table.Parent != parent { // only children of one table go in together
			if err := cmp.Or(group.Wait(), c.check()); err != nil {
				return err
			}
		}
		parent = table.Parent
		for _, part := range intoParts(byType[table.Row]) {
			group.Go(func() error { return c.store.insertValues(ctx, table, part) })
		}
	}
	return cmp.Or(group.Wait(), c.check())
}

// intoParts sorts rows, which the server takes three times as long to do, and gives each
// large repository a part of its own. FINAL is nearly free on parts that do not overlap.
func intoParts(rows []schemas.FinishedRow) (parts [][]reflect.Value) {
	const large, mostParts = 2000, 8
	slices.SortFunc(rows, func(a, b schemas.FinishedRow) int { return a.Head().Compare(b.Head()) })
	values := make([]reflect.Value, len(rows))
	for i, row := range rows {
		values[i] = reflect.ValueOf(row).Elem()
	}
	var rest []reflect.Value
	for start, end := 0, 0; start < len(rows); start = end {
		for end < len(rows) && rows[end].Head().Repo == rows[start].Head().Repo {
			end++
		}
		if end-start >= large && len(parts) < mostParts {
			parts = append(parts, values[start:end])
		} else {
			rest = append(rest, values[start:end]...)
		}
	}
	return append(parts, rest)
}

func (c *claim) check() error {
	for _, held := range c.held {
		if err := c.store.leases.check(held); err != nil {
			return err
		}
	}
	return nil
}
