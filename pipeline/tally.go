package pipeline

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

const (
	// shownDeadLetters is how many dead letters a summary quotes.
	shownDeadLetters = 5
	// maxReported keeps GH Archive from filling memory with repository names.
	maxReported = 10000
)

// Tally counts what a run has done, for its progress line and its summary. The
// zero value is ready, and safe for concurrent use.
type Tally struct {
	// OnNotice, if set, hears each notice as it is first made.
	OnNotice func(text string)
	// Distinct counts a change once however many commits land it. That takes memory
	// for each change, so it is for runs that end.
	Distinct bool

	events, sources atomic.Int64

	mu     sync.Mutex
	totals Totals
	// reported has the repositories that had events from a forge.
	reported map[string]int
	landed   map[uint64]struct{}
}

// Totals is a copy of a [Tally]'s counts.
type Totals struct {
	// Dialects and Notes count the changes that were parsed.
	Dialects map[string]int
	Notes    map[schemas.NoteState]int
	// Undescribed counts, by repository, GitHub pull requests whose commits hold
	// only a title. It leaves out repositories that had events from GitHub too.
	Undescribed map[string]int
	// Pulls are the changes that came from a forge. Git may have had them too.
	Pulls     int
	Retracted int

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
	add(&t.totals.Skipped, reason, count)
}

func add[K comparable](counts *map[K]int, key K, count int) {
	if *counts == nil {
		*counts = map[K]int{}
	}
	(*counts)[key] += count
}

func (t *Tally) count(records []schemas.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range records {
		event := &records[i].Event
		if event.Retracted && event.Kind == schemas.KindCommit {
			t.totals.Retracted++
		}
		for j := range records[i].Changes {
			change := &records[i].Changes[j]
			if t.Distinct && t.repeats(event, change) {
				continue
			}
			add(&t.totals.Dialects, change.Dialect, 1)
			add(&t.totals.Notes, change.NoteState, 1)
			if event.Kind == schemas.KindCommit && change.Forge == schemas.ForgeGitHub && change.NoteState == schemas.NoteUnknown {
				add(&t.totals.Undescribed, event.Repo, 1)
			}
		}
		if event.Kind == schemas.KindPull {
			if t.totals.Pulls++; t.totals.Undescribed[event.Repo] > 0 || len(t.reported) < maxReported {
				add(&t.reported, event.Repo, 1)
			}
		}
	}
}

// repeats keeps a change of several commits, or a text that comes again, from being counted each time.
func (t *Tally) repeats(event *schemas.Event, change *schemas.Change) bool {
	var id uint64
	switch {
	case event.Kind == schemas.KindText:
		id = xxh3.HashString(event.Text)
	case event.Kind != schemas.KindCommit || (change.Number == 0 && change.Fingerprint == 0):
		return false
	case change.Number == 0 && change.Forge == schemas.ForgeGerrit && !event.Commit.Mainline:
		return true // its merge stands for it
	default:
		id = xxh3.HashStringSeed(change.NumberRepo, change.Fingerprint+uint64(change.Number))
	}
	id = xxh3.HashStringSeed(event.Repo, id)
	if t.landed == nil {
		t.landed = map[uint64]struct{}{}
	}
	known := len(t.landed)
	t.landed[id] = struct{}{}
	return len(t.landed) == known
}

// Totals returns the counts so far.
func (t *Tally) Totals() Totals {
	t.mu.Lock()
	defer t.mu.Unlock()
	totals := t.totals
	totals.Dialects, totals.Notes, totals.Skipped = maps.Clone(totals.Dialects), maps.Clone(totals.Notes), maps.Clone(totals.Skipped)
	totals.Refusals, totals.Notices, totals.Undescribed = slices.Clone(totals.Refusals), slices.Clone(totals.Notices), maps.Clone(totals.Undescribed)
	maps.DeleteFunc(totals.Undescribed, func(repo string, _ int) bool { return t.reported[repo] > 0 })
	return totals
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
		if t.OnNotice != nil {
			t.OnNotice(text)
		}
	}
}
