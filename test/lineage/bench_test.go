package lineage_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/sample"
)

var span = flag.String("range", "", "the `FROM..TO` to time (default: the last two tags of the default branch)")

// BenchmarkNotes times one range beside git-cliff, which must be on the PATH. Two more
// rows show what any reading of the fold costs: its planning, and one repository's titles.
func BenchmarkNotes(b *testing.B) {
	const repo = "example/clone"
	source := *clone
	if source == "" {
		source = filepath.Join(b.TempDir(), "sample.git")
		if _, err := sample.Repository(source, sample.Options{Changes: 27000}); err != nil {
			b.Fatal(err)
		}
	}
	// git-cliff cannot read a bare repository.
	tree := filepath.Join(b.TempDir(), "tree")
	gitrepo.Git(b, "", "clone", "--quiet", "--shared", "--no-checkout", source, tree)
	tags := *span
	if tags == "" {
		to := gitrepo.Git(b, "", "-C", tree, "describe", "--tags", "--abbrev=0")
		tags = gitrepo.Git(b, "", "-C", tree, "describe", "--tags", "--abbrev=0", to+"^") + ".." + to
	}
	server, data := rig.ClickHouse(b), rig.DataDir(b)
	rig.MustRun(b, "backfill", "--clickhouse", server.DSN, "--repo", repo, source)
	rig.MustRun(b, "backfill", "--data", data, "--repo", repo, source)
	store, err := clickhouse.Open(b.Context(), server.DSN)
	if err != nil {
		b.Fatal(err)
	}
	defer store.Close()
	serverCPU := func() time.Duration {
		var microseconds uint64
		const query = "SELECT sum(value) FROM system.events WHERE event IN ('UserTimeMicroseconds', 'SystemTimeMicroseconds')"
		if err := store.Conn().QueryRow(b.Context(), query).Scan(&microseconds); err != nil {
			b.Fatal(err)
		}
		return time.Duration(microseconds) * time.Microsecond
	}
	run := func(b *testing.B, command *exec.Cmd, want string) time.Duration {
		command.Dir = tree
		if result := rig.Finish(b, command); result.Status != 0 || !strings.Contains(result.Stdout, want) {
			b.Fatalf("%s: %+v", command, result)
		}
		return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}

	for _, row := range []struct {
		name, want string
		command    []string
	}{
		{"git-cliff", "\n- ", []string{"git-cliff", tags}},
		{"server", "\n- ", []string{rig.Binary(b), "notes", "--clickhouse", server.DSN, repo, tags}},
		{"fold-planning", "0", []string{rig.Binary(b), "query", "--clickhouse", server.DSN, "SELECT count() FROM merges WHERE repo = ''"}},
		{"fold-titles", "\n", []string{rig.Binary(b), "query", "--clickhouse", server.DSN, "SELECT max(title) FROM merges WHERE repo = '" + repo + "'"}},
	} {
		b.Run(row.name, func(b *testing.B) {
			cpu := -serverCPU()
			for b.Loop() {
				cpu += run(b, exec.Command(row.command[0], row.command[1:]...), row.want)
			}
			b.ReportMetric(float64((cpu+serverCPU()).Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
	b.Run("embedded", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			if err := engine.AwaitExit(b.Context(), data); err != nil {
				b.Fatal(err)
			}
			b.StartTimer()
			run(b, rig.Command(b, "notes", "--data", data, repo, tags), "\n- ")
		}
	})
}
