package kafka

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// pace says when a worker writes. Each commit forces a write, so Linger is only a backstop.
type pace struct {
	pipeline.Batching
	commitEvery time.Duration
	// holds is how many commits in a row may be left out while messages pour in.
	holds int64
}

// Small writes cost Kafka little and shorten the delay. In ClickHouse each is a
// part, and merging parts costs more than inserting them.
var (
	parsePace = pace{Batching: pipeline.Batching{Bytes: 4 << 20, Linger: time.Second}, commitEvery: 75 * time.Millisecond}
	sinkPace  = pace{Batching: pipeline.Batching{Bytes: 32 << 20, Linger: time.Second}, commitEvery: 200 * time.Millisecond, holds: 3}
)

// WorkerOptions are the settings that both kinds of worker share.
type WorkerOptions struct {
	// Drain ends the worker once its group has committed all that was published before it started.
	Drain bool
	// SkipLost goes on past messages that the topic no longer holds.
	SkipLost bool
	// SessionTimeout is how long a silent worker keeps its partitions.
	SessionTimeout time.Duration
	// Ready is called each time that the worker has joined its group.
	Ready func()
}

// Parse runs a worker that turns events into records, until ctx ends. It returns
// how many messages it refused.
func (c *Cluster) Parse(ctx context.Context, parse pipeline.Stage[schemas.Event, schemas.Record], options WorkerOptions) (int64, error) {
	limit, err := c.limit(ctx, c.records)
	if err != nil {
		return 0, err
	}
	stage := &parseStage{parse, refuser{stage: "parse", topic: c.events}, limit}
	// The loop outlives ctx, to take the last flush.
	loop := pipeline.StartBatching(context.WithoutCancel(ctx), "parse", stage.batches, batchWriter{topicWriter{c, c.records}}, c.patience, parsePace.Batching)
	worker := newConsumer(c, options, "parse", c.events, c.parseGroup(), parsePace, loop)
	err = worker.runUntil(ctx, worker.awaitEnd)
	return stage.refusals.count.Load(), err
}

// Sink runs a worker that stores records in the database with the given id,
// until ctx ends. It returns how many messages it refused.
func (c *Cluster) Sink(ctx context.Context, store pipeline.Sink[schemas.Record], databaseID string, options WorkerOptions) (int64, error) {
	refusals := &refuser{stage: "sink", topic: c.records}
	loop := pipeline.StartBatching(context.WithoutCancel(ctx), "sink", refusals.decodeBatches, batchStore{&forgetFilter{cluster: c, store: store}, c.CursorStore()}, c.patience, sinkPace.Batching)
	worker := newConsumer(c, options, "sink", c.records, c.sinkGroup(databaseID), sinkPace, loop)
	worker.position, _ = store.(OffsetStore)
	err := worker.runUntil(ctx, func(ctx context.Context) error {
		if worker.position != nil {
			if err := c.awaitRewind(ctx, databaseID, worker.position); err != nil {
				return err
			}
		}
		if err := c.awaitParse(ctx); err != nil {
			return err
		}
		return worker.awaitEnd(ctx)
	})
	return refusals.count.Load(), err
}

// runUntil runs the consumer and closes its loop. With Drain, it stops when drained returns.
func (c *consumer) runUntil(ctx context.Context, drained func(context.Context) error) error {
	defer within(time.Second, c.loop.Close)
	if !c.Drain {
		return c.run(ctx)
	}
	tasks, ctx := errgroup.WithContext(ctx)
	ctx, stop := context.WithCancel(ctx)
	tasks.Go(func() error { return c.run(ctx) })
	tasks.Go(func() error {
		err := drained(ctx)
		if err == nil {
			stop()
		}
		return err
	})
	defer stop()
	return tasks.Wait()
}
