package loading

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/pipeline/parser"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/bench/peer"
	"github.com/mergehouse/mergehouse/test/gitrepo"
)

// oneLineEach turns `git log -z` into lines, as `tr` would.
type oneLineEach struct{ io.Reader }

func (r oneLineEach) Read(buffer []byte) (int, error) {
	n, err := io.ReadFull(r.Reader, buffer) // git writes each commit by itself
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	for _, swap := range [][2]byte{{'\n', '\x1e'}, {0, '\n'}} {
		for rest := buffer[:n]; bytes.IndexByte(rest, swap[0]) >= 0; {
			rest = rest[bytes.IndexByte(rest, swap[0]):]
			rest[0] = swap[1]
		}
	}
	return n, err
}

// loadAsPeer pipes `git log` into the peer's SQL, one repository after another.
func (s bench) loadAsPeer(dirs []string) (gits []*exec.Cmd) {
	s.server.Query("CREATE DATABASE peer", nil)
	s.server.Query(peer.Table, nil)
	for i, dir := range dirs {
		git := exec.Command("git", "-C", dir, "log", "-z", "--format=%H%x1f%ct%x1f%an%x1f%B")
		log, err := git.StdoutPipe()
		s.must(err)
		s.must(git.Start())
		s.server.Query(fmt.Sprintf(`INSERT INTO peer.changes (repo, sha, merged_at, message, pr, title, author, batch, release_note, closes, refs, sigs, kinds, areas, mentions, reverts, trailers)
WITH splitByChar('\x1f', line) AS field, field[3] AS author_name
SELECT '%d', field[1], toUInt32OrZero(field[2]), replaceAll(field[4], '\x1e', '\n') AS message, %s
FROM input('line String') WHERE pr > 0 FORMAT LineAsString`, i, peer.Fields), oneLineEach{log})
		s.must(git.Wait())
		gits = append(gits, git)
	}
	return gits
}

// compare loads into an empty server both ways, leaves both loaded, and returns our cost.
func (s bench) compare(work string, dirs ...string) cost {
	var ours, theirs []cost
	for range *runs {
		s.wipe()
		theirs = append(theirs, s.measure(func() []*exec.Cmd { return s.loadAsPeer(dirs) }))
		ours = append(ours, s.mergehouse("Read ", append([]string{"backfill"}, dirs...)...))
	}
	s.mergehouse("complete", append([]string{"verify"}, dirs...)...)
	if s.number("SELECT avg(sha IN (SELECT sha FROM mergehouse.landings)) FROM peer.changes") < 0.9 {
		s.Fatal("the peer's rows do not match ours")
	}
	printRow(work, median(ours), median(theirs))
	return median(ours)
}

// readAsPerceval turns each log into Perceval's JSON, and stores nothing. Perceval
// would ask git for file statistics, which a clone without files cannot give.
func (s bench) readAsPerceval(dirs []string) (commands []*exec.Cmd) {
	for _, dir := range dirs {
		log := filepath.Join(s.TempDir(), "log")
		git := exec.Command("git", "-C", dir, "log", "--pretty=fuller", "--decorate=full", "--parents", "--reverse", "--topo-order", "--output="+log)
		s.must(git.Run())
		perceval := exec.Command("perceval", "git", "--json-line", "--git-log", log, "--output", log+".json", dir)
		s.must(perceval.Run())
		if exec.Command("grep", "-qF", gitrepo.Git(s, "", "-C", dir, "rev-parse", "HEAD"), log+".json").Run() != nil {
			s.Fatal("Perceval did not get to the end of ", dir)
		}
		commands = append(commands, git, perceval)
	}
	return commands
}

func BenchmarkBackfill(b *testing.B) {
	s := newBench(b)
	dirs := s.repositories()
	all := s.compare(fmt.Sprintf("backfill, %d repositories", len(dirs)), dirs...)
	printRow("  (peer: Perceval, one run)", all, s.measure(func() []*exec.Cmd { return s.readAsPerceval(dirs) }))
	s.printDisk()
	s.printParser()

	dirs = s.longest(dirs)
	for _, dir := range dirs[1:] {
		s.compare("backfill, "+filepath.Base(dir), dir)
	}
	clone := filepath.Join(b.TempDir(), filepath.Base(dirs[0]))
	gitrepo.Git(b, "", "clone", "--quiet", "--bare", "--shared", dirs[0], clone)
	first := s.compare("backfill, "+filepath.Base(clone), clone)
	var idle, busy []cost
	for i := range *runs {
		idle = append(idle, s.mergehouse("Nothing new", "backfill", clone))
		git := func(args ...string) string {
			return gitrepo.Git(b, "", append([]string{"-C", clone, "-c", "user.name=Author", "-c", "user.email=author@example.com"}, args...)...)
		}
		work := git("commit-tree", "-p", "HEAD", "-m", "Work", "HEAD^{tree}")
		git("update-ref", "HEAD", git("commit-tree", "-p", "HEAD", "-p", work, "-m", fmt.Sprintf("Merge pull request #%d from author/topic", 9_000_000+i), "HEAD^{tree}"))
		busy = append(busy, s.mergehouse("Read 1 change", "backfill", clone))
	}
	printRow("rerun, nothing new (peer: first)", median(idle), first)
	printRow("rerun, one merge (peer: first)", median(busy), first)
}

func (s bench) printDisk() {
	for _, table := range schemas.Tables {
		s.server.Query("OPTIMIZE TABLE mergehouse."+table.Name+" FINAL", nil)
	}
	s.server.Query("OPTIMIZE TABLE peer.changes FINAL", nil)
	const size = "SELECT sum(bytes_on_disk) / (SELECT count() FROM %s.%s) FROM system.parts WHERE active AND database = '%[1]s'"
	ours, theirs := s.number(fmt.Sprintf(size, "mergehouse", "merges")), s.number(fmt.Sprintf(size, "peer", "changes"))
	fmt.Printf("%-34s ours %.0f bytes   peer %.0f bytes   %5.2fx\n", "disk for each change", ours, theirs, theirs/ours)
}

// printParser gives both sides the loaded submit-queue messages, in memory, and one core.
func (s bench) printParser() {
	s.server.Query("CREATE TABLE peer.messages ENGINE = Memory AS SELECT message, '' AS author_name FROM peer.changes WHERE position(message, 'Automatic merge from submit-queue') > 0", nil)
	var events []schemas.Event
	for message := range strings.SplitSeq(s.server.Query("SELECT concat(message, '\\0') FROM peer.messages FORMAT RawBLOB", nil), "\x00") {
		if message != "" {
			events = append(events, schemas.Event{Kind: schemas.KindCommit, Repo: "example/app", Commit: &schemas.Commit{Parents: 2, Mainline: true, Message: message}})
		}
	}
	if len(events) == 0 {
		return
	}
	p, err := parser.New(parser.Config{})
	s.must(err)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // the collector shares the core
	var ours, theirs []cost
	for range 3 * *runs {
		began := time.Now()
		s.server.Query("SELECT "+peer.Fields+" FROM peer.messages SETTINGS max_threads = 1 FORMAT Null", nil)
		theirs, began = append(theirs, cost{wall: time.Since(began).Seconds()}), time.Now()
		for i := range events {
			if len(p.Parse(&events[i])) == 0 {
				s.Fatal("a message gave no change")
			}
		}
		ours = append(ours, cost{wall: time.Since(began).Seconds()})
	}
	count := float64(len(events))
	fmt.Printf("%-34s ours %.0f a second   peer %.0f a second   %5.2fx\n", "parser, submit-queue, one core", count/median(ours).wall, count/median(theirs).wall, median(theirs).wall/median(ours).wall)
}
