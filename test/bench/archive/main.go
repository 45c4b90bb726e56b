// Command bench times loading GH Archive hours with mergehouse, against
// ClickHouse reading the same files itself and against decompression alone.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/test/fakegithub"
	"github.com/mergehouse/mergehouse/test/rig"
)

var (
	folder = flag.String("dir", "", "folder of .json.gz hours from 2015 to September 2025 (default: generated hours)")
	hours  = flag.Int("hours", 24, "how many hours to generate")
	runs   = flag.Int("runs", 5, "runs of each contender; the fastest counts")
)

// insert stores what ClickHouse can get with JSON functions. It parses no
// description and fuses nothing, so it does less than mergehouse.
const insert = `INSERT INTO baseline
WITH JSONExtract(line, 'Tuple(type String, repo Tuple(name String), payload Tuple(pull_request Tuple(
	number UInt32, title String, body String, merged Bool, user Tuple(login String), merged_by Tuple(login String), merge_commit_sha String,
	created_at String, merged_at String, commits UInt32, additions UInt32, deletions UInt32, changed_files UInt32)))') AS event
SELECT event.repo.name, event.payload.pull_request
FROM (SELECT line FROM file('%s/*.json.gz', LineAsString) %s)
WHERE event.type = 'PullRequestEvent' AND event.payload.pull_request.merged`

const baseline = `CREATE OR REPLACE TABLE baseline (repo String, pull Tuple(
	number UInt32, title String, body String, merged Bool, user Tuple(login String), merged_by Tuple(login String), merge_commit_sha String,
	created_at String, merged_at String, commits UInt32, additions UInt32, deletions UInt32, changed_files UInt32)) ENGINE = MergeTree ORDER BY repo`

// bench is the rig's TB.
type bench struct {
	cleanups []func()
	server   *rig.ClickHouseServer
}

func (b *bench) Helper()                {}
func (b *bench) Cleanup(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

func (b *bench) Fatalf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	b.exit(1)
}

func (b *bench) exit(status int) {
	for len(b.cleanups) > 0 {
		last := b.cleanups[len(b.cleanups)-1]
		b.cleanups = b.cleanups[:len(b.cleanups)-1]
		last()
	}
	os.Exit(status)
}

func (b *bench) must(err error) {
	if err != nil {
		b.Fatalf("%v", err)
	}
}

// contender does the work once, and returns the CPU time of its own process.
type contender struct {
	name string
	run  func() time.Duration
	// rows counts what it stored, if anything.
	rows string
}

func main() {
	flag.Parse()
	if os.Getenv("BENCH_DECOMPRESS") != "" {
		decompress(flag.Args())
		return
	}
	b := &bench{}
	dir := b.hours()
	files, _ := filepath.Glob(filepath.Join(dir, "*.json.gz"))
	if len(files) == 0 {
		b.Fatalf("%s has no .json.gz files", dir)
	}
	b.server = rig.ClickHouse(b)
	rig.Binary(b)
	sql := func(query string) func() time.Duration {
		return func() time.Duration { b.query(query); return 0 }
	}
	const baselineRows, mergeRows = "SELECT uniqExact(lower(repo), pull.number) FROM baseline", "SELECT count() FROM mergehouse.merges"
	b.compare([]contender{
		{"mergehouse backfill", func() time.Duration {
			command := rig.Command(b, append([]string{"backfill", "--clickhouse", b.server.DSN}, files...)...)
			if result := rig.Finish(b, command); result.Status != 0 {
				b.Fatalf("%s", result.Stderr)
			}
			return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		}, mergeRows},
		{"decompression alone, in Go", func() time.Duration {
			command := exec.Command(os.Args[0], files...)
			command.Env, command.Stderr = append(os.Environ(), "BENCH_DECOMPRESS=1"), os.Stderr
			b.must(command.Run())
			return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		}, ""},
		{"ClickHouse, JSON functions", sql(fmt.Sprintf(insert, dir, "")), baselineRows},
		// Its default blocks of 65,000 lines are slow on large hours.
		{"ClickHouse, JSON functions, small blocks", sql(fmt.Sprintf(insert, dir, "") + " SETTINGS max_block_size = 1024"), baselineRows},
		{"ClickHouse, text filter first", sql(fmt.Sprintf(insert, dir, `WHERE position(line, '"merged":true') > 0`)), baselineRows},
		{"ClickHouse, only counting lines", sql(fmt.Sprintf("SELECT count() FROM file('%s/*.json.gz', LineAsString) SETTINGS use_cache_for_count_from_files = 0", dir)), ""},
	})
	b.exit(0)
}

// compare lets the contenders take turns, so that a busy machine slows them alike.
func (b *bench) compare(contenders []contender) {
	type timings = map[string][]time.Duration
	wall, cpu, serverCPU, rows := timings{}, timings{}, timings{}, map[string]string{}
	for range *runs {
		for _, c := range contenders {
			b.query("DROP DATABASE IF EXISTS mergehouse SYNC")
			b.query(baseline)
			rig.MustRun(b, "backfill", "-", "--clickhouse", b.server.DSN) // makes the empty tables
			before, began := b.serverCPU(), time.Now()
			own := c.run()
			wall[c.name] = append(wall[c.name], time.Since(began))
			server := b.serverCPU() - before
			cpu[c.name], serverCPU[c.name] = append(cpu[c.name], own+server), append(serverCPU[c.name], server)
			if c.rows != "" {
				rows[c.name] = b.query(c.rows)
			}
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%d cores\tmerges\twall s\tCPU s\tof it in the server\tmergehouse's speed by wall\tby CPU\n", runtime.GOMAXPROCS(0))
	best := func(times timings, c contender) float64 {
		return slices.Min(times[c.name]).Seconds()
	}
	for _, c := range contenders {
		fmt.Fprintf(table, "%s\t%s\t%.2f\t%.2f\t%.2f\t%.2fx\t%.2fx\n", c.name, rows[c.name], best(wall, c), best(cpu, c), best(serverCPU, c),
			best(wall, c)/best(wall, contenders[0]), best(cpu, c)/best(cpu, contenders[0]))
	}
	b.must(table.Flush())
}

func (b *bench) hours() string {
	if *folder != "" {
		dir, err := filepath.Abs(*folder)
		b.must(err)
		return dir
	}
	dir, err := os.MkdirTemp("", "mergehouse-hours-")
	b.must(err)
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for hour := range *hours {
		writers.Go(func() error {
			lines, _ := fakegithub.GenerateHour(uint64(hour), 12_000)
			return os.WriteFile(filepath.Join(dir, strconv.Itoa(hour)+".json.gz"), fakegithub.Gzip(lines), 0o600)
		})
	}
	b.must(writers.Wait())
	return dir
}

func (b *bench) query(sql string) string { return b.server.Query(sql, nil) }

func (b *bench) serverCPU() time.Duration {
	spent, err := time.ParseDuration(b.query("SELECT sum(value) FROM system.events WHERE event IN ('UserTimeMicroseconds', 'SystemTimeMicroseconds')") + "us")
	b.must(err)
	return spent
}

// decompress runs in a process of its own, to be measured as mergehouse is.
func decompress(files []string) {
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, path := range files {
		readers.Go(func() error {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			text, err := gzip.NewReader(bufio.NewReaderSize(file, 256<<10))
			if err == nil {
				_, err = io.Copy(io.Discard, text)
			}
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		log.Fatal(err)
	}
}
