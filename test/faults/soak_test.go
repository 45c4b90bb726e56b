//go:build unix

package faults

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/test/rig"
)

var (
	soakEvents = flag.Int("soak-events", 8000, "how many events the soak publishes, at least")
	soakFaults = flag.Int("soak-faults", 4, "how many faults the soak causes, at least")
)

var workerMemory = map[string]int{"parse": 256 << 20, "sink": 512 << 20}

// soak is a world in which one fault after another strikes a stream of files.
type soak struct {
	*world
	random *rand.Rand
	// rookies are killed and replaced. The veterans live through it all, so a leak would show in them.
	rookies, veterans map[string]*process
	source            *process
	partitions        int32
}

func TestSoak(t *testing.T) {
	s := &soak{world: newWorld(t, newCluster(t), nil, contents{}), random: rand.New(rand.NewPCG(*seed, 1)),
		rookies: map[string]*process{}, veterans: map[string]*process{}, partitions: partitions}
	for _, kind := range []string{"parse", "sink"} {
		s.veterans[kind], s.rookies[kind] = s.start(kind), s.start(kind)
		s.veterans[kind].awaitLog("joined")
	}
	reference := rig.ClickHouse(t)
	dir, counts, readings := t.TempDir(), map[string]int{}, map[string][]float64{}
	events, faults := 0, 0
	for ; events < *soakEvents || faults < *soakFaults; faults++ {
		file := filepath.Join(dir, fmt.Sprintf("%d.jsonl", faults))
		events += writeEvents(t, file, fmt.Sprint("example/round", faults), *soakEvents / *soakFaults / 2)
		loadCleanly(t, reference, file)
		s.input = []string{file}
		name := s.strike()
		counts[name]++
		s.finish(s.source)
		must(t, os.Remove(file))
		s.requireAlive()
		for kind, veteran := range s.veterans {
			for _, metric := range []string{"go_goroutines", "process_resident_memory_bytes"} {
				readings[kind+" "+metric] = append(readings[kind+" "+metric], veteran.metric(metric))
			}
		}
		t.Logf("fault %d at %d events: %s", faults+1, events, name)
	}
	s.clean = read(t, reference)
	s.settle()
	t.Logf("%d events and %d faults left %s changes, as in a clean run: %v", events, faults, s.sql("SELECT count() FROM mergehouse.merges"), counts)
	for _, name := range slices.Sorted(maps.Keys(readings)) {
		requireLevel(t, name, readings[name])
	}
}

// requireLevel compares the median of the last third with that of the first.
func requireLevel(t *testing.T, name string, readings []float64) {
	median := func(some []float64) float64 { return slices.Sorted(slices.Values(some))[len(some)/2] }
	third := (len(readings) + 2) / 3
	first, last, peak := median(readings[:third]), median(readings[len(readings)-third:]), slices.Max(readings)
	t.Logf("%s: %.0f at first, %.0f at last, %.0f at most", name, first, last, peak)
	// A short run ends while the workers are still warming up.
	if peak > float64(workerMemory[strings.Fields(name)[0]]) || len(readings) >= 30 && last > 1.5*first {
		t.Errorf("%s is not level", name)
	}
}

// strike starts the source, causes one fault, heals it and returns its name.
func (s *soak) strike() string {
	kind := []string{"parse", "sink"}[s.random.IntN(2)]
	roll := s.random.IntN(100)
	if roll < 45 {
		return s.strikeHandOver()
	}
	s.source = s.start("source")
	time.Sleep(time.Duration(s.random.IntN(600)) * time.Millisecond)
	switch {
	case roll < 60:
		s.replace(kind, (*process).kill)
		return kind + " killed"
	case roll < 70:
		s.replace(kind, (*process).stop)
		return kind + " stopped"
	case roll < 78:
		s.rookies[kind].signal(syscall.SIGSTOP)
		time.Sleep(2 * sessionTimeout)
		s.rookies[kind].signal(syscall.SIGCONT)
		return kind + " paused"
	case roll < 86:
		s.clickhouse.Restart()
		return "ClickHouse killed"
	case roll < 92:
		s.clickhouse.Pause()
		time.Sleep(2 * sessionTimeout)
		s.clickhouse.Resume()
		return "ClickHouse stalled"
	case roll < 96:
		s.broker.Kill()
		must(s.t, s.broker.Restart())
		return "broker killed"
	default:
		s.partitions += 3
		s.addPartitions(s.partitions)
		return "partitions added"
	}
}

// strikeHandOver stops a hand-over, then drops its connections or kills a process.
func (s *soak) strikeHandOver() string {
	targets := []struct {
		kind string
		on   handOver
	}{
		{"source", publishing("events")}, {"source", publishing("cursors")}, {"parse", publishing("records")},
		{"parse", committing}, {"sink", inserting}, {"sink", folding}, {"sink", committing},
	}
	target, at := targets[s.random.IntN(len(targets))], []moment{before, midway, after}[s.random.IntN(3)]
	door := s.doorOf(target.kind, target.on)
	trap := door.arm(target.on, at)
	s.source = s.start("source")
	await(s.t, target.kind+" is "+target.on.name, trap.done)
	name := "cut off"
	if s.random.IntN(2) == 0 {
		name = "killed"
		s.replace(target.kind, (*process).kill)
	}
	door.heal(s.t)
	return fmt.Sprintf("%s %s %s %s", target.kind, name, at, target.on.name)
}

func (s *soak) replace(kind string, end func(*process)) {
	if kind == "source" {
		end(s.source)
		s.source = s.start(kind)
		return
	}
	end(s.rookies[kind])
	s.rookies[kind] = s.start(kind)
}
