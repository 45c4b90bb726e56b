package clickhouse

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/schemas"
)

// claim is the exclusive leases of one fold.
type claim struct {
	*folder
	held       []lease
	clock      clock
	hasWritten bool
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
		err = c.store.foldAll(ctx, renamed, allOf(renamed), c.pace.RoundBytes, func(ctx context.Context, neighbourhoods []*fold.Neighbourhood) error {
			return c.write(ctx, slices.DeleteFunc(changesOf(neighbourhoods, c.clock.now()), func(row schemas.FinishedRow) bool { return !row.Head().IsRemoved }))
		}, false)
		if err != nil {
			return err
		}
		work = maps.Clone(work)
		maps.Copy(work, allOf(renamed))
	}
	return c.store.foldAll(ctx, families, work, c.pace.RoundBytes, func(ctx context.Context, neighbourhoods []*fold.Neighbourhood) error {
		return c.write(ctx, changesOf(neighbourhoods, c.clock.now()))
	}, true)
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

// write stores each table's rows, tombstones among them, in one insert.
func (c *claim) write(ctx context.Context, rows []schemas.FinishedRow) error {
	byType := map[reflect.Type][]reflect.Value{}
	for _, row := range rows {
		value := reflect.ValueOf(row).Elem()
		byType[value.Type()] = append(byType[value.Type()], value)
	}
	for _, table := range schemas.FinishedTables {
		if err := c.check(); err != nil {
			return err
		}
		c.hasWritten = c.hasWritten || len(byType[table.Row]) > 0
		if err := c.store.insertValues(ctx, table, byType[table.Row]); err != nil {
			return err
		}
	}
	return c.check()
}

func (c *claim) check() error {
	for _, held := range c.held {
		if err := c.store.leases.check(held); err != nil {
			return err
		}
	}
	return nil
}
