package loading

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/test/sample"
)

var large = flag.String("large", "", "a repository for BenchmarkLargeRepository (default: a generated one of a million changes)")

// BenchmarkLargeRepository times what must not grow with the size of a repository.
func BenchmarkLargeRepository(b *testing.B) {
	s, dir := newBench(b), *large
	if dir == "" {
		dir, _ = s.generate(sample.Options{Changes: 1_000_000})
	}
	fmt.Printf("%-34s %v\n", "backfill", s.mergehouse("Read ", "backfill", dir))
	subject := strings.Split(s.server.Query("SELECT repo, reverted_pr, reverted_first_tag FROM mergehouse.reverts WHERE reverted_first_tag != '' AND reverted_pr > 0 ORDER BY 2 DESC LIMIT 1", nil), "\t")
	repo, pr, tag := subject[0], subject[1], subject[2]
	fmt.Printf("%-34s %.0f\n", "changes", s.number("SELECT count() FROM mergehouse.merges"))
	for _, table := range []string{"merges", "lineage", "merge_releases"} {
		var times []float64
		for range 3 * *runs {
			began := time.Now()
			if s.server.Query(fmt.Sprintf("SELECT * FROM mergehouse.%s WHERE repo = '%s' AND pr = %s", table, repo, pr), nil) == "" {
				b.Fatalf("%s has no row of #%s", table, pr)
			}
			times = append(times, time.Since(began).Seconds())
		}
		fmt.Printf("%-34s %7.3f s\n", "one pull request in "+table, middle(times))
	}
	previous := s.server.Query(fmt.Sprintf("SELECT parents[1] FROM mergehouse.releases WHERE repo = '%s' AND tag = '%s'", repo, tag), nil)
	// The server refuses a query that would take more than this.
	limited := s.server.DSN + "?max_memory_usage=300000000"
	fmt.Printf("%-34s %v\n", "notes "+previous+".."+tag, s.run(s.command(limited, "notes", repo, previous+".."+tag), "\n- "))

	add, stop := s.follower(repo)
	var delays []float64
	unused := 1 + int(s.number("SELECT max(pr) FROM mergehouse.merges"))
	for i := range 20 {
		began, number := time.Now(), unused+i
		add(number, fmt.Sprint("Revert #", 1+i*40_000))
		for s.number(fmt.Sprintf("SELECT count() FROM mergehouse.merges WHERE repo = '%s' AND pr = %d", repo, number)) == 0 {
			time.Sleep(20 * time.Millisecond)
		}
		delays = append(delays, time.Since(began).Seconds())
		time.Sleep(300 * time.Millisecond)
	}
	fmt.Printf("%-34s %7.3f s, and at most %.3f s\n", "from a new merge to its row", middle(delays), slices.Max(delays))
	const inserts = "SELECT sum(value) FROM system.events WHERE event = 'InsertQuery'"
	time.Sleep(2 * time.Second)
	before := s.number(inserts)
	time.Sleep(5 * time.Second)
	fmt.Printf("%-34s %.0f\n", "inserts in five idle seconds", s.number(inserts)-before)
	stop()
	fmt.Printf("%-34s %v\n", "verify --fold", s.mergehouse("equal", "verify", "--fold"))
}

// BenchmarkManyRepositories loads pull requests that come in no order of repository, as in GH Archive.
func BenchmarkManyRepositories(b *testing.B) {
	s := newBench(b)
	for _, events := range []int{200_000, 2_000_000} {
		path := filepath.Join(b.TempDir(), "events.jsonl")
		file, err := os.Create(path)
		s.must(err)
		out, repos := bufio.NewWriter(file), events/10
		for i := range events {
			repo := i * 7919 % repos
			fmt.Fprintf(out, `{"v":1,"kind":"pull","source":"bench","repo":"owner-%d/project","repo_id":%d,"as_of":"2026-01-01T00:00:00Z","pull":{"number":%d,"title":"Change %d",`+
				`"body":"Fixes #%[3]d0, which has been open for a while.","author":"author-%d","merge_sha":"%040[4]x","merged_at":"2026-01-01T00:00:00Z"}}`+"\n", repo, repo+1, 1+i/repos, i, i%1000)
		}
		s.must(out.Flush())
		s.must(file.Close())
		s.wipe()
		spent := s.mergehouse("Read ", "backfill", path)
		if got := s.number("SELECT count() FROM mergehouse.merges"); got != float64(events) {
			b.Fatalf("%d events gave %.0f rows", events, got)
		}
		fmt.Printf("%9d events of %7d repositories %v\n", events, repos, spent)
	}
}
