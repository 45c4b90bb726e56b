package streaming

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

const (
	perSecond = 1000
	seconds   = 30
	tick      = 10 * time.Millisecond
)

// BenchmarkDelay publishes at a steady rate and times each event, from when it
// was due to be published until a query on `merges` has returned its row.
func BenchmarkDelay(b *testing.B) {
	s := newBench(b)
	s.reset()
	s.start("parse")
	s.start("sink")
	events := slices.DeleteFunc(slices.Collect(sample.Events(sample.EventOptions{Options: sample.Options{Changes: perSecond * seconds}, Repositories: 100})),
		func(event schemas.Event) bool { return event.Kind != schemas.KindCommit })
	time.Sleep(3 * time.Second) // the workers join their groups

	type sighting struct {
		repo string
		due  time.Time
	}
	var (
		mu     sync.Mutex
		unseen = map[string]sighting{}
		delays []time.Duration
	)
	go func() {
		due := time.Now()
		for batch := range slices.Chunk(events, int(perSecond*tick/time.Second)) {
			time.Sleep(time.Until(due))
			mu.Lock()
			for _, event := range batch {
				unseen[event.Commit.SHA] = sighting{event.Repo, due}
			}
			mu.Unlock()
			if err := s.cluster.Publisher().Write(b.Context(), batch); err != nil {
				b.Error(err)
			}
			due = due.Add(tick)
		}
	}()
	for deadline := time.Now().Add(10 * seconds * time.Second); len(delays) < len(events); time.Sleep(tick) {
		if time.Now().After(deadline) {
			b.Fatalf("only %d of %d rows came", len(delays), len(events))
		}
		repos := map[string]bool{}
		mu.Lock()
		for _, event := range unseen {
			repos[event.repo] = true
		}
		mu.Unlock()
		shas := s.query("SELECT sha FROM mergehouse.merges WHERE repo IN ('" + strings.Join(slices.Collect(maps.Keys(repos)), "', '") + "')")
		now := time.Now()
		mu.Lock()
		for sha := range strings.FieldsSeq(shas) {
			if event, awaited := unseen[sha]; awaited {
				delays = append(delays, now.Sub(event.due))
				delete(unseen, sha)
			}
		}
		mu.Unlock()
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	for unit, percent := range map[string]int{"p50-ms": 50, "p99-ms": 99, "max-ms": 100} {
		b.ReportMetric(float64(delays[(len(delays)-1)*percent/100].Milliseconds()), unit)
	}
}
