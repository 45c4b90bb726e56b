package pipeline

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// checkpointEvery is how much work a crash can cause to be read again.
const checkpointEvery = time.Second

// Intake runs sources into a loop, and saves their cursors behind the data.
type Intake struct {
	loop     *Loop[schemas.Event]
	store    CursorStore
	patience time.Duration
	tally    *Tally

	saving sync.Mutex // held across a save, so that cursors land in order

	mu      sync.Mutex
	cursors map[string]Cursor
	unsaved map[string]Cursor
}

// NewIntake returns an intake that knows no cursors until LoadCursors.
func NewIntake(loop *Loop[schemas.Event], store CursorStore, tally *Tally, patience time.Duration) *Intake {
	return &Intake{loop: loop, store: store, patience: patience, tally: tally, cursors: map[string]Cursor{}, unsaved: map[string]Cursor{}}
}

// LoadCursors makes the next pass resume from what the destination holds now.
func (in *Intake) LoadCursors(ctx context.Context) error {
	return Retry(ctx, "cursors", in.patience, func() error {
		cursors, err := in.store.Cursors(ctx)
		if err != nil {
			return fmt.Errorf("read cursors: %w", err)
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		clear(in.cursors)
		for _, cursor := range cursors {
			in.cursors[cursor.Key] = cursor
		}
		return nil
	})
}

// Feed returns a feed for input that arrives outside a pass, such as a webhook.
func (in *Intake) Feed(source string) *Feed { return &Feed{intake: in, source: source} }

// Failure is a source that could not be read.
type Failure struct {
	Source string
	Err    error
}

// Pass reads each source once, several at a time, and returns when all that was
// read is durable. A source that fails does not stop the others; the error is
// for the destination or ctx.
func (in *Intake) Pass(ctx context.Context, sources []Source) ([]Failure, error) {
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	results := make([]error, len(sources))
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		var readers errgroup.Group
		readers.SetLimit(min(runtime.GOMAXPROCS(0)+1, 16))
		for i, source := range sources {
			readers.Go(func() error {
				results[i] = in.read(reading, source)
				return nil
			})
		}
		_ = readers.Wait()
	}()
	if err := in.saveUntil(ctx, finished); err != nil {
		stopReading()
		<-finished
		return nil, err
	}
	var failures []Failure
	for i, err := range results {
		name := sources[i].Name()
		if err != nil {
			metrics.SourceErrors.WithLabelValues(name).Inc()
			failures = append(failures, Failure{Source: name, Err: err})
		} else {
			metrics.SourceSuccess.WithLabelValues(name).SetToCurrentTime()
		}
	}
	return failures, nil
}

func (in *Intake) read(ctx context.Context, source Source) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer in.tally.sources.Add(1)
	feed := in.Feed(source.Name())
	err := source.Read(ctx, feed)
	// What a source read before it failed is still good.
	if sendErr := feed.Send(ctx); err == nil {
		err = sendErr
	}
	return err
}

func (in *Intake) saveUntil(ctx context.Context, finished <-chan struct{}) error {
	ticker := time.NewTicker(checkpointEvery)
	defer ticker.Stop()
	for {
		select {
		case <-finished:
			return in.Flush(ctx)
		case <-in.loop.Done():
			return in.loop.Err()
		case <-ticker.C:
			if err := in.Flush(ctx); err != nil {
				return err
			}
		}
	}
}

// Flush returns nil once every sent event and every checkpoint is durable.
func (in *Intake) Flush(ctx context.Context) error {
	in.saving.Lock()
	defer in.saving.Unlock()
	in.mu.Lock()
	// Taken before the flush: each of these follows events that the flush covers.
	due := slices.Collect(maps.Values(in.unsaved))
	in.mu.Unlock()
	if err := in.loop.Flush(ctx); err != nil || len(due) == 0 {
		return err
	}
	if err := Retry(ctx, "cursors", in.patience, func() error { return in.store.SaveCursors(ctx, due) }); err != nil {
		return fmt.Errorf("save cursors: %w", err)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, cursor := range due {
		if in.unsaved[cursor.Key] == cursor {
			delete(in.unsaved, cursor.Key)
		}
	}
	return nil
}

func (in *Intake) cursor(key string) (Cursor, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	cursor, found := in.cursors[key]
	return cursor, found
}

func (in *Intake) checkpoint(cursor Cursor) {
	in.mu.Lock()
	defer in.mu.Unlock()
	// The store keeps the newest, so a clock that went back must not show.
	if last := in.cursors[cursor.Key].UpdatedAt.Add(time.Microsecond); cursor.UpdatedAt.Before(last) {
		cursor.UpdatedAt = last
	}
	in.cursors[cursor.Key], in.unsaved[cursor.Key] = cursor, cursor
}
