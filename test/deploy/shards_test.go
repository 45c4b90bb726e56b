package deploy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/sample"
)

func history(name string, changes int) []schemas.Event {
	return slices.Collect(sample.Events(sample.EventOptions{Options: sample.Options{Name: name, Changes: changes, Files: true}, Pulls: true}))
}

// renamedHistory has its commits under one name, and its pull requests under both.
func renamedHistory(oldName, newName string, changes int) []schemas.Event {
	const id = 77
	events := history(oldName, changes)
	for _, event := range events {
		if event.Kind == schemas.KindPull {
			event.Repo, event.RepoID = newName, id
			events = append(events, event)
		}
	}
	return append(events, schemas.Event{Kind: schemas.KindName, Source: schemas.SourceAPI, Repo: oldName, RepoID: id, AsOf: time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC)})
}

func TestTwoShardsAnswerAsOneServer(t *testing.T) {
	t.Parallel()
	single, pair := rig.ClickHouse(t), startShards(t)
	left, right := pair.nameOn(t, 0, "example/left"), pair.nameOn(t, 1, "example/right")
	oldName, newName := pair.nameOn(t, 0, "example/old"), pair.nameOn(t, 1, "example/new")
	events := eventFile(t, slices.Concat(history(left, 400), history(right, 300), renamedHistory(oldName, newName, 200)))

	both := func(t *testing.T, status int, args ...string) {
		t.Helper()
		for _, dsn := range []string{single.DSN, pair.dsn(t, "mergehouse", 0, 1)} {
			if result := rig.Run(t, append(args, "--clickhouse", dsn)...); result.Status != status {
				t.Fatalf("%v: exit status %d\n%s", args, result.Status, result.Stderr)
			}
		}
	}
	compare := func(t *testing.T, shard int, views ...string) map[string][]string {
		t.Helper()
		want := contents(t, single, views)
		if difference := cmp.Diff(want, contents(t, pair[shard], views)); difference != "" {
			t.Fatalf("the views differ (-one server +two shards):\n%.3000s", difference)
		}
		return want
	}
	storedRepos := func(t *testing.T, shard int) string {
		return sql(t, pair[shard].HTTP, "SELECT arrayStringConcat(arraySort(groupUniqArray(repo)), ' ') FROM mergehouse.stored_records_local")
	}

	step(t, "every view, after a load and a repeat", func(t *testing.T) {
		broken := filepath.Join(t.TempDir(), "broken.jsonl")
		must(t, os.WriteFile(broken, []byte(`{"v":1,"kind":"commit","source":"git","repo":"example/broken"}`+"\n"), 0o600))
		both(t, 3, "backfill", events, broken)
		// The shards alone get the repeat, and keep both copies.
		for _, server := range pair {
			sql(t, server.HTTP, "SYSTEM STOP MERGES mergehouse.stored_records_local")
			defer sql(t, server.HTTP, "SYSTEM START MERGES mergehouse.stored_records_local")
		}
		rig.MustRun(t, "backfill", "--full", events, "--clickhouse", pair.dsn(t, "mergehouse", 1, 0))

		var names []string
		for _, view := range schemas.Views {
			if view.Name != "removed_changes" {
				names = append(names, view.Name)
			}
		}
		views := compare(t, 0, names...)
		for name, rows := range views {
			if rows[0] == "\n" {
				t.Errorf("%s is empty, so its comparison shows nothing", name)
			}
		}
		if got := len(views["merges"]); got != 900 {
			t.Errorf("merges has %d rows, want 900", got)
		}
		if first, second := storedRepos(t, 0), storedRepos(t, 1); first != left+" "+oldName || second != newName+" "+right {
			t.Errorf("the shards hold %q and %q", first, second)
		}
	})
	step(t, "a filter by repository follows the rename", func(t *testing.T) {
		query := "SELECT count(), countIf(sources = ['api', 'git']) FROM merges WHERE repo = '" + newName + "'"
		want := sql(t, single.Reader.HTTP, query)
		if got := sql(t, pair[1].Reader.HTTP, query); got != want || !strings.HasPrefix(got, "200\t") || got == "200\t0" {
			t.Fatalf("got %q, and one server gives %q", got, want)
		}
	})
	step(t, "the report and a fold from scratch", func(t *testing.T) {
		both(t, 0, "report", "--out", filepath.Join(t.TempDir(), "report.html"))
		both(t, 0, "verify", "--fold")
	})
	step(t, "one more merge, and then a rename across the shards", func(t *testing.T) {
		later := pair.nameOn(t, 0, "example/later")
		both(t, 0, "backfill", eventFile(t, []schemas.Event{{Kind: schemas.KindPull, Source: schemas.SourceAPI, Repo: right, Pull: &schemas.Pull{Number: 1 << 20, Title: "Revert #20"}}}))
		both(t, 0, "backfill", eventFile(t, []schemas.Event{{Kind: schemas.KindName, Source: schemas.SourceAPI, Repo: later, RepoID: 77, AsOf: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}}))
		if rows := compare(t, 1, "merges", "lineage", "removed_changes"); len(rows["merges"]) != 901 || len(rows["removed_changes"]) != 200 {
			t.Fatalf("%d changes, and %d removed", len(rows["merges"]), len(rows["removed_changes"]))
		}
	})
	step(t, "status", func(t *testing.T) {
		type status struct {
			Repos       []map[string]any
			Cursors     []struct{ Source, Position string }
			DeadLetters int `json:"dead_letters"`
		}
		var want, got status
		must(t, json.Unmarshal([]byte(rig.MustRun(t, "status", "--json", "--clickhouse", single.DSN)), &want))
		must(t, json.Unmarshal([]byte(rig.MustRun(t, "status", "--json", "--clickhouse", pair.dsn(t, "mergehouse", 1, 0))), &got))
		if difference := cmp.Diff(want, got); difference != "" || len(got.Repos) != 3 || len(got.Cursors) != 4 || got.DeadLetters != 1 {
			t.Fatalf("status is %+v\n%s", got, difference)
		}
	})
	step(t, "reparse", func(t *testing.T) {
		config := filepath.Join(t.TempDir(), "mergehouse.yml")
		must(t, os.WriteFile(config, []byte("parser:\n  companies:\n    example.com: Example Corp\n"), 0o600))
		both(t, 0, "reparse", newName, "--config", config)
		if rows := compare(t, 1, "merges")["merges"]; len(rows) != 901 || !strings.Contains(strings.Join(rows, ""), "\tExample Corp\t") {
			t.Fatalf("merges has %d rows, or lacks the new company", len(rows))
		}
	})
	step(t, "forget", func(t *testing.T) {
		both(t, 0, "forget", oldName)
		compare(t, 1, "landings", "releases")
		if first, second := storedRepos(t, 0), storedRepos(t, 1); first != left || second != right {
			t.Fatalf("the shards still hold %q and %q", first, second)
		}
	})
}

// step runs a subtest that those after it depend on.
func step(t *testing.T, name string, run func(*testing.T)) {
	if !t.Run(name, run) {
		t.FailNow()
	}
}
