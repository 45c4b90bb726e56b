package clickhouse_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/test/rig"
)

func stopsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || pipeline.IsTransient(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want a lasting one with %q", err, want)
	}
}

func TestWorkersMigrateTogether(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	ids := make([]string, 4)
	var workers sync.WaitGroup
	for i := range ids {
		workers.Go(func() {
			store, err := clickhouse.Open(t.Context(), server.DSN)
			if err != nil {
				t.Error(err)
				return
			}
			defer store.Close()
			ids[i] = store.ID()
		})
	}
	workers.Wait()
	db := openDatabase(t, server.DSN)
	if want := db.ID(); want == "" || !cmp.Equal(ids, []string{want, want, want, want}) {
		t.Errorf("ids %q, want all %q", ids, want)
	}
}

func TestWrongDatabasesAreRefused(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	open := func(dsn string) error {
		_, err := clickhouse.Open(t.Context(), dsn)
		return err
	}
	records := parse(t, commit("a/b", "1", 1, "Start"))

	newer := openDatabase(t, server.DSN+"/newer")
	newer.exec("INSERT INTO stored_migrations (version) VALUES (999)")
	stopsWith(t, open(server.DSN+"/newer"), "upgrade mergehouse")

	dropped := openDatabase(t, server.DSN+"/dropped")
	dropped.exec("DROP TABLE stored_records SETTINGS check_table_dependencies = 0")
	stopsWith(t, dropped.Write(t.Context(), records), "DROP DATABASE dropped")
	stopsWith(t, open(server.DSN+"/dropped"), "stored_records is missing")

	wiped := openDatabase(t, server.DSN+"/wiped")
	dropped.exec("DROP DATABASE wiped SYNC")
	if openDatabase(t, server.DSN+"/wiped").ID() == wiped.ID() {
		t.Error("a wiped database kept its id")
	}
	stopsWith(t, wiped.Write(t.Context(), records), "was replaced")

	user, rest, _ := strings.Cut(strings.TrimPrefix(server.DSN, "clickhouse://"), ":")
	for dsn, want := range map[string]string{"clickhouse://" + user + ":hidden" + rest: "check the user and password", "clickhouse://user:hidden%zz@host": "DSN is not like"} {
		err := open(dsn)
		if stopsWith(t, err, want); err != nil && strings.Contains(err.Error(), "hidden") {
			t.Errorf("the password is in %q", err)
		}
	}

	server.Kill()
	if err := open(server.DSN); !pipeline.IsTransient(err) {
		t.Errorf("a server that is down gives %v, want a transient error", err)
	}
}

func TestAcceptedRowsSurviveAKill(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	openDatabase(t, server.DSN).load(commit("a/b", "1", 1, "Start"))
	server.Restart()
	openDatabase(t, server.DSN).expect("SELECT title FROM merges", "Start")
}

func (d database) storedEvents(repo string) (events []schemas.Event) {
	d.t.Helper()
	err := d.StoredEvents(d.t.Context(), repo, func(event schemas.Event) error {
		events = append(events, event)
		return nil
	})
	if err != nil {
		d.t.Fatal(err)
	}
	return events
}

func TestReparseReplacesAnOlderParsersResults(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	clean := openDatabase(t, server.DSN)
	clean.load(allEvents()...)

	// The older parser got the numbers wrong, and saw a second change in each commit.
	db, records := openDatabase(t, server.DSN+"/older"), parse(t, allEvents()...)
	for i := range records {
		record := &records[i]
		if record.Parser--; record.Event.Kind == schemas.KindCommit && !record.Event.Retracted {
			wrong := schemas.Change{Dialect: "wrong", Number: 100 + uint32(i), Title: "Wrong", Refs: []schemas.Ref{{Relation: schemas.Closes, Number: 77}}}
			record.Changes = []schemas.Change{wrong, wrong}
			record.Changes[1].Number += 1000
		}
	}
	db.write(records)
	if cmp.Equal(clean.contents(), db.contents()) {
		t.Fatal("the older parser's results are no different")
	}
	db.load(db.storedEvents("")...)
	if diff := cmp.Diff(clean.contents(), db.contents()); diff != "" {
		t.Errorf("(-clean +reparsed):\n%s", diff)
	}
	if got := len(db.storedEvents("old/x")); got != 5 {
		t.Errorf("a renamed repository has %d stored events, want 5", got)
	}
}

func TestForget(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.load(append(allEvents(), schemas.Refuse("file", "new/x", "events.jsonl:1", []byte("{"), errors.New("cut off")))...)
	cursors := []pipeline.Cursor{{Key: "file:/hours.json.gz", State: "{}", UpdatedAt: at(1)}, {Key: "git:old/x", Repo: "old/x", State: "{}", UpdatedAt: at(1)}, {Key: "git:a/git", Repo: "a/git", State: "{}", UpdatedAt: at(1)}}
	if err := db.SaveCursors(t.Context(), cursors); err != nil {
		t.Fatal(err)
	}
	others := db.rows("SELECT * FROM merges WHERE repo NOT IN ('new/x', 'new/y')")
	for _, repo := range []string{"new/x", "new/y", "it's/\\absent"} {
		if err := db.Forget(t.Context(), repo); err != nil {
			t.Fatal(err)
		}
	}
	db.expect("SELECT * FROM merges", others...)
	for _, table := range schemas.SourceTables {
		if table != schemas.Forgets {
			db.expect("SELECT repo FROM " + table.Name + " WHERE repo LIKE '%/x' OR repo = 'new/y'")
		}
	}
	db.expect("SELECT title FROM stored_merges WHERE (repo LIKE '%/x' OR repo = 'new/y') AND (title != '' OR NOT is_removed)")
	db.expect("SELECT repo FROM removed_changes", "new/x", "new/x", "new/y")
	if left, err := db.Cursors(t.Context()); err != nil || !cmp.Equal(left, cursors[2:]) {
		t.Errorf("cursors %v, %v", left, err)
	}
}
