package clickhouse

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/fold"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// Pace says when a writer folds, and how much at a time.
type Pace struct {
	// Rest is how long it gathers writes after a fold, at least. It also rests for
	// eight times as long as the fold took, so that a long load is folded in few passes.
	// A repository whose git scan has ended does not wait.
	Rest time.Duration
	// RoundBytes is roughly the memory that one round of a fold may take, and Rounds how many run at once.
	RoundBytes, Rounds int
}

var (
	// Live is for rows that somebody is waiting for.
	Live = Pace{RoundBytes: 64 << 20, Rounds: 1}
	// Bulk is for a job.
	Bulk = Pace{Rest: 5 * time.Second, RoundBytes: 256 << 20, Rounds: 2}
)

// lookAroundEvery is how soon a writer notices the leases of a dead one.
const lookAroundEvery = time.Second

// folder keeps track of what this writer has stored and not yet folded.
type folder struct {
	store *Store
	pace  Pace
	wake  chan struct{}
	stop  func()
	// folding is held for the whole of a fold.
	folding sync.Mutex

	mu sync.Mutex
	// due is by the name that records were stored under, and leases cover all of it.
	due    map[string]*due
	leases map[uint64]bool
	// freshBytes is the weight of all fresh records.
	freshBytes int
	failed     error
}

// due is what has changed under one name.
type due struct {
	// seeds are the handles of new records. isWhole is set if they are not known.
	seeds   []fold.Key
	isWhole bool
	isSwept bool
	// fresh are those records themselves, for as long as memory allows.
	fresh *freshRecords
}

func newFolder(store *Store) *folder {
	return &folder{store: store, pace: Live, wake: make(chan struct{}, 1), stop: func() {}, due: map[string]*due{}, leases: map[uint64]bool{}}
}

// dueOf must be called with mu held.
func (f *folder) dueOf(name string) *due {
	if f.due[name] == nil {
		f.due[strings.Clone(name)] = &due{} // the name may be a part of a whole batch
	}
	return f.due[name]
}

// note remembers a write, which a lease covers.
func (f *folder) note(mark lease, rows *sourceRows) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.leases[mark.ID] = true
	for i := range rows.records {
		row := &rows.records[i]
		d := f.dueOf(row.Repo)
		if len(d.seeds) == 0 && !d.isWhole {
			d.fresh = new(freshRecords)
		}
		d.seeds, d.isSwept = append(d.seeds, row.Handle), d.isSwept || row.Kind == schemas.KindSweep
		if d.fresh != nil {
			f.freshBytes += d.fresh.add(row, &rows.decoded[i])
			if d.fresh.weight > f.pace.RoundBytes { // too many to fold in one round
				f.freshBytes, d.fresh = f.freshBytes-d.fresh.weight, nil
			}
		}
	}
	if f.freshBytes > f.pace.RoundBytes*f.pace.Rounds {
		for _, d := range f.due {
			d.fresh = nil
		}
		f.freshBytes = 0
	}
	for _, name := range rows.names {
		f.dueOf(name.Repo)
	}
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// noteWhole remembers that any row of these names may be out of date, until a lease is released.
func (f *folder) noteWhole(leaseID uint64, names []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.leases[leaseID] {
		f.leases[leaseID] = true
		for _, name := range names {
			f.dueOf(name).isWhole = true
		}
	}
}

// take returns what is due and meets a condition. If that is everything, it returns the leases too.
func (f *folder) take(meets func(*due) bool) (work map[string]*due, leases []uint64) {
	f.store.writing.Lock() // so that a lease is not taken here before its records are stored
	defer f.store.writing.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	work = map[string]*due{}
	for name, d := range f.due {
		if meets(d) {
			if work[name] = d; d.fresh != nil {
				f.freshBytes -= d.fresh.weight
			}
			delete(f.due, name)
		}
	}
	if len(f.due) == 0 {
		f.due, leases = map[string]*due{}, slices.Collect(maps.Keys(f.leases))
	}
	return work, leases
}

// putBack makes work due again. After a failure nothing is known of its rows.
func (f *folder) putBack(work map[string]*due, isWhole bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, back := range work {
		d := f.dueOf(name)
		d.seeds, d.isSwept, d.isWhole = append(back.seeds, d.seeds...), d.isSwept || back.isSwept, d.isWhole || back.isWhole || isWhole
	}
}

func everything(*due) bool { return true }

// errBusy says that another writer is folding some of the repositories.
var errBusy = errors.New("another writer is folding")

// foldOnce folds what is due and meets a condition, but for what another writer is folding.
func (f *folder) foldOnce(ctx context.Context, meets func(*due) bool) error {
	f.folding.Lock()
	defer f.folding.Unlock()
	work, leases := f.take(meets)
	if len(work)+len(leases) == 0 {
		return nil
	}
	began := time.Now()
	c := &claim{folder: f}
	busy, err := c.fold(ctx, work)
	if err == nil {
		if f.putBack(busy, false); len(busy) > 0 {
			leases = nil
		}
		err = f.store.leases.release(ctx, append(leases, c.ids()...)...)
	} else {
		f.putBack(work, c.hasWritten.Load())
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil {
		// An insert of this fold may still land, so its exclusive leases end only with a later one.
		for _, id := range c.ids() {
			f.leases[id] = true
		}
		return err
	}
	for _, id := range leases {
		delete(f.leases, id)
	}
	metrics.WriteSeconds.WithLabelValues("fold").Observe(time.Since(began).Seconds())
	if len(busy) > 0 {
		return errBusy
	}
	return nil
}

// Fold returns nil once the finished tables show all that this Store has written.
func (s *Store) Fold(ctx context.Context) error {
	return s.abandonable(ctx, func() error {
		for pause := 20 * time.Millisecond; ; pause = min(2*pause, 400*time.Millisecond) {
			if err := s.folder.foldOnce(ctx, everything); !errors.Is(err, errBusy) {
				return err
			}
			if err := sleep(ctx, rand.N(pause)); err != nil {
				return err
			}
		}
	})
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// lookAround takes over the leases of dead writers, and returns all leases of others.
func (f *folder) lookAround(ctx context.Context) ([]otherLease, error) {
	others, err := f.store.leases.others(ctx)
	for _, other := range others {
		if other.isDead {
			f.noteWhole(other.id, other.repos)
		}
	}
	return others, err
}

// Settle is Fold, and also finishes what a killed writer left. It waits until each
// other writer that holds a lease has released it, or has shown that it is alive.
func (s *Store) Settle(ctx context.Context) error {
	return s.settle(ctx, func(before, now otherLease) bool { return !now.renewedAt.After(before.renewedAt) })
}

// SettleAll is Settle, but also waits for writers that are alive to fold what they have stored so far.
func (s *Store) SettleAll(ctx context.Context) error {
	return s.settle(ctx, func(_, _ otherLease) bool { return true })
}

func (s *Store) settle(ctx context.Context, waitsFor func(before, now otherLease) bool) error {
	var awaited map[uint64]otherLease
	for {
		others, err := s.folder.lookAround(ctx)
		if err != nil {
			return s.explain(err)
		}
		if err := s.Fold(ctx); err != nil {
			return err
		}
		still := map[uint64]otherLease{}
		for _, other := range others {
			if before, known := awaited[other.id]; !other.isDead && (awaited == nil || known && waitsFor(before, other)) {
				still[other.id] = other
			}
		}
		if awaited = still; len(awaited) == 0 {
			return nil
		}
		if err := sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// KeepFolding folds in the background, after writes and for dead writers, until
// the store is closed. An error that waiting cannot cure fails the next Write.
func (s *Store) KeepFolding(ctx context.Context, pace Pace) {
	f := s.folder
	f.pace = pace
	ctx, f.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		restsUntil := time.Now().Add(pace.Rest)
		for ticks := time.Tick(lookAroundEvery); ctx.Err() == nil; {
			var err error
			select {
			case <-f.wake:
			case <-ticks:
				_, err = f.lookAround(ctx)
			case <-ctx.Done():
			}
			switch began := time.Now(); {
			case err != nil:
				err = s.explain(err)
			case began.Before(restsUntil):
				if err = f.foldOnce(ctx, func(d *due) bool { return d.isSwept }); !errors.Is(err, errBusy) {
					err = s.explain(err)
				}
			default:
				if err = s.Fold(ctx); pace.Rest > 0 {
					restsUntil = time.Now().Add(max(pace.Rest, 8*time.Since(began)))
				}
			}
			f.report(ctx, err)
		}
	}()
}

func (f *folder) report(ctx context.Context, err error) {
	switch {
	case err == nil || errors.Is(err, errBusy) || ctx.Err() != nil:
	case pipeline.IsTransient(err):
		metrics.Retries.WithLabelValues("fold").Inc()
		slog.Warn("retrying", "step", "fold", "in", lookAroundEvery, "error", err)
	default:
		f.mu.Lock()
		defer f.mu.Unlock()
		f.failed = err
		f.stop()
	}
}

func (f *folder) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.failed
}
