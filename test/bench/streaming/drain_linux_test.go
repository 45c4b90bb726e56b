package streaming

import (
	_ "embed"
	"flag"
	"os/exec"
	"path/filepath"
	"runtime"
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
	histories = flag.String("histories", "", "glob of git repositories to drain instead")
)

//go:embed peer.sql
var peerSQL string

// BenchmarkDrain empties one full topic twice: with `parse` and `sink` together,
// and with ClickHouse's Kafka engine feeding regular expressions.
func BenchmarkDrain(b *testing.B) {
	s := newBench(b)
	s.fill()
	events, _, err := s.cluster.Lags(b.Context(), "")
	s.must(err)
	var workers []*exec.Cmd
	ours, ourCPU := s.measure("ours", func() {
		workers = []*exec.Cmd{s.start("parse", "--drain"), s.start("sink", "--drain")}
		for _, worker := range workers {
			s.finish(worker)
		}
	})
	for _, worker := range workers {
		state := worker.ProcessState
		cpu := (state.UserTime() + state.SystemTime()).Seconds()
		ourCPU += cpu
		b.ReportMetric(cpu, worker.Args[1]+"-cpu-s")
		b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024, worker.Args[1]+"-MB")
	}
	if got := s.query("SELECT count() FROM mergehouse.merges"); *histories == "" && got != strconv.Itoa(*changes) {
		b.Fatalf("merges has %s rows, want %d", got, *changes)
	}
	s.query("SYSTEM STOP MERGES mergehouse.stored_observations") // they must not slow the peer
	theirs, theirCPU := s.measure("peer", func() { s.drainAsPeer(events) })
	if s.query(`SELECT count() > 0 AND countIf((repo, sha) IN (SELECT repo, sha FROM mergehouse.landings)) > 0.9 * count() FROM peer.changes`) != "1" {
		b.Fatal("the peer's rows do not match ours")
	}
	for unit, value := range map[string]float64{
		"ns/op": 0, "events": float64(events), "events/s": float64(events) / ours,
		"ours-s": ours, "peer-s": theirs, "x-peer": theirs / ours, "ours-cpu-s": ourCPU, "peer-cpu-s": theirCPU,
	} {
		b.ReportMetric(value, unit)
	}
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

// measure returns the seconds that work takes, and the CPU seconds of both servers in that time.
func (s *bench) measure(side string, work func()) (wall, cpu float64) {
	used := func(pid int) float64 {
		process, err := procfs.NewProc(pid)
		s.must(err)
		stat, err := process.Stat()
		s.must(err)
		return stat.CPUTime()
	}
	began, clickhouse, broker := time.Now(), used(s.clickhouse.PID()), used(s.broker.PID())
	work()
	clickhouse, broker = used(s.clickhouse.PID())-clickhouse, used(s.broker.PID())-broker
	s.ReportMetric(clickhouse, side+"-clickhouse-cpu-s")
	s.ReportMetric(broker, side+"-broker-cpu-s")
	return time.Since(began).Seconds(), clickhouse + broker
}

func (s *bench) drainAsPeer(events int64) {
	const group = "peer"
	settings := strings.NewReplacer("$TABLE", peer.Table, "$FIELDS", peer.Fields, "$BROKERS", s.broker.Addr, "$TOPIC", prefix+".events", "$GROUP", group, "$CONSUMERS", strconv.Itoa(min(runtime.NumCPU(), 12)))
	for statement := range strings.SplitSeq(settings.Replace(peerSQL), ";") {
		s.query(statement)
	}
	client := &kafkago.Client{Addr: kafkago.TCP(s.broker.Addr)}
	for committed := int64(0); committed < events; {
		time.Sleep(50 * time.Millisecond)
		reply, err := client.OffsetFetch(s.Context(), &kafkago.OffsetFetchRequest{GroupID: group})
		s.must(err)
		committed = 0
		for _, partition := range reply.Topics[prefix+".events"] {
			committed += partition.CommittedOffset
		}
	}
}
