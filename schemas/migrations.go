package schemas

import (
	"fmt"
	"slices"
	"strings"
)

// Version is the schema's version. Raise it with any change to a table or view.
const Version = 1

// Layout says how the tables are spread over servers. The zero value is one server.
type Layout struct {
	// Cluster names a cluster of the servers' configuration. Each table is then a
	// Distributed table, sharded by repository, over a local table on every server.
	Cluster string
	// Replicated makes the local tables replicate, through Keeper.
	Replicated bool
}

// Local returns the name of the table that holds a server's own rows.
func (l Layout) Local(table Table) string {
	if l.Cluster == "" {
		return table.Name
	}
	return table.Name + "_local"
}

// Migration returns the steps that bring a database from a stored version, 0 if
// it is new, to [Version]. The statements of one step may run at the same time.
// Each can be run again, so a migration that was interrupted, or that two workers
// start together, ends well. It adds what the declarations have gained; a change
// that rewrites stored rows needs a step of its own here.
func Migration(from uint32, layout Layout) [][]string {
	var creates, additions, views []string
	for _, table := range Tables {
		creates = append(creates, layout.createLocal(table))
		if from > 0 {
			additions = append(additions, fmt.Sprintf("ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s",
				layout.Local(table), strings.Join(table.columnDefinitions(), ", ADD COLUMN IF NOT EXISTS ")))
		}
	}
	steps := [][]string{creates, additions}
	if from > 0 { // finished rows are only derived, so their tables are made anew with whatever columns they now have
		steps = append(steps, []string{"DROP VIEW IF EXISTS " + SnapshotRefresher}, []string{"DROP TABLE IF EXISTS " + SnapshotTable, "DROP TABLE IF EXISTS " + NotesTable})
	}
	if layout.Cluster != "" {
		var distributed []string
		for _, table := range Tables {
			distributed = append(distributed, layout.createDistributed(table))
		}
		steps = append(steps, distributed)
	}
	for _, view := range slices.Concat([]View{foldedChanges, linkableChanges}, Views) {
		views = append(views, fmt.Sprintf("CREATE OR REPLACE VIEW %s (\n%s\n) AS (%s) COMMENT %s", view.Name, view.columnDefinitions(), view.Select(), quote(view.Comment)))
	}
	for _, statement := range slices.Concat(foldStatements(), views, snapshotStatements(), []string{createNotesTable}) {
		steps = append(steps, []string{statement})
	}
	return steps
}

func (l Layout) createLocal(table Table) string {
	engine := "ReplacingMergeTree(" + table.Version + ")"
	if l.Replicated {
		engine = "ReplicatedReplacingMergeTree('/clickhouse/tables/{shard}/{database}/{table}', '{replica}', " + table.Version + ")"
	}
	// An insert must be on disk before its cursor moves. Compact parts keep that
	// to a few files, and forgotten rows should not linger in replaced parts.
	// Merging more parts at a time rewrites each row less often.
	const settings = "fsync_after_insert = 1, fsync_part_directory = 1, min_bytes_for_wide_part = 268435456, old_parts_lifetime = 10, merge_selector_base = 12"
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (\n%s\n) ENGINE = %s ORDER BY (%s) SETTINGS %s COMMENT %s",
		l.Local(table), strings.Join(table.columnDefinitions(), ",\n"), engine, table.Key, settings, quote(table.Comment))
}

// createDistributed shards by the first column of the key, so that the versions
// of a row meet on one shard. The fold runs over all shards together, which keeps
// a repository whole when a rename has spread it over two.
func (l Layout) createDistributed(table Table) string {
	first, _, _ := strings.Cut(table.Key, ",")
	return fmt.Sprintf("CREATE OR REPLACE TABLE %s AS %s ENGINE = Distributed(%s, currentDatabase(), %s, cityHash64(%s))",
		table.Name, l.Local(table), quote(l.Cluster), quote(l.Local(table)), first)
}
