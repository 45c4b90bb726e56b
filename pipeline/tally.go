package pipeline

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// shownDeadLetters is how many dead letters a summary quotes.
const shownDeadLetters = 5

// Tally counts what a run has done, for its progress line and its summary. The
// zero value is ready, and safe for concurrent use.
type Tally struct {
	events, sources atomic.Int64

	mu     sync.Mutex
	totals Totals
}

// Totals is a copy of a [Tally]'s counts.
type Totals struct {
	Skipped     map[string]int
	DeadLetters int
	// Refusals are the first few dead letters, as "origin: reason".
	Refusals []string
	Notices  []string
}

// Progress returns how many events were sent and how many sources are finished.
func (t *Tally) Progress() (events, sources int64) { return t.events.Load(), t.sources.Load() }

// Skip counts input that a stated rule leaves out. The reason is a fixed phrase.
func (t *Tally) Skip(reason string, count int) {
	if count == 0 {
		return
	}
	metrics.Skipped.WithLabelValues(reason).Add(float64(count))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.totals.Skipped == nil {
		t.totals.Skipped = map[string]int{}
	}
	t.totals.Skipped[reason] += count
}

// Totals returns the counts so far.
func (t *Tally) Totals() Totals {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Totals{maps.Clone(t.totals.Skipped), t.totals.DeadLetters, slices.Clone(t.totals.Refusals), slices.Clone(t.totals.Notices)}
}

func (t *Tally) refuse(letter *schemas.DeadLetter) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.totals.DeadLetters++; t.totals.DeadLetters <= shownDeadLetters {
		t.totals.Refusals = append(t.totals.Refusals, letter.Origin+": "+letter.Reason)
	}
}

func (t *Tally) notice(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.totals.Notices, text) {
		t.totals.Notices = append(t.totals.Notices, text)
	}
}
