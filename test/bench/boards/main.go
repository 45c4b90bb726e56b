// Bench times every panel on generated changes that git and the API both report:
// at rest, on a plain MergeTree of the same rows, and while a load and refreshes run.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"text/tabwriter"
	"time"

	"github.com/mergehouse/mergehouse/boards"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
)

func main() {
	changes := flag.Int("changes", 10_000_000, "changes in the snapshot")
	folded := flag.Int("folded", 0, "load and fold only this many, and copy their finished rows to make up the rest (default: all)")
	flag.Parse()
	if *folded <= 0 || *folded > *changes {
		*folded = *changes
	}
	dir, err := os.MkdirTemp("", "mergehouse-bench-")
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	if err := errors.Join(run(ctx, dir, *changes, *folded), engine.AwaitExit(ctx, dir), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	*clickhouse.Store
	pid int
}

func run(ctx context.Context, dir string, changes, folded int) error {
	embedded, err := engine.Open(ctx, dir, engine.Options{})
	if err != nil {
		return err
	}
	defer embedded.Close()
	var b bench
	if b.pid, err = embedded.PID(); err != nil {
		return err
	}
	// A repeated query must not skip what an earlier one found empty.
	if b.Store, err = clickhouse.Open(ctx, embedded.Owner().DSN+"?use_query_condition_cache=0&read_timeout=1h"); err != nil {
		return err
	}
	defer b.Close()
	if err := b.fill(ctx, changes, folded); err != nil {
		return err
	}
	return b.timePanels(ctx)
}

// cost is the time that something took, and the server's CPU time meanwhile.
type cost struct{ wall, cpu time.Duration }

func (b bench) measure(ctx context.Context, work func() error) (cost, error) {
	const cpuQuery = "SELECT toInt64(sum(value) * 1000) FROM system.events WHERE event IN ('UserTimeMicroseconds', 'SystemTimeMicroseconds')"
	var before, after int64
	if err := b.Conn().QueryRow(ctx, cpuQuery).Scan(&before); err != nil {
		return cost{}, err
	}
	began := time.Now()
	err := work()
	wall := time.Since(began)
	err = errors.Join(err, b.Conn().QueryRow(ctx, cpuQuery).Scan(&after))
	return cost{wall, time.Duration(after - before)}, err
}

// step measures and prints a stage of the preparation.
func (b bench) step(ctx context.Context, name string, work func() error) error {
	took, err := b.measure(ctx, work)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", b.pid)) // only Linux tells
	fmt.Printf("%s: %.1f s, %.1f s of server CPU; %s\n", name, took.wall.Seconds(), took.cpu.Seconds(), regexp.MustCompile(`VmHWM:.*`).Find(status))
	return nil
}

type timing struct {
	boards.Panel
	snapshot, plain cost
	underLoad       time.Duration
}

func (b bench) timePanels(ctx context.Context) error {
	timings := []timing{{Panel: boards.Header()}}
	for _, board := range boards.All() {
		for _, panel := range board.Panels {
			timings = append(timings, timing{Panel: panel})
		}
	}
	for i := range timings {
		if err := b.timeAtRest(ctx, &timings[i]); err != nil {
			return fmt.Errorf("%s: %w", timings[i].Title, err)
		}
	}
	stop := b.keepLoading(ctx)
	for i := range timings {
		took, _, err := b.ask(ctx, timings[i].Panel, schemas.SnapshotTable)
		if err != nil {
			return errors.Join(err, stop())
		}
		timings[i].underLoad = took.wall
	}
	if err := stop(); err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nPANEL\tMS\tCPU MS\tPLAIN MS\tPLAIN CPU MS\tRATIO\tCPU RATIO\tMS DURING A LOAD")
	for _, t := range timings {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%.2f\t%.2f\t%d\n", t.Title, t.snapshot.wall.Milliseconds(), t.snapshot.cpu.Milliseconds(),
			t.plain.wall.Milliseconds(), t.plain.cpu.Milliseconds(), t.snapshot.wall.Seconds()/t.plain.wall.Seconds(),
			t.snapshot.cpu.Seconds()/t.plain.cpu.Seconds(), t.underLoad.Milliseconds())
	}
	return table.Flush()
}

// timeAtRest keeps the best of three runs on each table, and requires equal answers.
func (b bench) timeAtRest(ctx context.Context, t *timing) error {
	t.snapshot, t.plain = cost{time.Hour, time.Hour}, cost{time.Hour, time.Hour}
	for range 3 {
		answers := map[string]bool{}
		for table, best := range map[string]*cost{schemas.SnapshotTable: &t.snapshot, plainTable: &t.plain} {
			took, answer, err := b.ask(ctx, t.Panel, table)
			if err != nil {
				return err
			}
			*best, answers[answer] = cost{min(best.wall, took.wall), min(best.cpu, took.cpu)}, true
		}
		if len(answers) > 1 && t.Title != boards.Header().Title { // the header tells the time
			return errors.New("the two tables give different answers")
		}
	}
	return nil
}

func (b bench) ask(ctx context.Context, panel boards.Panel, table string) (took cost, answer string, err error) {
	query := "SELECT toString(groupArray(tuple(*))) FROM (" + boards.Selection{}.Expand(panel.Query(table)) + ")"
	took, err = b.measure(ctx, func() error { return b.Conn().QueryRow(ctx, query).Scan(&answer) })
	return took, answer, err
}
