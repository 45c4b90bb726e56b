package parser_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/test/sample"
)

func BenchmarkSubmitQueue(b *testing.B) {
	p := newParser(b)
	var events []schemas.Event
	var size int
	for event := range sample.Events(sample.EventOptions{Options: sample.Options{Changes: 10_000}}) {
		if event.Commit != nil && strings.Contains(event.Commit.Message, "from submit-queue") {
			events, size = append(events, event), size+len(event.Commit.Message)
		}
	}
	b.ReportAllocs()
	b.SetBytes(int64(size / len(events)))
	for i := 0; b.Loop(); i++ {
		p.Parse(&events[i%len(events)])
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "messages/s")
}

func BenchmarkSideCommit(b *testing.B) {
	p := newParser(b)
	event := example{Side: true, Message: "Close the pipe\n\nIt leaked whenever the reader went away first.\n"}.event()
	b.ReportAllocs()
	for b.Loop() {
		p.Parse(event)
	}
}

// BenchmarkRepeatedConstructs fails if parsing is worse than linear. It repeats
// each line and word of the examples, in the title and in the description, and
// compares a message of 4 MiB with sixteen that add up to as much.
func BenchmarkRepeatedConstructs(b *testing.B) {
	const large, factor = 4 << 20, 16
	p := newParser(b)
	timed := func(e example, times int) time.Duration {
		event, start := e.event(), time.Now()
		for range times {
			p.Parse(event)
		}
		return time.Since(start)
	}
	for b.Loop() {
		var worst time.Duration
		for name, build := range repeatedConstructs(b) {
			var whole, parts time.Duration
			linear := false
			for try := 0; try < 5 && !linear; try++ { // a busy machine slows some tries
				whole, parts = timed(build(large), 1), timed(build(large/factor), factor)
				linear = whole < 4*parts // the ratio is 1 if linear, 16 if quadratic
			}
			if !linear {
				b.Errorf("%.80q: %v for 4 MiB, but %v for the same in %d parts", name, whole, parts, factor)
			}
			worst = max(worst, whole)
		}
		b.ReportMetric(worst.Seconds(), "s/worst")
	}
}

// repeatedConstructs returns ways to build a message of a given size.
func repeatedConstructs(t testing.TB) map[string]func(size int) example {
	builders := map[string]func(int) example{}
	for _, e := range loadExamples(t) {
		text := e.Message + e.Description
		add := func(start int, piece string) {
			if _, seen := builders[piece]; seen {
				return
			}
			builders[piece] = func(size int) example {
				long, grown := text[:start]+strings.Repeat(piece, size/len(piece))+text[start:], e
				if e.Description != "" {
					grown.Description = long
				} else {
					grown.Message = long
				}
				return grown
			}
		}
		start := 0
		for line := range strings.Lines(text) {
			add(start, strings.TrimSuffix(line, "\n")+"\n")
			for word := range strings.SplitAfterSeq(strings.TrimSuffix(line, "\n"), " ") {
				if strings.Trim(strings.ToLower(word), "abcdefghijklmnopqrstuvwxyz ") != "" {
					add(start, word)
					add(start, strings.TrimSpace(word))
					add(start, word[:1])
				}
				start += len(word)
			}
			start++
		}
	}
	return builders
}
