//go:build unix

package faults

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	random "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/test/gitrepo"
	"github.com/mergehouse/mergehouse/test/rig"
	"github.com/mergehouse/mergehouse/test/sample"
)

// TestRaces runs random pairs of commands on one repository. One more backfill must then give a clean load.
func TestRaces(t *testing.T) {
	const repo = "example/raced"
	newer, older := filepath.Join(t.TempDir(), "newer.git"), filepath.Join(t.TempDir(), "older.git")
	_, err := sample.Repository(newer, sample.Options{Seed: *seed, Changes: 1500})
	must(t, err)
	gitrepo.Git(t, "", "clone", "--quiet", "--bare", "--no-tags", "--single-branch", newer, older)
	gitrepo.Git(t, "", "--git-dir", older, "update-ref", "HEAD", "HEAD~200")
	reference, server := rig.ClickHouse(t), rig.ClickHouse(t)
	loadCleanly(t, reference, newer, "--repo", repo)
	clean := read(t, reference)

	commands := [][]string{
		{"backfill", newer, "--repo", repo},
		{"backfill", newer, "--repo", repo, "--full"},
		{"backfill", older, "--repo", repo, "--full"},
		{"follow", newer, "--repo", repo, "--interval", "50ms", "--metrics-listen", "127.0.0.1:0"},
		{"forget", repo},
		{"reparse", repo},
	}
	rounds := 5
	if *all {
		rounds = 40
	}
	dice := random.New(random.NewPCG(*seed, 1))
	for round := range rounds {
		var pair []*process
		var story []string
		for range 2 {
			args, pause := commands[dice.IntN(len(commands))], time.Duration(dice.IntN(150))*time.Millisecond
			pair = append(pair, launch(t, rig.Command(t, append(slices.Clone(args), "--clickhouse", server.DSN)...)))
			story = append(story, fmt.Sprint(args, pause))
			time.Sleep(pause)
		}
		t.Logf("round %d: %q", round, story)
		// Either may fail, as when it finds nothing to forget.
		for _, p := range pair {
			if p.command.Args[1] != "follow" {
				p.wait()
			}
		}
		for _, p := range pair {
			if p.command.Args[1] == "follow" {
				p.awaitLog("following")
				p.stop()
			}
		}
		loadCleanly(t, server, newer, "--repo", repo)
		if report := differences(t, clean, read(t, server)); len(report) > 0 {
			t.Fatalf("the tables differ from a clean load's:\n%s", strings.Join(report, "\n"))
		}
	}
}

func TestForgetLeavesNoFile(t *testing.T) {
	server, secret := rig.ClickHouse(t), rand.Text()
	private, public := gitrepo.New(t, "example/private"), gitrepo.New(t, "example/public")
	for i := range 2 {
		private.Commit(fmt.Sprintf("%s (#%d)\n\nFixes #9\n/cc %[1]s", secret, i+1))
		public.Commit("Mend it")
		loadCleanly(t, server, private.Dir, public.Dir)
	}
	// Any part from before may hold the text, compressed.
	var tainted []string
	for _, table := range strings.Fields(query(t, server, "SELECT table FROM system.columns WHERE database = 'mergehouse' AND name = 'repo' AND table LIKE 'stored%'")) {
		tainted = append(tainted, strings.Fields(query(t, server, fmt.Sprintf(`SELECT path FROM system.parts WHERE table = '%[1]s'
			AND name IN (SELECT _part FROM mergehouse.%[1]s WHERE repo = 'example/private')`, table)))...)
	}
	store, _, found := strings.Cut(tainted[0], "/store/")
	if !found {
		t.Fatalf("no data directory in %q", tainted[0])
	}
	// The server goes on running, so nothing is left to the cleanup at its stop.
	rig.MustRun(t, "forget", "example/private", "--clickhouse", server.DSN)
	for _, part := range tainted {
		if _, err := os.Stat(part); err == nil {
			t.Errorf("%s is still there", part)
		}
	}
	must(t, filepath.WalkDir(store, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), secret) {
			t.Errorf("%s holds the text", path)
		}
		return nil
	}))
	if left := query(t, server, "SELECT repo, count() FROM mergehouse.merges GROUP BY repo"); left != "example/public\t2" {
		t.Errorf("left: %q", left)
	}
}
