package clickhouse_test

import (
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

// A replicated table drops a block that it has seen, even if its rows were deleted since. The window does
// that on one server. Without a token this fails on 25.8; 26.7 leaves an unsorted INSERT SELECT alone.
func TestAReloadIsStoredWhereInsertsAreDeduplicated(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	for _, table := range schemas.Tables {
		db.exec("ALTER TABLE " + table.Name + " MODIFY SETTING non_replicated_deduplication_window = 1000")
	}
	if err := db.ReadConsistently(t.Context()); err != nil {
		t.Fatal(err)
	}
	db.expect("SELECT getSetting('select_sequential_consistency')", "1")
	// The other repository keeps each part from becoming empty, which would take it out of the window.
	records := parse(t, commit("c/d", "4", 1, "Stay (#4)"), commit("a/b", "1", 1, "Start"), commit("a/b", "2", 2, "Mend it (#2)\n\nFixes #1"), withID(7, pull("a/b", "api", 3, schemas.Pull{Number: 3})))
	db.write(records)
	want := db.contents()
	if err := db.Forget(t.Context(), "a/b"); err != nil {
		t.Fatal(err)
	}
	db.expect("SELECT pr FROM merges", "4")
	db.write(records)
	db.expect("SELECT pr FROM merges", "2", "3", "4", "NULL")
	if diff := cmp.Diff(want, db.contents()); diff != "" {
		t.Errorf("(-loaded +reloaded):\n%s", diff)
	}
}

// The embedded engine cannot replicate, so the server only parses these.
func TestTablesOfAReplicatedDatabaseNameNoPath(t *testing.T) {
	t.Parallel()
	db, engine := newDatabase(t), regexp.MustCompile(`ENGINE = ReplicatedReplacingMergeTree\(\w+\)`)
	for _, statement := range clickhouse.ReplicatedStatements() {
		var parsed string
		if err := db.Conn().QueryRow(t.Context(), "SELECT formatQuery(?)", statement).Scan(&parsed); err != nil || !engine.MatchString(parsed) {
			t.Errorf("%v: %s", err, parsed)
		}
	}
}
