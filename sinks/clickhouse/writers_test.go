package clickhouse_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/tangle"
)

var seeds = flag.Uint64("seeds", 3, "how many seeds the test of two writers tries")

// writer is a process that may die at any moment, and is then started again.
type writer struct {
	t      *testing.T
	dsn    string
	random *rand.Rand
	kills  *atomic.Int64
	store  *clickhouse.Store
}

func (w *writer) start() {
	store, err := clickhouse.Open(w.t.Context(), w.dsn)
	if err != nil {
		panic(err)
	}
	// Rounds of a few dozen records, so that large repositories are folded in parts.
	store.Hurry(2*time.Second, (20+w.random.IntN(300))*3500)
	w.store = store
}

// deliver sends a batch until it is acknowledged, as a source does. It folds now and then.
func (w *writer) deliver(batch []schemas.Record) {
	for stored := false; !stored; {
		ctx, cancel := context.WithCancel(w.t.Context())
		if w.random.IntN(8) == 0 {
			time.AfterFunc(time.Duration(w.random.IntN(150))*time.Millisecond, cancel)
		}
		err := w.store.Write(ctx, batch)
		if stored = err == nil; stored && w.random.IntN(4) > 0 {
			err = w.store.Fold(ctx)
		}
		if ctx.Err() != nil {
			w.kills.Add(1)
			w.store.Close()
			w.start()
		} else if err != nil && !pipeline.IsTransient(err) {
			panic(err)
		}
		cancel()
	}
}

func TestTwoWritersWithKillsEqualOneFold(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	var kills atomic.Int64
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 9))
		records := tangle.Records(seed, tangle.Options{Events: 900, Commits: 400, Renames: seed%2 == 1})
		clean := openDatabase(t, fmt.Sprint(server.DSN, "/clean", seed))
		clean.write(records)

		records = append(records, records[:100]...)
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		dsn := fmt.Sprint(server.DSN, "/tangled", seed)
		db := openDatabase(t, dsn)
		var writers sync.WaitGroup
		for half := range slices.Chunk(records, len(records)/2+1) {
			w := &writer{t: t, dsn: dsn, random: rand.New(rand.NewPCG(seed, random.Uint64())), kills: &kills}
			writers.Go(func() {
				w.start()
				for len(half) > 0 {
					// Large batches first, so that the small ones meet a large repository.
					size := min(len(half), 1+w.random.IntN(3+len(half)/3))
					w.deliver(half[:size])
					half = half[size:]
				}
				w.store.Close() // with whatever it has not folded
			})
		}
		for done := finished(&writers); !done(); time.Sleep(20 * time.Millisecond) {
			db.expect("SELECT change_id FROM merges GROUP BY change_id HAVING count() > 1")
			if seed%2 == 0 { // with renames, two repositories may have one commit
				db.expect("SELECT sha FROM landings GROUP BY sha HAVING count() > 1")
			}
		}
		db.Hurry(2*time.Second, 1<<20)
		if err := pipeline.Retry(t.Context(), "settle", time.Minute, func() error { return db.SettleAll(t.Context()) }); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(clean.contents(), db.contents()); diff != "" {
			t.Fatalf("seed %d (-one fold +two writers):\n%.5000s", seed, diff)
		}
		db.expect("SELECT id FROM stored_leases FINAL WHERE is_released = 0")
		db.expect("SELECT change_id FROM removed_changes WHERE change_id IN (SELECT change_id FROM merges)")
	}
	if kills.Load() == 0 {
		t.Error("no writer was killed")
	}
}

func finished(group *sync.WaitGroup) func() bool {
	var done atomic.Bool
	go func() {
		group.Wait()
		done.Store(true)
	}()
	return done.Load
}

func TestAWriterWaitsForOneThatIsFolding(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.exec("INSERT INTO stored_leases (id, writer, repos, is_exclusive, renewed_at) VALUES (1, 1, ['a/busy'], true, now() + 3600)")
	if err := db.Write(t.Context(), parse(t, commit("a/busy", "1", 1, "Waits"), commit("a/free", "2", 1, "Goes on"))); err != nil {
		t.Fatal(err)
	}
	folded := make(chan error)
	go func() { folded <- db.Fold(t.Context()) }()
	for len(db.rows("SELECT title FROM merges")) == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	db.expect("SELECT title FROM merges", "Goes on")
	db.exec("INSERT INTO stored_leases (id, writer, is_released) VALUES (1, 1, 1)")
	if err := <-folded; err != nil {
		t.Fatal(err)
	}
	db.expect("SELECT title FROM merges", "Goes on", "Waits")
}

func TestIncrementalExport(t *testing.T) {
	t.Parallel()
	const repo = "a/export"
	db := newDatabase(t)
	one, two, three := commit(repo, "1", 1, "One (#1)"), commit(repo, "2", 2, "Two (#2)"), commit(repo, "3", 3, "Three (#3)")
	db.load(one, two, three)
	ids := db.rows("SELECT pr, change_id FROM merges")
	since := " > '" + db.rows("SELECT max(updated_at) FROM merges")[0] + "'"
	rowsWritten := "SELECT sum(rows) FROM system.parts WHERE active AND table = 'stored_merges'"
	db.exec("SYSTEM STOP MERGES stored_merges")

	db.load(rescanned(1001, one), rescanned(1001, two))
	db.expect(rowsWritten, "3")
	// A backport changes the lineage of #1, and nothing in its own row.
	db.load(pull(repo, api, 1, schemas.Pull{Number: 2, Title: "Edited", MergeSHA: sha("2")}), commit(repo, "4", 4, "Backport #1 (#4)", landedOn("release-1")), retracted(rescanned(1001, three)))
	db.expect("SELECT pr FROM merges WHERE updated_at"+since, "2", "4")
	db.expect("SELECT event FROM lineage WHERE pr = 1", "backported", "landed")
	db.expect("SELECT 3, change_id FROM removed_changes WHERE removed_at"+since, ids[2])

	db.load(rescanned(1002, three))
	db.expect("SELECT * FROM removed_changes")
	db.expect("SELECT pr, change_id FROM merges WHERE pr <= 3", ids...)
	db.expect("SELECT pr FROM merges WHERE updated_at"+since, "2", "3", "4")
}

func TestDifferencesFindADamagedTable(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.load(allEvents()...)
	differences := func() (found []string) {
		repos, err := db.AllNames(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		rows, err := db.Differences(t.Context(), repos)
		if err != nil {
			t.Fatal(err)
		}
		for i, repo := range repos {
			for _, row := range rows[i] {
				found = append(found, fmt.Sprint(repo, " ", row.PR, row.IsRemoved))
			}
		}
		return found
	}
	if found := differences(); found != nil {
		t.Errorf("a clean load differs in %q", found)
	}
	db.exec("DELETE FROM stored_merges WHERE repo = 'a/git' AND pr = 7")
	db.exec("DELETE FROM stored_records WHERE repo = 'a/lines'")
	if diff := cmp.Diff([]string{"a/git 7 false", "a/lines 1 true"}, differences()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
