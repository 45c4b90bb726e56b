package clickhouse

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// blockRecords is how many records are encoded at a time. Small blocks reuse the
// client's buffers while they are in cache; the server joins them into one part.
const blockRecords = 1024

// Write stores records, and returns nil once they are on the server's disk.
func (s *Store) Write(ctx context.Context, records []schemas.Record) error {
	records = slices.Clone(records) // a write that is given up may go on reading them
	return s.WriteRows(ctx, len(records), func(rows *schemas.Rows, i int) { rows.Add(&records[i]) })
}

// WriteRows is Write for the rows that add gives for each i below count. It may
// still call add after ctx has ended.
func (s *Store) WriteRows(ctx context.Context, count int, add func(rows *schemas.Rows, i int)) error {
	// The client can block on a stalled server for ever, whatever ctx says. A write
	// that is given up keeps the lock.
	result := make(chan error, 1)
	go func() {
		s.writing.Lock()
		defer s.writing.Unlock()
		result <- s.write(ctx, count, add)
	}()
	select {
	case err := <-result:
		return s.explain(err)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *Store) write(ctx context.Context, count int, add func(*schemas.Rows, int)) error {
	rows := &s.rows
	defer rows.Reset()
	var group errgroup.Group
	group.Go(func() error { return s.checkID(ctx) })
	observations := &insertion{conn: s.conn, table: schemas.Observations}
	defer observations.close()
	for i := range count {
		if add(rows, i); rows.Observations.Len() < blockRecords && i < count-1 {
			continue
		}
		if err := observations.add(ctx, rows.Observations.Columns()); err != nil {
			return err
		}
		rows.Observations.Reset()
	}
	group.Go(observations.commit)
	group.Go(func() error { return s.insert(ctx, schemas.Names, rows.Names.Columns()) })
	group.Go(func() error { return s.insert(ctx, schemas.Refusals, rows.Refusals.Columns()) })
	if err := group.Wait(); err != nil {
		return err
	}
	// A tag tells `notes` that its commits are there, and a sweep voids the old
	// rows, so both wait for the observations.
	group.Go(func() error { return s.insert(ctx, schemas.Tags, rows.Tags.Columns()) })
	group.Go(func() error { return s.insert(ctx, schemas.Sweeps, rows.Sweeps.Columns()) })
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

// Cursors implements [pipeline.CursorStore].
func (s *Store) Cursors(ctx context.Context) ([]pipeline.Cursor, error) {
	var rows []schemas.CursorRow
	if err := s.conn.Select(ctx, &rows, "SELECT "+schemas.Cursors.ColumnNames()+" FROM "+schemas.Cursors.Name+" FINAL ORDER BY key"); err != nil {
		return nil, s.explain(err)
	}
	cursors := make([]pipeline.Cursor, len(rows))
	for i, row := range rows {
		cursors[i] = pipeline.Cursor{Key: row.Key, Repo: row.Repo, Position: row.Position, State: row.State, UpdatedAt: time.UnixMicro(int64(row.UpdatedAt)).UTC()}
	}
	return cursors, nil
}

// SaveCursors implements [pipeline.CursorStore].
func (s *Store) SaveCursors(ctx context.Context, cursors []pipeline.Cursor) error {
	var block schemas.Block[schemas.CursorRow]
	for _, cursor := range cursors {
		block.Row = schemas.CursorRow{Key: cursor.Key, Repo: cursor.Repo, Position: cursor.Position, State: cursor.State, UpdatedAt: uint64(cursor.UpdatedAt.UnixMicro())}
		block.Add()
	}
	return s.explain(s.insert(ctx, schemas.Cursors, block.Columns()))
}
