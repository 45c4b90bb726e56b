package deploy

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/test/rig"
)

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
		_, err := trySQL(pair[0].HTTP, "SELECT throwIf(count() = 0) FROM mergehouse.stored_records")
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

// Making a lost shard's tables again would leave them empty, behind cursors and
// offsets that say otherwise.
func TestLostShardIsRefused(t *testing.T) {
	t.Parallel()
	pair := startShards(t)
	events := eventFile(t, slices.Concat(history(pair.nameOn(t, 0, "example/left"), 5), history(pair.nameOn(t, 1, "example/right"), 5)))
	for lost := range pair {
		database := fmt.Sprint("lost", lost)
		rig.MustRun(t, "backfill", events, "--clickhouse", pair.dsn(t, database, 0, 1))
		sql(t, pair[lost].HTTP, "DROP DATABASE "+database)
		sql(t, pair[lost].HTTP, "CREATE DATABASE "+database) // as a new container does
		for _, dsn := range []string{pair.dsn(t, database, 0, 1), pair.dsn(t, database, 1, 0)} {
			result := rig.Run(t, "backfill", events, "--clickhouse", dsn)
			if server := parseURL(t, pair[lost].DSN).Host; result.Status != 1 || !regexp.MustCompile(`(missing on|no table .* on server:) `+server).MatchString(result.Stderr) {
				t.Errorf("with %s wiped, backfill ended with status %d\n%s", server, result.Status, result.Stderr)
			}
		}
	}
}

// Sinks share their offsets by the database's id.
func TestWorkersThatStartTogetherAgree(t *testing.T) {
	t.Parallel()
	pair := startShards(t)
	var ids [4]string
	var workers errgroup.Group
	for i := range ids {
		dsn := pair.dsn(t, "mergehouse", i%2, 1-i%2)
		workers.Go(func() error {
			return pipeline.Retry(t.Context(), "connect", time.Minute, func() error {
				store, err := clickhouse.Open(t.Context(), dsn)
				if err == nil {
					ids[i] = store.ID()
					store.Close()
				}
				return err
			})
		})
	}
	must(t, workers.Wait())
	if len(slices.Compact(ids[:])) != 1 {
		t.Errorf("the workers have the ids %q", ids)
	}
}

func TestClusterMustBeNamedWhole(t *testing.T) {
	t.Parallel()
	pair := startShards(t)
	for dsn, advice := range map[string]string{
		pair.dsn(t, "mergehouse", 0):              "list them all",
		pair.dsn(t, "mergehouse", 0, 0):           "list them all",
		pair.dsn(t, "mergehouse", 0, 1) + "-typo": "system.clusters",
	} {
		if result := rig.Run(t, "backfill", "-", "--clickhouse", dsn); result.Status != 1 || !strings.Contains(result.Stderr, advice) {
			t.Errorf("status %d, want 1 and %q\n%s", result.Status, advice, result.Stderr)
		}
	}
}

// The cluster's tables have the names that one server's have, and would replace them.
func TestClusterLeavesOneServersDatabaseAlone(t *testing.T) {
	t.Parallel()
	pair := startShards(t)
	rig.MustRun(t, "backfill", eventFile(t, history("example/project", 5)), "--clickhouse", pair[0].DSN)
	sql(t, pair[1].HTTP, "CREATE DATABASE mergehouse")
	for _, dsn := range []string{pair.dsn(t, "mergehouse", 0, 1), pair.dsn(t, "mergehouse", 1, 0)} {
		if result := rig.Run(t, "backfill", "-", "--clickhouse", dsn); result.Status != 1 || !strings.Contains(result.Stderr, "made without a cluster") {
			t.Errorf("status %d\n%s", result.Status, result.Stderr)
		}
	}
	if got := sql(t, pair[0].HTTP, "SELECT count() FROM mergehouse.landings"); got != "5" {
		t.Errorf("%s of 5 landings are left", got)
	}
}
