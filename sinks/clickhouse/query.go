package clickhouse

import (
	"context"
	"reflect"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
)

// Select runs a query into a pointer to a slice of structs, whose ch tags name its columns.
func (s *Store) Select(ctx context.Context, rows any, query string, args ...any) error {
	return s.explain(s.conn.Select(ctx, rows, query, args...))
}

func selectAll[Row any](ctx context.Context, s *Store, query string, args ...any) (rows []Row, err error) {
	err = s.Select(ctx, &rows, query, args...)
	return rows, err
}

// Query returns the column names and rows of a query whose types are not known beforehand. NULL is nil.
func (s *Store) Query(ctx context.Context, query string) (names []string, values [][]any, err error) {
	rows, err := s.conn.Query(ctx, query)
	if err != nil {
		return nil, nil, s.explain(err)
	}
	defer rows.Close()
	var targets []any
	for _, described := range rows.ColumnTypes() {
		targets = append(targets, reflect.New(described.ScanType()).Interface())
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, nil, err
		}
		row := make([]any, len(targets))
		for i, target := range targets {
			scanned := reflect.ValueOf(target).Elem()
			if value := reflect.Indirect(scanned); value.IsValid() {
				row[i] = value.Interface()
			}
			scanned.SetZero()
		}
		values = append(values, row)
	}
	return rows.Columns(), values, s.explain(rows.Err())
}

// read is a query of a writer, which must see all that was stored before it.
type read struct {
	query    string
	attached attachment
	args     []any
}

// each scans every row into targets, and calls visit after each.
func (r read) each(ctx context.Context, s *Store, visit func() error, targets ...any) error {
	// Small blocks keep memory level however long the messages are.
	settings := ch.Settings{"select_sequential_consistency": 1, "max_block_size": 8192}
	rows, err := s.conn.Query(ch.Context(ctx, ch.WithSettings(settings), ch.WithExternalTable(r.attached...)), r.query, r.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// aboutRepos is a query that is sent with the table `repos`, of these names.
func aboutRepos(names []string, query string, attached ...*ext.Table) read {
	type repo struct {
		Name string `ch:"name"`
	}
	rows := make([]repo, len(names))
	for i, name := range names {
		rows[i].Name = name
	}
	return read{query: query, attached: append(attach("repos", rows), attached...)}
}
