package clickhouse

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/schemas"
)

// Write stores records, and returns nil once they are on the server's disk, with a
// lease that says their repositories have yet to be folded. [Store.Fold] does that,
// or any later writer if this one dies.
func (s *Store) Write(ctx context.Context, records []schemas.Record) error {
	if err := s.folder.failure(); err != nil {
		return err
	}
	rows := rowsOf(records)
	return s.abandonable(ctx, func() error {
		s.writing.Lock()
		defer s.writing.Unlock()
		return s.write(ctx, rows)
	})
}

// abandonable returns when work does or ctx ends. The client can block on a stalled
// server for ever, whatever ctx says. Work that is given up keeps its locks.
func (s *Store) abandonable(ctx context.Context, work func() error) error {
	result := make(chan error, 1)
	go func() { result <- work() }()
	select {
	case err := <-result:
		return s.explain(err)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *Store) write(ctx context.Context, rows *sourceRows) error {
	var group errgroup.Group
	group.Go(func() error { return s.checkID(ctx) })
	var mark lease
	if repos := rows.repos(); len(repos) > 0 {
		group.Go(func() (err error) {
			mark, err = s.leases.take(ctx, repos, false)
			return err
		})
	}
	err := group.Wait()
	if mark.ID != 0 {
		// Even an insert that fails may have been stored.
		defer s.folder.note(mark, rows)
	}
	if err != nil {
		return err
	}
	if rows.hasEpochs {
		forgets, _, err := s.readForgets(ctx)
		if err != nil {
			return err
		}
		rows.dropVoid(forgets)
	}
	if err := s.insertRows(ctx, rows); err != nil || mark.ID == 0 {
		return err
	}
	return s.leases.check(mark)
}

func (s *Store) insertRows(ctx context.Context, rows *sourceRows) error {
	var group errgroup.Group
	group.Go(func() error { return insert(ctx, s, schemas.Records, rows.records) })
	group.Go(func() error { return insert(ctx, s, schemas.Names, rows.names) })
	group.Go(func() error { return insert(ctx, s, schemas.DeadLetters, rows.deadLetters) })
	return group.Wait()
}

// checkID stops a worker whose database was wiped and then made again by another,
// since it would go on from offsets that the new database has never seen.
func (s *Store) checkID(ctx context.Context) error {
	version, id, err := s.storedVersion(ctx)
	if err == nil && (id != s.id || version != schemas.Version) {
		return schemaError{fmt.Errorf("database %s was replaced or upgraded while this command ran: start it again", s.options.Auth.Database)}
	}
	return err
}
