package deploy

import (
	"bufio"
	"encoding/json"
	"fmt"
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

	// both runs a command on each, and requires the same views from every server.
	both := func(t *testing.T, status int, args ...string) map[string][]string {
		t.Helper()
		for _, dsn := range []string{single.DSN, pair.dsn(t, "mergehouse", 0, 1)} {
			if result := rig.Run(t, append(args, "--clickhouse", dsn)...); result.Status != status {
				t.Fatalf("%v: exit status %d\n%s", args, result.Status, result.Stderr)
			}
		}
		want := contents(t, single, "mergehouse")
		for _, server := range pair {
			requireSame(t, want, contents(t, server, "mergehouse"))
		}
		return want
	}
	requireRepos := func(t *testing.T, want string) {
		t.Helper()
		if got := sql(t, pair[0].HTTP, "SELECT repo, count() FROM mergehouse.merges GROUP BY repo ORDER BY 2 DESC"); got != want {
			t.Fatalf("merges has\n%s\nwant\n%s", got, want)
		}
	}
	storedRepos := func(t *testing.T, shard int) string {
		return sql(t, pair[shard].HTTP, "SELECT arrayStringConcat(arraySort(groupUniqArray(repo)), ' ') FROM mergehouse.stored_observations_local")
	}
	all := fmt.Sprintf("%s\t400\n%s\t300\n%s\t200", left, right, newName)

	step(t, "load", func(t *testing.T) {
		broken := filepath.Join(t.TempDir(), "broken.jsonl")
		must(t, os.WriteFile(broken, []byte(`{"v":1,"kind":"commit","source":"git","repo":"example/broken"}`+"\n"), 0o600))
		for view, rows := range both(t, 3, "backfill", events, broken) {
			if rows[0] == "\n" {
				t.Errorf("%s is empty, so its comparison shows nothing", view)
			}
		}
		requireRepos(t, all)
		if first, second := storedRepos(t, 0), storedRepos(t, 1); first != left+" "+oldName || second != newName+" "+right {
			t.Fatalf("the shards hold %q and %q", first, second)
		}
	})
	step(t, "load again", func(t *testing.T) {
		both(t, 0, "backfill", "--full", events)
		requireRepos(t, all)
	})
	step(t, "a filter by repository follows the rename", func(t *testing.T) {
		query := "SELECT count(), countIf(sources = ['api', 'git']) FROM merges WHERE repo = '" + newName + "'"
		want := sql(t, single.Reader.HTTP, query)
		if got := sql(t, pair[1].Reader.HTTP, query); got != want || !strings.HasPrefix(got, "200\t") || got == "200\t0" {
			t.Fatalf("got %q, and one server gives %q", got, want)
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
		if difference := cmp.Diff(want, got); difference != "" || len(got.Repos) != 3 || len(got.Cursors) != 2 || got.DeadLetters != 1 {
			t.Fatalf("status is %+v\n%s", got, difference)
		}
	})
	step(t, "reparse", func(t *testing.T) {
		config := filepath.Join(t.TempDir(), "mergehouse.yml")
		must(t, os.WriteFile(config, []byte("parser:\n  companies:\n    example.com: Example\n"), 0o600))
		both(t, 0, "reparse", newName, "--config", config)
		requireRepos(t, all)
		if got := sql(t, pair[1].HTTP, "SELECT DISTINCT repo FROM mergehouse.merges WHERE company = 'Example'"); got != newName {
			t.Fatalf("the new company is in %q", got)
		}
	})
	step(t, "forget", func(t *testing.T) {
		both(t, 0, "forget", oldName)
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

func TestShardDown(t *testing.T) {
	t.Parallel()
	pair := startShards(t)
	left, right := pair.nameOn(t, 0, "example/left"), pair.nameOn(t, 1, "example/right")
	dsn := pair.dsn(t, "mergehouse", 0, 1)
	lines, err := os.ReadFile(eventFile(t, slices.Concat(history(left, 60), history(right, 60))))
	must(t, err)

	load := rig.Command(t, "backfill", "-", "--clickhouse", dsn)
	input, err := load.StdinPipe()
	must(t, err)
	log, err := load.StderrPipe()
	must(t, err)
	must(t, load.Start())
	first, rest, _ := strings.Cut(string(lines), "\n")
	fmt.Fprintln(input, first)
	eventually(t, func() error {
		_, err := trySQL(pair[0].HTTP, "SELECT throwIf(count() = 0) FROM mergehouse.merges")
		return err
	})

	pair[1].Kill()
	go func() {
		fmt.Fprint(input, rest)
		input.Close()
	}()
	var said string
	messages := bufio.NewScanner(log)
	for !strings.Contains(said, "retrying") {
		if !messages.Scan() {
			t.Fatalf("the load ended with a shard down, and said:\n%s", said)
		}
		said += messages.Text() + "\n"
	}
	if rows, err := trySQL(pair[0].HTTP, "SELECT count() FROM mergehouse.merges"); err == nil {
		t.Errorf("with a shard down, a query answered %s", rows)
	}
	if result := rig.Run(t, "forget", left, "--clickhouse", dsn); result.Status != 1 {
		t.Errorf("with a shard down, forget ended with status %d", result.Status)
	}

	pair[1].Restart()
	for messages.Scan() {
		said += messages.Text() + "\n"
	}
	if err := load.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	if got, want := sql(t, pair[1].HTTP, "SELECT repo, count() FROM mergehouse.merges GROUP BY repo ORDER BY repo"), left+"\t60\n"+right+"\t60"; got != want {
		t.Fatalf("merges has\n%s\nwant\n%s", got, want)
	}
}
