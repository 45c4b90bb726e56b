package clickhouse

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// epochPrefix begins a stored state that is wrapped together with its epoch. Those of format 1 are bare.
const epochPrefix = `{"epoch":`

// Cursors implements [pipeline.CursorStore].
func (s *Store) Cursors(ctx context.Context) ([]pipeline.Cursor, error) {
	var rows []schemas.CursorRow
	if err := s.conn.Select(ctx, &rows, "SELECT "+columnNames(schemas.Cursors.Columns())+" FROM "+schemas.Cursors.Name+" FINAL ORDER BY key"); err != nil {
		return nil, s.explain(err)
	}
	cursors := make([]pipeline.Cursor, len(rows))
	for i, row := range rows {
		cursors[i] = pipeline.Cursor{Key: row.Key, Repo: row.Repo, Position: row.Position, UpdatedAt: time.UnixMicro(int64(row.UpdatedAt)).UTC()}
		cursors[i].Epoch, cursors[i].State = unwrapState(row.State)
	}
	return cursors, nil
}

// unwrapState returns the source's own state, from the form in which it is stored.
func unwrapState(stored string) (epoch schemas.Instant, state string) {
	var wrapped struct {
		Epoch schemas.Instant
		State json.RawMessage
	}
	if strings.HasPrefix(stored, epochPrefix) && json.Unmarshal([]byte(stored), &wrapped) == nil {
		return wrapped.Epoch, string(wrapped.State)
	}
	return 0, stored
}

// SaveCursors implements [pipeline.CursorStore]. It leaves out those that a forget
// has voided. One that slips past a forget is known by its epoch when it is read.
func (s *Store) SaveCursors(ctx context.Context, cursors []pipeline.Cursor) error {
	forgets, _, err := s.readForgets(ctx)
	if err != nil {
		return s.explain(err)
	}
	var rows []schemas.CursorRow
	for _, cursor := range cursors {
		if cursor.Epoch != 0 {
			if forgets.VoidCursor(cursor) {
				continue
			}
			cursor.State = fmt.Sprintf(`%s%d,"state":%s}`, epochPrefix, cursor.Epoch, cursor.State)
		}
		rows = append(rows, schemas.CursorRow{Key: cursor.Key, Repo: cursor.Repo, Position: cursor.Position, State: cursor.State, UpdatedAt: uint64(cursor.UpdatedAt.UnixMicro())})
	}
	return s.explain(insert(ctx, s, schemas.Cursors, rows))
}

// Scans implements [pipeline.ScanLog].
func (s *Store) Scans(ctx context.Context, source, repo string) (scans []schemas.Instant, err error) {
	var scan uint64
	err = read{query: "SELECT DISTINCT as_of FROM stored_records WHERE repo = $1 AND source = $2 ORDER BY as_of DESC LIMIT 64", args: []any{repo, source}}.each(ctx, s, func() error {
		scans = append(scans, schemas.Instant(scan))
		return nil
	}, &scan)
	return scans, s.explain(err)
}
