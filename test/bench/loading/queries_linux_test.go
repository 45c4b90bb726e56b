package loading

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	ch "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/rig"
)

type question struct{ title, sql string }

// everyday are asked of the whole database.
var everyday = []question{
	{"count()", "SELECT count() FROM merges"},
	{"Weekly totals and people", "SELECT toMonday(merged_at) AS week, count(), uniqExact(person) FROM merges GROUP BY week ORDER BY week"},
	{"Changes by repository", "SELECT repo, count(), max(merged_at) FROM merges GROUP BY repo ORDER BY repo"},
	{"Top authors", "SELECT person, count() AS n FROM merges WHERE NOT is_bot GROUP BY person ORDER BY n DESC, person LIMIT 10"},
	{"LIKE over titles", "SELECT count() FROM merges WHERE title LIKE '%memory leak%'"},
	{"The latest changes", "SELECT repo, pr, title FROM merges ORDER BY merged_at DESC, repo, change_id LIMIT 20"},
	{"References by relation", "SELECT relation, count() FROM merge_refs GROUP BY relation ORDER BY relation"},
	{"Lineage by event", "SELECT event, count() FROM lineage GROUP BY event ORDER BY event"},
}

func (s bench) cookbook() (questions []question) {
	page, err := os.ReadFile("../../../docs/cookbook.md")
	s.must(err)
	for _, recipe := range regexp.MustCompile("(?s)\n### ([^\n]+)\n.*?```sql\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		questions = append(questions, question{recipe[1], recipe[2]})
	}
	return questions
}

// BenchmarkQueries asks the same questions of the tables and of plain MergeTree copies:
// right after a load, and then while `follow` writes to the repository that is asked about.
func BenchmarkQueries(b *testing.B) {
	s := newBench(b)
	s.mergehouse("Read ", append([]string{"backfill"}, s.repositories()...)...)
	// The repository with the most descriptions, and a change of it that was reverted.
	subject := strings.Split(s.server.Query(`SELECT repo, reverted_pr, reverted_first_tag FROM mergehouse.reverts WHERE reverted_first_tag != '' AND reverted_pr > 0
		AND repo = (SELECT repo FROM mergehouse.merges GROUP BY repo ORDER BY countIf(note_state = 'text') DESC LIMIT 1) ORDER BY reverted_pr DESC LIMIT 1`, nil), "\t")
	parameters := ch.Parameters{"repo": subject[0], "pr": subject[1], "tag": subject[2], "issue": subject[1], "since": "2017-01-01", "words": "fix test"}
	s.copyToPlain(subject[0], subject[1])
	ours, plain := s.connect("mergehouse"), s.connect("plain")
	questions := append(s.cookbook(), everyday...)

	compare := func(heading string, sameAnswers bool) {
		fmt.Printf("%-60s %8s %8s\n", heading, "ours, ms", "plain")
		sum := 0.0
		for _, q := range questions {
			var times [2][]float64
			var counts [2]int
			for range 3 * *runs {
				for side, conn := range []driver.Conn{ours, plain} {
					began := time.Now()
					counts[side] = s.countRows(conn, q.sql, parameters)
					times[side] = append(times[side], float64(time.Since(began).Microseconds())/1000)
				}
			}
			if sameAnswers && counts[0] != counts[1] {
				b.Fatalf("%s: %d rows, and %d from the copies", q.title, counts[0], counts[1])
			}
			ours, plain := middle(times[0]), middle(times[1])
			sum += math.Log(ours / plain)
			fmt.Printf("  %-58.58s %8.1f %8.1f %5.2fx\n", q.title, ours, plain, ours/plain)
		}
		fmt.Printf("  geometric mean of %d: %.2fx\n", len(questions), math.Exp(sum/float64(len(questions))))
	}
	compare("Right after the load", true)
	written, stop := s.keepWriting(subject[0])
	compare("While follow writes", false)
	if stop(); s.number("SELECT countIf(has(sources, 'bench')) FROM mergehouse.merges") < float64(*written)/2 {
		b.Fatalf("follow did not keep up with %d events", *written)
	}
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// copyToPlain makes each table again in the database plain, merged and sorted for these questions.
func (s bench) copyToPlain(repo, pr string) {
	s.server.Query("CREATE DATABASE plain", nil)
	for _, view := range schemas.Views {
		key, filter := "repo", ""
		if slices.ContainsFunc(view.Columns, func(column schemas.Column) bool { return column.Name == "pr" }) {
			key = "repo, pr"
		}
		if view.Name == "merge_releases" { // whole, it would pair every change with every later tag
			filter = fmt.Sprintf(" WHERE repo = '%s' AND pr %% 20 = %s %% 20", repo, pr)
		}
		s.server.Query(fmt.Sprintf("CREATE TABLE plain.%s ENGINE = MergeTree ORDER BY (%s) SETTINGS allow_nullable_key = 1 AS SELECT * FROM mergehouse.%[1]s%[3]s", view.Name, key, filter), nil)
		s.server.Query("OPTIMIZE TABLE plain."+view.Name+" FINAL", nil)
	}
}

func (s bench) connect(database string) driver.Conn {
	// A repeated query must not skip what an earlier one found empty.
	options, err := ch.ParseDSN(s.server.DSN + "/" + database + "?use_query_condition_cache=0")
	s.must(err)
	conn, err := ch.Open(options)
	s.must(err)
	s.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (s bench) countRows(conn driver.Conn, sql string, parameters ch.Parameters) (count int) {
	rows, err := conn.Query(ch.Context(s.Context(), ch.WithParameters(parameters)), sql)
	s.must(err)
	for rows.Next() {
		count++
	}
	s.must(rows.Err())
	return count
}

// follower starts `follow` on a file, and returns a function that adds a pull request to it.
func (s bench) follower(repo string) (add func(number int, title string), stop func()) {
	file, err := os.Create(filepath.Join(s.TempDir(), "live.jsonl"))
	s.must(err)
	follow := rig.Command(s, "follow", file.Name(), "--interval", "50ms", "--clickhouse", s.server.DSN)
	s.must(follow.Start())
	return func(number int, title string) {
			now := time.Now().UTC().Format(time.RFC3339Nano)
			fmt.Fprintf(file, `{"v":1,"kind":"pull","source":"bench","repo":%q,"as_of":%q,"pull":{"number":%d,"title":%q,"author":"author-one","merged_at":%[2]q}}`+"\n", repo, now, number, title)
		}, func() {
			s.must(follow.Process.Signal(os.Interrupt))
			s.must(follow.Wait())
		}
}

// keepWriting adds ten pull requests a second: new ones, and edits of old ones all over the repository.
func (s bench) keepWriting(repo string) (written *int, stop func()) {
	highest := int(s.number("SELECT max(pr) FROM mergehouse.merges WHERE mainline AND repo = '" + repo + "'"))
	add, stopFollowing := s.follower(repo)
	written, stopped := new(int), make(chan struct{})
	go func() {
		for ticks := time.Tick(100 * time.Millisecond); ; *written++ {
			select {
			case <-stopped:
				return
			case <-ticks:
				add([]int{highest + *written, 1 + *written*7919%highest}[*written%2], fmt.Sprint("Live ", *written))
			}
		}
	}()
	return written, func() {
		stopped <- struct{}{}
		stopFollowing()
	}
}
