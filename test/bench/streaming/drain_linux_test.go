package streaming

import (
	_ "embed"
	"flag"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/bench/peer"
	"github.com/mergehouse/mergehouse/test/sample"
)

var (
	changes   = flag.Int("changes", 500_000, "how many generated changes to drain")
	rounds    = flag.Int("rounds", 5, "how many times each side drains")
	histories = flag.String("histories", "", "glob of git repositories to drain instead")
)

//go:embed peer.sql
var peerSQL string

// peerConfig keeps the Kafka engine's client from pausing for a second whenever
// its queue is full, and for up to three while its consumers join their group.
const peerConfig = `<kafka><fetch_queue_backoff_ms>10</fetch_queue_backoff_ms><heartbeat_interval_ms>100</heartbeat_interval_ms></kafka>`

// figures holds what each round measured, by unit.
type figures map[string][]float64

func (f figures) add(unit string, value float64) { f[unit] = append(f[unit], value) }

func (f figures) median(unit string) float64 {
	return slices.Sorted(slices.Values(f[unit]))[len(f[unit])/2]
}

// BenchmarkDrain empties a full topic in turns: with `parse` and `sink` together,
// and with ClickHouse's Kafka engine feeding regular expressions. It reports medians.
func BenchmarkDrain(b *testing.B) {
	s, measured := newBench(b), figures{}
	s.clickhouse.Configure(peerConfig)
	for range *rounds {
		s.drainBothWays(measured)
	}
	for unit := range measured {
		b.ReportMetric(measured.median(unit), unit)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(measured.median("events")/measured.median("ours-s"), "events/s")
	b.ReportMetric(measured.median("peer-s")/measured.median("ours-s"), "x-peer")
	b.Logf("seconds in each round: ours %.2f, the peer's %.2f", measured["ours-s"], measured["peer-s"])
}

func (s *bench) drainBothWays(measured figures) {
	s.reset()
	s.fill()
	events, _, err := s.cluster.Lags(s.Context(), "")
	s.must(err)
	measured.add("events", float64(events))
	s.measure(measured, "ours", func() (cpu float64) {
		for _, worker := range []*exec.Cmd{s.start("parse", "--drain"), s.start("sink", "--drain")} {
			s.finish(worker)
			state := worker.ProcessState
			used := (state.UserTime() + state.SystemTime()).Seconds()
			cpu += used
			measured.add(worker.Args[1]+"-cpu-s", used)
			measured.add(worker.Args[1]+"-MB", float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024)
		}
		return cpu
	})
	if got := s.query("SELECT count() FROM mergehouse.merges"); *histories == "" && got != strconv.Itoa(*changes) {
		s.Fatalf("merges has %s rows, want %d", got, *changes)
	}
	s.query("SYSTEM STOP MERGES mergehouse.stored_records") // they must not slow the peer
	s.query("SYSTEM STOP MERGES mergehouse.stored_merges")
	s.measure(measured, "peer", func() float64 {
		s.drainAsPeer(events)
		return 0
	})
	if s.query(`SELECT count() > 0 AND countIf((repo, sha) IN (SELECT repo, sha FROM mergehouse.landings)) > 0.9 * count() FROM peer.changes`) != "1" {
		s.Fatal("the peer's rows do not match ours")
	}
	s.query("DROP DATABASE peer SYNC")
}

func (s *bench) fill() {
	if *histories != "" {
		repositories, err := filepath.Glob(*histories)
		s.must(err)
		s.finish(s.start(append([]string{"backfill"}, repositories...)...))
		return
	}
	var batch []schemas.Event
	for event := range sample.Events(sample.EventOptions{Options: sample.Options{Changes: *changes}, Repositories: 100}) {
		if batch = append(batch, event); len(batch) == 5000 {
			s.must(s.cluster.Publisher().Write(s.Context(), batch))
			batch = batch[:0]
		}
	}
	s.must(s.cluster.Publisher().Write(s.Context(), batch))
}

// measure times work, which returns the CPU seconds that it took outside the two servers.
func (s *bench) measure(measured figures, side string, work func() float64) {
	used := func(pid int) float64 {
		process, err := procfs.NewProc(pid)
		s.must(err)
		stat, err := process.Stat()
		s.must(err)
		return stat.CPUTime()
	}
	began, clickhouse, broker := time.Now(), used(s.clickhouse.PID()), used(s.broker.PID())
	cpu := work()
	measured.add(side+"-s", time.Since(began).Seconds())
	clickhouse, broker = used(s.clickhouse.PID())-clickhouse, used(s.broker.PID())-broker
	measured.add(side+"-clickhouse-cpu-s", clickhouse)
	measured.add(side+"-broker-cpu-s", broker)
	measured.add(side+"-cpu-s", cpu+clickhouse+broker)
}

func (s *bench) drainAsPeer(events int64) {
	// With two consumers a core, uneven partitions leave no core idle.
	group, consumers := s.prefix+".peer", min(2*runtime.NumCPU(), 12)
	settings := strings.NewReplacer("$TABLE", peer.Table, "$FIELDS", peer.Fields, "$BROKERS", s.broker.Addr, "$TOPIC", s.prefix+".events", "$GROUP", group, "$CONSUMERS", strconv.Itoa(consumers))
	for statement := range strings.SplitSeq(settings.Replace(peerSQL), ";") {
		s.query(statement)
	}
	client := &kafkago.Client{Addr: kafkago.TCP(s.broker.Addr)}
	for committed := int64(0); committed < events; {
		time.Sleep(20 * time.Millisecond)
		reply, err := client.OffsetFetch(s.Context(), &kafkago.OffsetFetchRequest{GroupID: group})
		s.must(err)
		committed = 0
		for _, partition := range reply.Topics[s.prefix+".events"] {
			committed += partition.CommittedOffset
		}
	}
}
