package clickhouse

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/backup"
)

// Restore adds a backup to the database, and returns once the finished tables show it.
// The cursors go last, so one that is interrupted claims nothing, and can be run again.
// The store must not be folding in the background.
func (s *Store) Restore(ctx context.Context, folder *backup.Folder, retryTimeout time.Duration) error {
	s.folder.pace = Bulk
	retry := func(step func() error) error { return pipeline.Retry(ctx, "restore", retryTimeout, step) }
	for _, table := range schemas.SourceTables {
		// Format 1 has some of today's tables as they are.
		if _, isSaved := folder.Files[table.Name]; isSaved && table != schemas.Cursors {
			if err := s.restoreTable(ctx, folder, table, retry); err != nil {
				return err
			}
		}
	}
	if folder.Format == 1 {
		err := folder.Format1Records(func(records []schemas.Record) error {
			return retry(func() error { return s.Write(ctx, records) })
		})
		if err != nil {
			return err
		}
	}
	if err := retry(func() error { return s.Settle(ctx) }); err != nil {
		return err
	}
	return s.restoreTable(ctx, folder, schemas.Cursors, retry)
}

// restoreTable stores the rows as they were saved, with their own versions and times.
func (s *Store) restoreTable(ctx context.Context, folder *backup.Folder, table *schemas.Table, retry func(func() error) error) error {
	var rows []reflect.Value
	var bytes int
	columns, repos := table.Columns(), map[string]bool{}
	isFolded := table != schemas.Cursors && table != schemas.DeadLetters
	flush := func() error {
		batch, names := rows, slices.Sorted(maps.Keys(repos))
		rows, repos, bytes = nil, map[string]bool{}, 0
		return retry(func() error {
			return s.abandonable(ctx, func() error { return s.insertUnfolded(ctx, table, batch, names) })
		})
	}
	err := folder.EachRow(table.Name, func(saved backup.Row) error {
		row, err := saved.Decode(table.Row, columns)
		if err != nil {
			return err
		}
		if repo := saved.Text("repo"); isFolded && repo != "" {
			repos[repo] = true
		}
		if rows, bytes = append(rows, row), bytes+saved.Bytes(); bytes > pipeline.Bulk.Bytes {
			return flush()
		}
		return nil
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return fmt.Errorf("restore %s: %w", table.Name, err)
	}
	return nil
}

// insertUnfolded stores rows under a lease on their repositories, which the next fold makes from scratch.
func (s *Store) insertUnfolded(ctx context.Context, table *schemas.Table, rows []reflect.Value, repos []string) error {
	if len(repos) > 0 {
		mark, err := s.leases.take(ctx, repos, false)
		if s.folder.noteWhole(mark.ID, repos); err != nil {
			return err
		}
	}
	return s.insertValues(ctx, table, rows)
}
