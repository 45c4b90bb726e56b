package clickhouse

import (
	"context"
	"slices"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// forgetTimeout bounds each wait of a forget: for other writers, and for the rewrite of a table.
const forgetTimeout = time.Hour

// Forgets implements [pipeline.ForgetLog]. It waits for a forget that is under way,
// which would delete a part of what the caller goes on to store.
func (s *Store) Forgets(ctx context.Context) (pipeline.Forgets, error) {
	for {
		forgets, unfinished, err := s.readForgets(ctx)
		if err != nil || len(unfinished) == 0 {
			return forgets, s.explain(err)
		}
		others, err := s.leases.others(ctx)
		if err != nil || !slices.ContainsFunc(others, func(other otherLease) bool { return unfinished[other.id] && !other.isDead }) {
			return forgets, s.explain(err)
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// readForgets also returns the leases of those that have not finished.
func (s *Store) readForgets(ctx context.Context) (forgets pipeline.Forgets, unfinished map[uint64]bool, err error) {
	forgets, unfinished = pipeline.Forgets{}, map[uint64]bool{}
	var row schemas.ForgetRow
	err = read{query: "SELECT repo, forgotten_at, lease FROM stored_forgets FINAL"}.each(ctx, s, func() error {
		if forgets[row.Repo] = schemas.Instant(row.ForgottenAt); row.Lease != 0 {
			unfinished[row.Lease] = true
		}
		return nil
	}, &row.Repo, &row.ForgottenAt, &row.Lease)
	return forgets, unfinished, err
}

// fenced runs remove once no writer can store any more of what it has read of these names.
// A write takes its lease and then reads the forgets, and this does the reverse, so
// either the write sees the forget, or the forget waits for the write.
func (s *Store) fenced(ctx context.Context, names []string, remove func() error) error {
	held, err := s.leases.take(ctx, nil, false)
	defer func() { _ = s.leases.release(ctx, held.ID) }() // or it lapses
	if err != nil {
		return s.explain(err)
	}
	forgets, _, err := s.readForgets(ctx)
	if err != nil {
		return s.explain(err)
	}
	now, err := s.readClock(ctx)
	if err != nil {
		return s.explain(err)
	}
	rows := make([]schemas.ForgetRow, len(names))
	for i, name := range names {
		rows[i] = schemas.ForgetRow{Repo: name, ForgottenAt: uint64(max(now.now(), forgets.Epoch())), Lease: held.ID}
	}
	if err := insert(ctx, s, schemas.Forgets, rows); err != nil {
		return s.explain(err)
	}
	if err := s.awaitWrites(ctx, names); err != nil {
		return err
	}
	if err := remove(); err != nil {
		return err
	}
	for i := range rows {
		rows[i].Lease = 0 // of two rows with one version, the later is kept
	}
	return s.explain(insert(ctx, s, schemas.Forgets, rows))
}

// awaitWrites returns once the writes of these names that have begun are folded.
func (s *Store) awaitWrites(ctx context.Context, names []string) error {
	ctx, cancel := context.WithTimeout(ctx, forgetTimeout)
	defer cancel()
	var ids []uint64
	err := read{query: "SELECT groupArray(id) FROM stored_leases FINAL WHERE is_released = 0 AND hasAny(repos, $1)", args: []any{names}}.each(ctx, s, func() error { return nil }, &ids)
	if err != nil || len(ids) == 0 {
		return s.explain(err)
	}
	return s.settle(ctx, func(_, now otherLease) bool { return slices.Contains(ids, now.id) })
}
