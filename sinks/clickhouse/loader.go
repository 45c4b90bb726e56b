package clickhouse

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// Loader is a store as one backfill sees it. Where the database is new, it makes
// the tables while the sources are first read.
type Loader struct {
	store *Store
	// isNew holds until a cursor is saved in a database that this loader has made.
	isNew atomic.Bool
	ready func() error
}

// OpenLoader connects as [Open] does. Making the tables waits out an outage for as long as patience.
func OpenLoader(ctx context.Context, dsn string, patience time.Duration) (*Loader, error) {
	store, err := dial(dsn)
	if err != nil {
		return nil, err
	}
	if err = store.conn.Ping(ctx); err != nil && !hasCode(err, unknownDatabase) {
		store.Close()
		return nil, store.explain(err)
	}
	loader := &Loader{store: store, ready: sync.OnceValue(func() error {
		if err := pipeline.Retry(ctx, "migrate", patience, func() error { return store.explain(store.prepare(ctx)) }); err != nil {
			return errors.New(err.Error()) // it is not tried again, so it is no longer transient
		}
		store.KeepFolding(ctx, Bulk)
		return nil
	})}
	loader.isNew.Store(err != nil)
	go func() { _ = loader.ready() }()
	return loader, nil
}

// Write implements [pipeline.Sink].
func (l *Loader) Write(ctx context.Context, records []schemas.Record) error {
	if err := l.ready(); err != nil {
		return err
	}
	return l.store.Write(ctx, records)
}

// Cursors implements [pipeline.CursorStore]. Like the other reads, it does not wait for new tables.
func (l *Loader) Cursors(ctx context.Context) ([]pipeline.Cursor, error) {
	if l.isNew.Load() {
		return nil, nil
	}
	if err := l.ready(); err != nil {
		return nil, err
	}
	return l.store.Cursors(ctx)
}

// Forgets implements [pipeline.ForgetLog].
func (l *Loader) Forgets(ctx context.Context) (pipeline.Forgets, error) {
	if l.isNew.Load() {
		return nil, nil
	}
	if err := l.ready(); err != nil {
		return nil, err
	}
	return l.store.Forgets(ctx)
}

// Scans implements [pipeline.ScanLog].
func (l *Loader) Scans(ctx context.Context, source, repo string) ([]schemas.Instant, error) {
	if l.isNew.Load() {
		return nil, nil
	}
	if err := l.ready(); err != nil {
		return nil, err
	}
	return l.store.Scans(ctx, source, repo)
}

// SaveCursors implements [pipeline.CursorStore].
func (l *Loader) SaveCursors(ctx context.Context, cursors []pipeline.Cursor) error {
	if err := l.ready(); err != nil {
		return err
	}
	l.isNew.Store(false)
	return l.store.SaveCursors(ctx, cursors)
}

// Settle is [Store.Settle].
func (l *Loader) Settle(ctx context.Context) error {
	if err := l.ready(); err != nil {
		return err
	}
	return l.store.Settle(ctx)
}

// Close waits for the tables and releases the connections.
func (l *Loader) Close() {
	_ = l.ready()
	l.store.Close()
}
