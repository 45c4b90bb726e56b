package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"

	ch "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/format1"
	"github.com/mergehouse/mergehouse/schemas"
)

// The tables of format 1 that format 2 lacks. Observations goes last, since an
// upgrade is under way for as long as it is there.
var (
	format1Sources = []string{format1.Sweeps, format1.Tags, format1.Observations}
	format1Derived = []string{"snapshot_next", "snapshot_repos", "snapshot", "snapshot_notes", "linkable_changes", "folded_changes",
		"fold_6_identities", "fold_5_numbers", "fold_4_rebases", "fold_3_claims", "fold_2_commits", "fold_1_live"}
)

// tablesOf returns the tables that a database of a version must have.
func tablesOf(version uint32) (names []string) {
	tables := schemas.Tables
	if version == 1 {
		names, tables = slices.Clone(format1Sources), []*schemas.Table{schemas.Cursors, schemas.DeadLetters, schemas.Names}
	}
	for _, table := range tables {
		names = append(names, table.Name)
	}
	return names
}

func needsUpgrade(engines map[string]string) bool { return engines[format1.Observations] != "" }

// upgrade brings format 1 to format 2. Every step can be run again, and nothing old
// is dropped until all that is new is in place, so a kill at any point does no harm.
// Readers see the old views until then.
func (s *Store) upgrade(ctx context.Context) error {
	if s.sharded && s.layout.cluster == "" {
		return schemaError{errors.New("this database needs an upgrade on every server of its cluster: run `mergehouse status` once with them all and cluster=NAME in --clickhouse")}
	}
	servers, err := s.servers(ctx)
	defer closeAll(servers)
	if err != nil {
		return err
	}
	creates, drops := append(s.layout.tableSteps(), []string{"DROP VIEW IF EXISTS snapshot_refresher"}), [][]string{}
	for _, table := range []*schemas.Table{schemas.Cursors, schemas.DeadLetters, schemas.Names, schemas.Migrations} {
		creates = append(creates, []string{"ALTER TABLE " + s.layout.local(table.Name) + " MODIFY SETTING " + removeAtOnce},
			[]string{"ALTER TABLE " + table.Name + " MODIFY COMMENT " + commentOf(table)})
	}
	for _, name := range slices.Concat(format1Derived, format1Sources) {
		drops = append(drops, []string{"DROP TABLE IF EXISTS " + name + " SYNC"})
	}
	for _, name := range when(s.sharded, format1Sources) {
		drops = slices.Insert(drops, len(drops)-1, []string{"DROP TABLE IF EXISTS " + s.layout.local(name) + " SYNC SETTINGS check_table_dependencies = 0"})
	}
	for _, step := range []func() error{
		func() error { return runSteps(ctx, servers, creates) },
		// From here on, a worker of the old version stops at its next write, and commits nothing.
		func() error { return s.recordVersion(ctx) },
		func() error { return s.copyFormat1(ctx) },
		func() error { return s.SettleAll(ctx) },
		func() error { return runSteps(ctx, servers, append(viewSteps(), drops...)) },
	} {
		if err := step(); hasCode(err, readOnly, accessDenied) {
			return schemaError{fmt.Errorf("database %s needs an upgrade: run `mergehouse status` once as a user who may write", s.options.Auth.Database)}
		} else if err != nil {
			return err
		}
	}
	return nil
}

func when[T any](condition bool, list []T) []T {
	if condition {
		return list
	}
	return nil
}

func (s *Store) copyFormat1(ctx context.Context) error {
	slog.Info("upgrading the database", "database", s.options.Auth.Database, "format", schemas.Version)
	s.folder.pace = Bulk
	for _, table := range slices.Backward(format1Sources) {
		// A table is gone only if another worker, or an earlier try, has copied all.
		if err := s.copyTable(ctx, table); err != nil && !hasCode(err, unknownTable) {
			return fmt.Errorf("upgrade %s: %w", table, err)
		}
	}
	return nil
}

func (s *Store) copyTable(ctx context.Context, table string) error {
	query := "SELECT * FROM " + table + " FINAL"
	if table == format1.Observations {
		query += " ORDER BY repo, source, committed_at, key, part"
	}
	conn, err := s.connect(s.options.Auth.Database, s.options.Addr...)
	if err != nil {
		return err
	}
	defer conn.Close()
	rows, err := conn.Query(ch.Context(ctx, ch.WithSettings(ch.Settings{"max_block_size": 4096})), query)
	if err != nil {
		return err
	}
	defer rows.Close()
	row, targets := scannedRow{}, []any{}
	for _, column := range rows.ColumnTypes() {
		target := reflect.New(column.ScanType())
		row[column.Name()], targets = target.Elem(), append(targets, target.Interface())
	}
	var records []schemas.Record
	write := func() error {
		return pipeline.Retry(ctx, "upgrade", leaseTimeout, func() error { return s.Write(ctx, records) })
	}
	for bytes := 0; rows.Next(); bytes += 1000 + len(row.Text("text")) {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if bytes > pipeline.Bulk.Bytes && !format1.ContinuesRecord(row) {
			if err := write(); err != nil {
				return err
			}
			records, bytes = nil, 0
		}
		if records, err = format1.Append(records, table, row); err != nil {
			return schemaError{err}
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return write()
}

// scannedRow is a [format1.Row].
type scannedRow map[string]reflect.Value

func (r scannedRow) Text(column string) string {
	if value := r[column]; value.IsValid() {
		return value.String()
	}
	return ""
}

func (r scannedRow) Number(column string) uint64 {
	switch value := r[column]; {
	case !value.IsValid() || value.IsZero():
		return 0
	case value.Kind() == reflect.Bool:
		return 1
	default:
		return value.Uint()
	}
}
