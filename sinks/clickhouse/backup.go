package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/backup"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/export"
)

// Backup saves the source tables in a new folder, while others may write. The cursors
// are read first, so the rows that are read later hold all that they claim.
func (s *Store) Backup(ctx context.Context, folder *backup.Folder) (err error) {
	defer func() {
		if err != nil {
			folder.Discard()
		}
	}()
	conn, err := s.connect(s.options.Auth.Database, s.options.Addr...)
	if err != nil {
		return err
	}
	defer conn.Close()
	for _, table := range schemas.SourceTables {
		err := folder.Save(table.Name, func(file io.Writer) error {
			query, err := export.Prepare(ctx, conn, "SELECT "+columnNames(table.Columns())+" FROM "+table.Name+" FINAL", nil)
			if err != nil {
				return err
			}
			return export.Formats["parquet"](ctx, query, file)
		})
		if err != nil {
			return fmt.Errorf("save %s: %w", table.Name, err)
		}
	}
	if folder.Rows() == 0 {
		return errors.New("nothing is loaded, so there is nothing to save: check --data or --clickhouse")
	}
	if err := s.checkCursorsRemain(ctx, folder); err != nil {
		return err
	}
	return folder.Finish()
}

// checkCursorsRemain fails if `forget` has removed a saved cursor, whose rows may then not have been saved.
func (s *Store) checkCursorsRemain(ctx context.Context, folder *backup.Folder) error {
	cursors, err := s.Cursors(ctx)
	if err != nil {
		return err
	}
	remains := map[string]bool{}
	for _, cursor := range cursors {
		remains[cursor.Key] = true
	}
	return folder.EachRow(schemas.Cursors.Name, func(row backup.Row) error {
		if !remains[row.Text("key")] {
			return errors.New("a repository was forgotten during the backup: run it again")
		}
		return nil
	})
}
