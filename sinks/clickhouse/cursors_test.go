package clickhouse_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/git"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
)

// backfill is a load that has read its cursors. Each write first calls beforeWrite, if that is set.
type backfill struct {
	database
	intake      *pipeline.Intake
	tally       pipeline.Tally
	beforeWrite func()
}

func (d database) begin() *backfill {
	d.t.Helper()
	p, err := parser.New(parser.Config{})
	b := &backfill{database: d}
	b.must(err)
	loop := pipeline.Start(d.t.Context(), "test", pipeline.ParseStage(p, &b.tally), b, time.Minute)
	d.t.Cleanup(loop.Close)
	b.intake = pipeline.NewIntake(loop, d.Store, &b.tally, time.Minute)
	b.must(b.intake.LoadCursors(d.t.Context()))
	return b
}

func (d database) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (b *backfill) Write(ctx context.Context, records []schemas.Record) error {
	if step := b.beforeWrite; step != nil {
		b.beforeWrite = nil
		step()
	}
	return b.Store.Write(ctx, records)
}

// read loads a repository, and returns how many events that took and whether it was overtaken.
func (b *backfill) read(repo *gitrepo.Repo) (events int, isOvertaken bool) {
	b.t.Helper()
	source, err := git.New(git.Config{Location: repo.Dir})
	b.must(err)
	failures, err := b.intake.Pass(b.t.Context(), []pipeline.Source{source})
	if b.must(err); len(failures) > 0 {
		b.t.Fatal(failures)
	}
	b.must(b.Fold(b.t.Context()))
	overtaken, err := b.intake.Overtaken(b.t.Context())
	b.must(err)
	count, _ := b.tally.Progress()
	return int(count), len(overtaken) > 0
}

func history(t *testing.T, name string, titles ...string) *gitrepo.Repo {
	repo := gitrepo.New(t, name)
	for _, title := range titles {
		repo.Commit(title)
	}
	return repo
}

func TestCursorsClaimNoMoreThanTheTablesHold(t *testing.T) {
	t.Parallel()
	server := rig.ClickHouse(t)
	cases := map[string]func(db database, name string, repo *gitrepo.Repo){
		"older-clone": func(db database, name string, repo *gitrepo.Repo) {
			older, first, second := history(db.t, name, "One"), db.begin(), db.begin()
			first.beforeWrite = func() {
				time.Sleep(70 * time.Millisecond) // scans that are any closer have no fixed order
				second.read(older)
			}
			if _, isOvertaken := first.read(repo); !isOvertaken {
				db.t.Error("the first load did not notice the second")
			}
		},
		"older-clone-on-a-stale-cursor": func(db database, name string, repo *gitrepo.Repo) {
			two, early := history(db.t, name, "One", "Two"), db.begin()
			db.begin().read(two)
			late := db.begin()
			early.read(history(db.t, name, "One"))
			late.read(repo)
		},
		"forget-during-a-load": func(db database, name string, repo *gitrepo.Repo) {
			db.begin().read(history(db.t, name, "One"))
			load := db.begin()
			load.beforeWrite = func() { db.must(db.Forget(db.t.Context(), name)) }
			if _, isOvertaken := load.read(repo); !isOvertaken {
				db.t.Error("the load did not notice the forget")
			}
			db.expect("SELECT kind FROM stored_records WHERE repo = '" + name + "'")
		},
		"forget-during-a-reparse": func(db database, name string, repo *gitrepo.Repo) {
			db.begin().read(repo)
			feed := db.begin().intake.Feed("stored")
			db.must(db.StoredEvents(db.t.Context(), name, func(event schemas.Event) error { return feed.Emit(db.t.Context(), event) }))
			db.must(db.Forget(db.t.Context(), name))
			db.must(feed.Flush(db.t.Context()))
			db.expect("SELECT kind FROM stored_records WHERE repo = '" + name + "'")
		},
		"future-sweep": func(db database, name string, repo *gitrepo.Repo) {
			db.begin().read(repo)
			db.load(schemas.Event{Kind: schemas.KindSweep, Source: schemas.SourceGit, Repo: name, AsOf: time.Now().AddDate(14, 0, 0)})
			db.expect("SELECT title FROM merges WHERE repo = '" + name + "'")
		},
		"sweep-of-another-source": func(db database, name string, repo *gitrepo.Repo) {
			db.begin().read(repo)
			db.load(schemas.Event{Kind: schemas.KindSweep, Source: "mirror", Repo: name, AsOf: time.Now().AddDate(14, 0, 0)})
			db.expect("SELECT title FROM merges WHERE repo = '"+name+"'", "One", "Three", "Two")
		},
		"clock-a-day-ahead": func(db database, name string, _ *gitrepo.Repo) {
			ahead := commit(name, "a", 1, "Force-pushed away")
			ahead.AsOf = time.Now().AddDate(0, 0, 1)
			db.load(ahead, schemas.Event{Kind: schemas.KindSweep, Source: schemas.SourceGit, Repo: name, AsOf: ahead.AsOf})
		},
		"second-writer-of-the-same-history": func(db database, _ string, repo *gitrepo.Repo) {
			first, second := db.begin(), db.begin()
			first.read(repo)
			loaded, err := db.Cursors(db.t.Context())
			db.must(err)
			second.read(repo)
			// The first one's cursor must stay good, or two followers would never rest.
			loaded = slices.DeleteFunc(loaded, func(cursor pipeline.Cursor) bool { return cursor.Repo != "a/second-writer-of-the-same-history" })
			loaded[0].UpdatedAt = time.Now().Add(time.Minute)
			db.must(db.SaveCursors(db.t.Context(), loaded))
			if events, _ := db.begin().read(repo); events > 0 {
				db.t.Errorf("%d events were read again", events)
			}
		},
	}
	for name, disturb := range cases {
		t.Run(name, func(t *testing.T) {
			db, name := openDatabase(t, server.DSN), "a/"+name
			repo := history(t, name, "One", "Two", "Three")
			disturb(db, name, repo)
			db.begin().read(repo)
			db.expect("SELECT title FROM merges WHERE repo = '"+name+"'", "One", "Three", "Two")
			if events, _ := db.begin().read(repo); events > 0 {
				t.Errorf("a rerun read %d events", events)
			}
		})
	}
}
