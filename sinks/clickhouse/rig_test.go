package clickhouse_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/test/rig"
)

// database is a migrated store on a real server.
type database struct {
	*clickhouse.Store
	t *testing.T
}

func openDatabase(t *testing.T, dsn string) database {
	t.Helper()
	store, err := clickhouse.Open(t.Context(), dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Close)
	return database{store, t}
}

func newDatabase(t *testing.T) database { return openDatabase(t, rig.ClickHouse(t).DSN) }

// parse sends events through their JSON form and the real parser.
func parse(t *testing.T, events ...schemas.Event) []schemas.Record {
	t.Helper()
	var decoded []schemas.Event
	for _, event := range events {
		event.Format = schemas.EventFormat
		encoded, err := schemas.EncodeEvent(&event)
		if err == nil {
			event, err = schemas.DecodeEvent(encoded)
		}
		if err != nil {
			t.Fatal(err)
		}
		decoded = append(decoded, event)
	}
	p, err := parser.New(parser.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return pipeline.ParseStage(p, new(pipeline.Tally))(decoded)
}

func (d database) write(records []schemas.Record) {
	d.t.Helper()
	err := pipeline.Retry(d.t.Context(), "test", time.Minute, func() error { return errors.Join(d.Write(d.t.Context(), records), d.Fold(d.t.Context())) })
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d database) load(events ...schemas.Event) {
	d.t.Helper()
	d.write(parse(d.t, events...))
}

func (d database) exec(statement string) {
	d.t.Helper()
	if err := d.Conn().Exec(d.t.Context(), statement); err != nil {
		d.t.Fatal(err)
	}
}

// rows returns a query's rows in sorted order, with spaces between the columns.
func (d database) rows(query string) []string {
	d.t.Helper()
	var rows []string
	const render = `SELECT arraySort(groupArray(arrayStringConcat(array(* APPLY (x -> ifNull(toString(x), 'NULL'))), ' '))) FROM (%s)`
	if err := d.Conn().QueryRow(d.t.Context(), fmt.Sprintf(render, query)).Scan(&rows); err != nil {
		d.t.Fatalf("%s: %v", query, err)
	}
	return rows
}

func (d database) expect(query string, want ...string) {
	d.t.Helper()
	if diff := cmp.Diff(append([]string{}, want...), d.rows(query)); diff != "" {
		d.t.Errorf("%s (-want +got):\n%s", query, diff)
	}
}

// contents returns every row of every view, less what tells how they came about.
func (d database) contents() map[string][]string {
	d.t.Helper()
	contents := map[string][]string{}
	for _, view := range schemas.Views {
		if view.Name != "removed_changes" {
			contents[view.Name] = d.rows("SELECT * EXCEPT (refused_at, updated_at) FROM " + view.Name)
		}
	}
	return contents
}

// at is a time, in hours from the start of 2024.
func at(hours float64) time.Time {
	return time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(hours * float64(time.Hour)))
}

// sha repeats a hexadecimal digit or two into a commit id.
func sha(digits string) string { return strings.Repeat(digits, 40/len(digits)) }

// commit is the commit at a position of main, made that many hours in, from a scan at hour 1000.
func commit(repo, id string, position uint32, message string, edits ...func(*schemas.Commit)) schemas.Event {
	author := schemas.Person{Name: "Author One", Email: "one@example.com"}
	c := &schemas.Commit{
		SHA: sha(id), Parents: 1, Message: message, Author: author, Committer: author,
		AuthoredAt: at(float64(position)), CommittedAt: at(float64(position)), Branch: "main", Mainline: true, Position: position,
	}
	if strings.HasPrefix(message, "Merge ") {
		c.Parents, c.Merged = 2, &schemas.MergedBranch{Head: sha("ee"), Commits: 2, FirstCommitAt: at(0.5), Authors: []schemas.Person{{Name: "Author Two", Email: "two@example.com"}}}
	}
	for _, edit := range edits {
		edit(c)
	}
	return schemas.Event{Kind: schemas.KindCommit, Source: schemas.SourceGit, Repo: repo, AsOf: at(1000), Commit: c}
}

func offMainline(c *schemas.Commit) { c.Mainline, c.Position = false, 0 }

// pull is a forge's report, as of an hour.
func pull(repo, source string, hour float64, p schemas.Pull) schemas.Event {
	return schemas.Event{Kind: schemas.KindPull, Source: source, Repo: repo, AsOf: at(hour), Pull: &p}
}

func withID(id uint64, event schemas.Event) schemas.Event {
	event.RepoID = id
	return event
}

func rescanned(hour float64, event schemas.Event) schemas.Event {
	event.AsOf = at(hour)
	return event
}

func retracted(event schemas.Event) schemas.Event {
	event.Retracted = true
	return event
}
