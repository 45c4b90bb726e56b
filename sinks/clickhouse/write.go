package clickhouse

import (
	"context"
	"fmt"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// Write stores records, and returns nil once they are on the server's disk.
func (s *Store) Write(ctx context.Context, records []schemas.Record) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	rows := &s.rows
	defer rows.Reset()
	for i := range records {
		rows.Add(&records[i])
	}
	var group errgroup.Group
	group.Go(func() error { return s.insert(ctx, schemas.Observations, rows.Observations.Columns()) })
	group.Go(func() error { return s.insert(ctx, schemas.Tags, rows.Tags.Columns()) })
	group.Go(func() error { return s.insert(ctx, schemas.Names, rows.Names.Columns()) })
	group.Go(func() error { return s.insert(ctx, schemas.Refusals, rows.Refusals.Columns()) })
	group.Go(func() error { return s.checkID(ctx) })
	if err := group.Wait(); err != nil {
		return s.explain(err)
	}
	// A sweep voids the old rows, so it waits for those that replace them.
	return s.explain(s.insert(ctx, schemas.Sweeps, rows.Sweeps.Columns()))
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

func (s *Store) insert(ctx context.Context, table schemas.Table, columns []any) error {
	if columns == nil {
		return nil
	}
	// The reply must mean "stored": on every shard, and on most of its replicas.
	// Repeats are harmless here, and the server's own check for them would drop
	// rows that are loaded again after `forget`.
	settings := ch.Settings{"async_insert": 0, "distributed_foreground_insert": 1, "insert_quorum": "auto", "insert_deduplicate": 0, "optimize_on_insert": 0}
	batch, err := s.conn.PrepareBatch(ch.Context(ctx, ch.WithSettings(settings)), "INSERT INTO "+table.Name+" ("+table.ColumnNames()+")")
	if err != nil {
		return fmt.Errorf("insert into %s: %w", table.Name, err)
	}
	defer batch.Close()
	for i, values := range columns {
		if err := batch.Column(i).Append(values); err != nil {
			return schemaError{fmt.Errorf("table %s does not have the expected columns: %w", table.Name, err)}
		}
	}
	if err := batch.Send(); err != nil {
		return fmt.Errorf("insert into %s: %w", table.Name, err)
	}
	return nil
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
