package clickhouse

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// viewQueries has the query of each view that is more than columns of one table.
//
//go:embed views/*.sql
var viewQueries embed.FS

// layout says how the tables are spread over servers. The zero value is one server.
type layout struct {
	// cluster names a cluster of the servers' configuration. Each table is then a
	// Distributed table, sharded by repository, over a local table on every server.
	cluster string
	// replicated makes the local tables replicate, through Keeper.
	replicated bool
	// replicatedDatabase does the same. The database then chooses the tables' paths, and refuses others.
	replicatedDatabase bool
}

// local returns the name of the table that holds a server's own rows.
func (l layout) local(table string) string {
	if l.cluster == "" {
		return table
	}
	return table + "_local"
}

// tableSteps returns the steps that make the tables that are missing. The statements
// of one step may run at the same time, and each can be run again, so a migration
// that was interrupted, or that two workers start together, ends well.
func (l layout) tableSteps() [][]string {
	var local, distributed []string
	for _, table := range schemas.Tables {
		if local = append(local, l.createLocal(table)); l.cluster != "" {
			distributed = append(distributed, l.createDistributed(table))
		}
	}
	return [][]string{local, distributed}
}

// viewSteps is tableSteps for the views, each of which reads only stored tables.
func viewSteps() [][]string {
	var creates []string
	for _, view := range schemas.Views {
		if view.Table != nil {
			creates = append(creates, createView(view, selectFrom(view)))
		} else {
			query, _ := viewQueries.ReadFile("views/" + view.Name + ".sql")
			creates = append(creates, createView(view, string(query)))
		}
	}
	return [][]string{creates}
}

func isFinished(table *schemas.Table) bool { return slices.Contains(schemas.FinishedTables, table) }

// removeAtOnce keeps forgotten rows from lingering in replaced parts. What replaces those must then be on disk.
const removeAtOnce = "old_parts_lifetime = 0, min_rows_to_fsync_after_merge = 1"

func commentOf(table *schemas.Table) string { return quote("Internal: " + table.Comment) }

func (l layout) createLocal(table *schemas.Table) string {
	engine := "ReplacingMergeTree(" + table.Version + ")"
	if l.replicatedDatabase {
		engine = "Replicated" + engine
	} else if l.replicated {
		engine = "ReplicatedReplacingMergeTree('/clickhouse/tables/{shard}/{database}/{table}', '{replica}', " + table.Version + ")"
	}
	// An insert must be on disk before its cursor moves. Compact parts keep that to a few files.
	settings := "fsync_after_insert = 1, fsync_part_directory = 1, min_bytes_for_wide_part = 268435456, " + removeAtOnce
	// Merging more parts at a time rewrites each row less often.
	if settings += ", merge_selector_base = 12"; !isFinished(table) {
		settings += ", index_granularity = 512" // a fold reads a few records here and there
	}
	expiry := ""
	if table.Expiry != "" {
		expiry = " TTL " + table.Expiry
	}
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (\n%s\n) ENGINE = %s ORDER BY (%s)%s SETTINGS %s COMMENT %s", l.local(table.Name),
		strings.Join(append(definitions(table.Columns(), true), table.Derived...), ",\n"), engine, table.Key, expiry, settings, commentOf(table))
}

// createDistributed shards by the first column of the key, so that the versions of a row meet on one shard.
func (l layout) createDistributed(table *schemas.Table) string {
	first, _, _ := strings.Cut(table.Key, ",")
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s AS %s ENGINE = Distributed(%s, currentDatabase(), %s, cityHash64(%s)) COMMENT %s",
		table.Name, l.local(table.Name), quote(l.cluster), quote(l.local(table.Name)), first, commentOf(table))
}

func createView(view schemas.View, query string) string {
	return fmt.Sprintf("CREATE OR REPLACE VIEW %s (\n%s\n) AS (%s) COMMENT %s", view.Name, strings.Join(definitions(view.Columns, false), ",\n"), query, quote(view.Comment))
}

func selectFrom(view schemas.View) string {
	var values []string
	for _, column := range view.Columns {
		values = append(values, column.Source+" AS "+column.Name)
	}
	query := "SELECT " + strings.Join(values, ", ") + " FROM " + view.Table.Name + " FINAL"
	if isFinished(view.Table) {
		query += " WHERE NOT is_removed"
	}
	return query
}

func definitions(columns []schemas.Column, withCodecs bool) (lines []string) {
	for _, column := range columns {
		line := fmt.Sprintf("%s %s COMMENT %s", column.Name, column.Type, quote(column.Comment))
		if withCodecs && column.Codec != "" {
			line += " CODEC(" + column.Codec + ")"
		}
		lines = append(lines, line)
	}
	return lines
}

// quote returns text as a ClickHouse string literal.
func quote(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}

func columnNames(columns []schemas.Column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return strings.Join(names, ", ")
}
