package pipeline

import (
	"cmp"
	"context"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
)

const (
	// checkpointEvery is how much work a crash can cause to be read again.
	checkpointEvery = time.Second
	// Grace is how long a stopped run may take to store what it has read.
	Grace = 7 * time.Second
)

// Failure is a source that could not be read.
type Failure struct {
	Source string
	Err    error
}

// Pass reads each source once, several at a time, and returns when all that was
// read is durable. A source that fails does not stop the others; the error is
// for the destination or ctx.
func (in *Intake) Pass(ctx context.Context, sources []Source) ([]Failure, error) {
	results := make([]error, len(sources))
	turns := newTurns()
	err := in.supervise(ctx, 0, func(ctx context.Context) {
		var readers sync.WaitGroup
		for i, source := range sources {
			turns <- struct{}{}
			readers.Go(func() {
				defer func() { <-turns }()
				results[i] = in.read(ctx, source)
			})
		}
		readers.Wait()
	})
	if err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, context.Cause(ctx))
	}
	var failures []Failure
	for i, err := range results {
		if err != nil {
			failures = append(failures, Failure{Source: sources[i].Name(), Err: err})
		}
	}
	return failures, nil
}

// Follow reads each source again and again, an interval apart and at its own
// pace, until ctx ends or the destination fails. It returns nil if all that was
// read is durable. A source that fails is logged and tried again.
func (in *Intake) Follow(ctx context.Context, sources []Source, interval time.Duration) error {
	turns := newTurns()
	// Cursors are read again as often, so that `forget` takes effect.
	return in.supervise(ctx, interval, func(ctx context.Context) {
		var readers sync.WaitGroup
		for _, source := range sources {
			readers.Go(func() {
				for ctx.Err() == nil {
					// A turn spreads the load. A source that waits out a rate limit may
					// hold one for long, so nobody waits for more than an interval.
					release := func() {}
					select {
					case turns <- struct{}{}:
						release = func() { <-turns }
					case <-time.After(max(interval, time.Minute)):
					}
					if err := in.read(ctx, source); err != nil && ctx.Err() == nil {
						slog.Error("source failed", "source", source.Name(), "error", err, "retry_in", interval)
					}
					release()
					select {
					case <-time.After(interval):
					case <-ctx.Done():
					}
				}
			})
		}
		<-ctx.Done()
		readers.Wait()
	})
}

func newTurns() chan struct{} { return make(chan struct{}, min(runtime.GOMAXPROCS(0)+2, 16)) }

func (in *Intake) read(ctx context.Context, source Source) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer in.tally.sources.Add(1)
	feed := in.Feed(source.Name())
	// What a source read before it failed is still good.
	if err := cmp.Or(source.Read(ctx, feed), feed.Send(ctx)); err != nil {
		metrics.SourceErrors.WithLabelValues(source.Name()).Inc()
		return err
	}
	metrics.SourceSuccess.WithLabelValues(source.Name()).SetToCurrentTime()
	return nil
}

// supervise saves checkpoints while read runs, and ends with a flush. When ctx
// ends, reading stops at once and storing has [Grace] to finish.
func (in *Intake) supervise(ctx context.Context, reloadEvery time.Duration, read func(context.Context)) error {
	storing, stopStoring := context.WithCancel(context.WithoutCancel(ctx))
	defer stopStoring()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(Grace, stopStoring) })()
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		read(reading)
	}()

	checkpoint, reload := time.Tick(checkpointEvery), time.Tick(reloadEvery)
	for {
		var err error
		select {
		case <-finished:
			return in.Flush(storing)
		case <-ctx.Done(): // a source may be stuck in a read, as of standard input
			return in.Flush(storing)
		case <-in.loop.Done():
			return in.loop.Err()
		case <-checkpoint:
			err = in.Flush(storing)
		case <-reload:
			err = in.LoadCursors(storing)
		}
		if err != nil {
			return err
		}
	}
}
