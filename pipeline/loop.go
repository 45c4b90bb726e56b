package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
)

const (
	// queueLength bounds the batches between Send and the sink. With senders that
	// keep to about [SendBytes], it bounds memory however slow the sink is.
	queueLength = 16
	// SendBytes is the size of batch that Send is tuned for.
	SendBytes = 512 << 10
)

var errClosed = errors.New("the pipeline is closed")

// Loop carries batches through a stage into a sink, in the order they were
// sent. Stages run in parallel, and small batches are joined into large writes.
type Loop[In any] struct {
	name    string
	enqueue func(ctx context.Context, batch []In, flushed chan struct{}) error
	stop    context.CancelCauseFunc
	done    chan struct{}
	err     error // set before done is closed
}

// sized is a pointer to an item that knows roughly how much memory it holds.
type sized[T any] interface {
	*T
	Size() int
}

// counted is an item that stands for several events or records.
type counted interface{ Count() int }

func count[T any](batch []T) int {
	if _, several := any((*T)(nil)).(counted); !several {
		return len(batch)
	}
	total := 0
	for i := range batch {
		total += any(&batch[i]).(counted).Count()
	}
	return total
}

// Batching says when a write starts without a Flush.
type Batching struct {
	// Bytes is the size of a full write.
	Bytes int
	// Linger is how long its first item may wait.
	Linger time.Duration
}

var (
	// Live is for rows that somebody is waiting for.
	Live = Batching{Bytes: 16 << 20, Linger: 200 * time.Millisecond}
	// Bulk is for a job. It leaves a server fewer parts to write and to merge.
	Bulk = Batching{Bytes: Live.Bytes, Linger: checkpointEvery}
)

// parcel is one place in the queue: a batch that a stage is working on, or a flush.
type parcel[Out any] struct {
	batch   chan []Out
	flushed chan struct{}
}

// Start runs a loop until Close, the end of ctx, or an error of the sink that is
// not transient or outlasts patience. The name is the stage label of its metrics.
func Start[In, Out any, P sized[Out]](ctx context.Context, name string, stage Stage[In, Out], sink Sink[Out], patience time.Duration) *Loop[In] {
	return StartBatching[In, Out, P](ctx, name, stage, sink, patience, Live)
}

// StartBatching is [Start] for a caller that sizes and times the writes itself.
func StartBatching[In, Out any, P sized[Out]](ctx context.Context, name string, stage Stage[In, Out], sink Sink[Out], patience time.Duration, batching Batching) *Loop[In] {
	ctx, stop := context.WithCancelCause(ctx)
	queue := make(chan parcel[Out], queueLength)
	loop := &Loop[In]{name: name, stop: stop, done: make(chan struct{})}
	loop.enqueue = func(ctx context.Context, batch []In, flushed chan struct{}) error {
		next := parcel[Out]{batch: make(chan []Out, 1), flushed: flushed}
		select {
		case queue <- next:
		case <-loop.done:
			return loop.err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if len(batch) == 0 {
			close(next.batch)
		} else {
			go func() { next.batch <- stage(batch) }()
		}
		return nil
	}
	go func() {
		defer close(loop.done)
		loop.err = drain[Out, P](ctx, queue, batching, func(batch []Out) error {
			began := time.Now()
			if err := Retry(ctx, name, patience, func() error { return sink.Write(ctx, batch) }); err != nil {
				return err
			}
			metrics.WriteSeconds.WithLabelValues(name).Observe(time.Since(began).Seconds())
			written := float64(count(batch))
			metrics.BatchSize.WithLabelValues(name).Observe(written)
			metrics.EventsOut.WithLabelValues(name).Add(written)
			return nil
		})
	}()
	return loop
}

// drain joins queued batches and writes them until ctx ends or a write fails.
func drain[Out any, P sized[Out]](ctx context.Context, queue <-chan parcel[Out], batching Batching, write func([]Out) error) error {
	var (
		pending []Out
		bytes   int
		waiting []chan struct{}
		due     <-chan time.Time
	)
	for {
		select {
		case next := <-queue:
			batch := <-next.batch
			for i := range batch {
				bytes += P(&batch[i]).Size()
			}
			pending = append(pending, batch...)
			if next.flushed != nil {
				waiting = append(waiting, next.flushed)
			}
			if due == nil {
				due = time.After(batching.Linger)
			}
			// A flush lets whatever is already queued share its write.
			if bytes < batching.Bytes && (len(waiting) == 0 || len(queue) > 0) {
				continue
			}
		case <-due:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if len(pending) > 0 {
			if err := write(pending); err != nil {
				return err
			}
		}
		for _, flushed := range waiting {
			close(flushed)
		}
		clear(pending)
		pending, bytes, waiting, due = pending[:0], 0, nil, nil
	}
}

// Send queues a batch and takes ownership of it. It blocks while the queue is
// full. The batch is not durable until a later Flush returns nil.
func (l *Loop[In]) Send(ctx context.Context, batch []In) error {
	metrics.EventsIn.WithLabelValues(l.name).Add(float64(len(batch)))
	return l.enqueue(ctx, batch, nil)
}

// Flush returns nil once everything sent before it is durable. Only then may a
// cursor or offset move. Flushes from many goroutines share one write.
func (l *Loop[In]) Flush(ctx context.Context) error {
	flushed := make(chan struct{})
	if err := l.enqueue(ctx, nil, flushed); err != nil {
		return err
	}
	select {
	case <-flushed:
		return nil
	case <-l.done:
		return l.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Done is closed when the loop has stopped. Err then says why.
func (l *Loop[In]) Done() <-chan struct{} { return l.done }

// Err returns why the loop stopped, or nil while it runs.
func (l *Loop[In]) Err() error {
	select {
	case <-l.done:
		return l.err
	default:
		return nil
	}
}

// Close stops the loop and drops whatever was not flushed.
func (l *Loop[In]) Close() {
	l.stop(errClosed)
	<-l.done
}

// Pass is the stage of a loop that only moves batches.
func Pass[T any](batch []T) []T { return batch }
