package loading

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/sample"
)

// BenchmarkCommands times each command once at sizes that have no peer.
func BenchmarkCommands(b *testing.B) {
	for _, size := range []struct {
		name                  string
		repositories, changes int
	}{{"ten-commits", 1, 4}, {"1000-repositories", 1000, 4}, {"100000-commits", 1, 33_000}, {"million-commits", 1, 330_000}} {
		b.Run(size.name, func(b *testing.B) {
			s := newBench(b)
			var dirs []string
			for i := range size.repositories {
				dir, _ := s.generate(sample.Options{Seed: uint64(i), Name: fmt.Sprint("example/project-", i), Changes: size.changes})
				dirs = append(dirs, dir)
			}
			row := func(name, want string, args ...string) {
				fmt.Printf("%-18s %-14s %v\n", size.name, name, s.mergehouse(want, args...))
			}
			row("backfill", "Read ", append([]string{"backfill", "--branch", "*"}, dirs...)...)
			row("rerun", "Nothing new", append([]string{"backfill"}, dirs...)...)
			row("query", fmt.Sprint(size.repositories*size.changes), "query", "SELECT count() FROM merges")
			row("explain", "A title", "explain")
			row("status", "example/project-0", "status")
			row("verify", "complete", append([]string{"verify"}, dirs...)...)
			row("report", "", "report", "--out", filepath.Join(b.TempDir(), "report.html"))
			row("reparse", "Parsed", "reparse")
		})
	}
}

// BenchmarkOtherInput times sizes from git, a saved log, and a first run with the embedded engine.
func BenchmarkOtherInput(b *testing.B) {
	s := newBench(b)
	dir, _ := s.generate(sample.Options{Changes: 10_000, Files: true})
	fmt.Printf("%-33s %v\n", "10,000 changes", s.mergehouse("Read ", "backfill", dir))
	s.wipe()
	fmt.Printf("%-33s %v\n", "10,000 changes, --files", s.mergehouse("Read ", "backfill", "--files", dir))
	s.wipe()
	log := filepath.Join(b.TempDir(), "log.txt")
	s.must(os.WriteFile(log, []byte(gitrepo.Git(b, "", "-C", dir, "log", "--format=fuller", "--parents")), 0o600))
	fmt.Printf("%-33s %v\n", "10,000 changes, saved log", s.mergehouse("Read ", "backfill", "--repo", "a/b", log))

	tiny, _ := s.generate(sample.Options{Changes: 4})
	data := rig.DataDir(b)
	for _, args := range [][]string{{"backfill", tiny}, {"query", "SELECT count() FROM merges"}} {
		spent := s.measure(func() []*exec.Cmd {
			rig.MustRun(b, append(args, "--data", data)...)
			return nil
		})
		fmt.Printf("%-33s %7.3f s\n", "embedded, ten commits, "+args[0], spent.wall)
		s.must(engine.AwaitExit(b.Context(), data))
	}
}
