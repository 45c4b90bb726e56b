package clickhouse

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// leaseTimeout is how long a writer may be silent before others take it for dead.
const leaseTimeout = 5 * time.Second

var errLapsed = pipeline.Transient(errors.New("this writer was silent for so long that another may have taken over its repositories"))

// leases are how writers, on any machines, keep the finished tables right with no
// lock server. A writer takes a lease on repositories before it stores records of
// them, and releases it once they are folded. If it falls silent, the next writer
// folds them instead.
//
// To fold, a writer takes an exclusive lease and then reads the others. Of two that
// want one repository, at least one sees the other, and leaves it for later.
type leases struct {
	store   *Store
	writer  uint64
	timeout time.Duration
	alive   context.Context
	stop    context.CancelFunc

	mu   sync.Mutex
	held map[uint64]bool
	// renewedAt is when the last row that reached the server was sent.
	renewedAt time.Time
	// lapses counts the times at which this writer may have looked dead.
	lapses     int
	isRenewing bool
}

// lease is one that this writer has taken.
type lease struct {
	ID     uint64
	lapses int
}

func newLeases(store *Store) *leases {
	l := &leases{store: store, writer: rand.Uint64(), timeout: leaseTimeout, held: map[uint64]bool{}}
	l.alive, l.stop = context.WithCancel(context.Background())
	return l
}

// take returns the lease even with an error, since its row may have been stored.
func (l *leases) take(ctx context.Context, repos []string, isExclusive bool) (lease, error) {
	row := schemas.LeaseRow{ID: rand.Uint64() | 1, Writer: l.writer, Repos: repos, IsExclusive: isExclusive}
	l.mu.Lock()
	if len(l.held) == 0 {
		l.renewedAt = time.Now()
	}
	if l.held[row.ID] = true; !l.isRenewing {
		l.isRenewing = true
		go l.keepRenewing()
	}
	l.mu.Unlock()
	sent := time.Now()
	err := l.write(ctx, row)
	l.mu.Lock()
	defer l.mu.Unlock()
	// Silence before the row existed cannot have cost this lease, but a slow reply can.
	if time.Since(sent) > l.safeSilence() {
		return lease{row.ID, l.lapses - 1}, err
	}
	return lease{row.ID, l.lapses}, err
}

// safeSilence leaves time for an insert that starts just after a check.
func (l *leases) safeSilence() time.Duration { return l.timeout * 4 / 5 }

// check fails if others may have taken the lease over at any time since it was taken.
func (l *leases) check(taken lease) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if taken.lapses != l.lapses || time.Since(l.renewedAt) > l.safeSilence() {
		return errLapsed
	}
	return nil
}

// release ends leases, this writer's or a dead one's.
func (l *leases) release(ctx context.Context, ids ...uint64) error {
	rows := make([]schemas.LeaseRow, len(ids))
	for i, id := range ids {
		rows[i] = schemas.LeaseRow{ID: id, Writer: l.writer, IsReleased: 1}
	}
	if err := l.write(ctx, rows...); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, id := range ids {
		delete(l.held, id)
	}
	return nil
}

// write stores rows, any of which shows that this writer is alive.
func (l *leases) write(ctx context.Context, rows ...schemas.LeaseRow) error {
	sent := time.Now()
	if err := insert(ctx, l.store, schemas.Leases, rows); err != nil || len(rows) == 0 {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.renewedAt) > l.safeSilence() {
		l.lapses++
	}
	if sent.After(l.renewedAt) {
		l.renewedAt = sent
	}
	return nil
}

// keepRenewing ends when nothing is held, so that an idle writer writes nothing.
func (l *leases) keepRenewing() {
	for ticks := time.Tick(l.timeout / 10); ; {
		select {
		case <-ticks:
		case <-l.alive.Done():
			return
		}
		l.mu.Lock()
		l.isRenewing = len(l.held) > 0
		goesOn, isDue := l.isRenewing, time.Since(l.renewedAt) >= l.timeout/10
		l.mu.Unlock()
		if !goesOn {
			return
		}
		if isDue {
			// A failure shows as a lapse.
			_ = l.write(l.alive, schemas.LeaseRow{ID: l.writer, Writer: l.writer, IsReleased: 1})
		}
	}
}

// otherLease is a lease of another writer that is not released.
type otherLease struct {
	id uint64
	// repos is filled only if the lease is exclusive or its writer is dead.
	repos               []string
	isExclusive, isDead bool
	renewedAt           time.Time
}

// others returns the leases of the other writers.
func (l *leases) others(ctx context.Context) (found []otherLease, err error) {
	var row otherLease
	err = read{query: `SELECT id, if(is_exclusive OR is_dead, repos, []), is_exclusive, is_dead, last FROM (
		SELECT *, max(renewed_at) OVER (PARTITION BY writer) AS last, toBool(last < now64(6) - toIntervalMillisecond($1)) AS is_dead
		FROM stored_leases FINAL WHERE writer != $2) WHERE is_released = 0`, args: []any{l.timeout.Milliseconds(), l.writer},
	}.each(ctx, l.store, func() error {
		found = append(found, row)
		return nil
	}, &row.id, &row.repos, &row.isExclusive, &row.isDead, &row.renewedAt)
	return found, err
}

// clock tells the server's time, which orders the writes of all writers.
type clock struct {
	server, local time.Time
}

func (s *Store) readClock(ctx context.Context) (c clock, err error) {
	err = s.conn.QueryRow(ctx, "SELECT now64(6)").Scan(&c.server)
	c.local = time.Now()
	return c, err
}

func (c clock) now() schemas.Instant { return schemas.InstantOf(c.server.Add(time.Since(c.local))) }
