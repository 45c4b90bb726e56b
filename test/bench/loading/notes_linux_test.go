package loading

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
)

// BenchmarkNotes times the last minor release of each of the three longest histories beside git-cliff.
func BenchmarkNotes(b *testing.B) {
	s := newBench(b)
	for _, dir := range s.longest(s.repositories()) {
		const repo = "example/clone"
		// git-cliff cannot read a bare repository.
		tree, data := filepath.Join(b.TempDir(), "tree"), rig.DataDir(b)
		gitrepo.Git(b, "", "clone", "--quiet", "--shared", "--no-checkout", dir, tree)
		tagAt := func(revision string) string {
			return gitrepo.Git(b, "", "-C", tree, "describe", "--tags", "--abbrev=0", "--always", "--exclude=*.[1-9]", "--exclude=*.[1-9][0-9]", revision)
		}
		to := tagAt("HEAD")
		span := tagAt(to+"^") + ".." + to
		s.wipe()
		s.mergehouse("Read ", "backfill", "--repo", repo, dir)
		rig.MustRun(b, "backfill", "--data", data, "--repo", repo, dir)

		var theirs, ours, embedded []cost
		for range *runs {
			cliff := exec.Command("git-cliff", span)
			cliff.Dir = tree
			theirs = append(theirs, s.run(cliff, "## "))
			ours = append(ours, s.mergehouse("\n- ", "notes", repo, span))
			s.must(engine.AwaitExit(b.Context(), data))
			embedded = append(embedded, s.run(rig.Command(b, "notes", "--data", data, repo, span), "\n- "))
		}
		fmt.Println("notes for", strings.TrimSuffix(filepath.Base(dir), ".git"), span)
		printRow("  on a running server", median(ours), median(theirs))
		printRow("  starting the engine", median(embedded), median(theirs))
	}
}
