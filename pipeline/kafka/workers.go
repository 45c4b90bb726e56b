package kafka

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// sourceKafka is the source of dead letters that a worker makes.
const sourceKafka = "kafka"

// Each commit forces a write. Small writes cost Kafka little and shorten the
// delay, but in ClickHouse each is a part to merge.
const (
	parseCommitEvery = 75 * time.Millisecond
	sinkCommitEvery  = 500 * time.Millisecond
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
	refusals := &refuser{stage: "parse", topic: c.events}
	stage := func(messages []incoming) []outgoing {
		events, published := make([]schemas.Event, len(messages)), time.Now()
		for i := range messages {
			var err error
			if events[i], err = schemas.DecodeEvent(messages[i].value); err != nil {
				events[i] = refusals.refuse(&messages[i], err)
			}
			if messages[i].time.Before(published) {
				published = messages[i].time
			}
		}
		records := parse(events)
		encoded := make([]outgoing, len(records))
		var buffer []byte
		for i := range records {
			record := &records[i]
			if buffer = appendRecord(buffer[:0], record, published); len(buffer) > maxRecordBytes {
				reason := fmt.Errorf("parsed, it takes %d bytes, over the limit of %d", len(buffer), maxRecordBytes)
				buffer = appendRecord(nil, &schemas.Record{Event: refusals.note(schemas.RefuseEvent(&record.Event, reason))}, published)
			}
			encoded[i] = outgoing{record.Event.Repo, bytes.Clone(buffer)}
		}
		return encoded
	}
	// The loop outlives ctx, to take the last flush.
	loop := pipeline.Start(context.WithoutCancel(ctx), "parse", stage, topicWriter{c, c.records}, c.patience)
	err := (&consumer{c, options, "parse", c.events, c.parseGroup(), parseCommitEvery, loop}).runUntil(ctx, func(ctx context.Context) error {
		return c.awaitGroup(ctx, c.events, c.parseGroup(), always)
	})
	return refusals.count.Load(), err
}

// Sink runs a worker that stores records in the database with the given id,
// until ctx ends. It returns how many messages it refused.
func (c *Cluster) Sink(ctx context.Context, store pipeline.Sink[schemas.Record], databaseID string, options WorkerOptions) (int64, error) {
	refusals := &refuser{stage: "sink", topic: c.records}
	stage := func(messages []incoming) []arrival {
		arrivals := make([]arrival, len(messages))
		for i := range messages {
			if err := decodeRecord(messages[i].value, &arrivals[i]); err != nil {
				arrivals[i] = arrival{schemas.Record{Event: refusals.refuse(&messages[i], err)}, messages[i].time}
			}
		}
		return arrivals
	}
	loop := pipeline.Start(context.WithoutCancel(ctx), "sink", stage, &timedStore{store: store}, c.patience)
	group := c.sinkGroup(databaseID)
	err := (&consumer{c, options, "sink", c.records, group, sinkCommitEvery, loop}).runUntil(ctx, func(ctx context.Context) error {
		if err := c.awaitParse(ctx); err != nil {
			return err
		}
		return c.awaitGroup(ctx, c.records, group, always)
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

// refuser turns messages that cannot be read into dead letters.
type refuser struct {
	stage, topic string
	count        atomic.Int64
}

func (r *refuser) refuse(message *incoming, reason error) schemas.Event {
	// The key, if it is a name, lets `forget` find the payload.
	repo, _ := schemas.RepoName(string(message.key))
	return r.note(schemas.Refuse(sourceKafka, repo, message.origin(r.topic), message.value, reason))
}

func (r *refuser) note(event schemas.Event) schemas.Event {
	metrics.DeadLetters.WithLabelValues(r.stage).Inc()
	// The 1st, 2nd, 4th, 8th and so on, since a whole topic may be bad.
	if count := r.count.Add(1); count&(count-1) == 0 {
		slog.Warn("dead letter", "origin", event.DeadLetter.Origin, "reason", event.DeadLetter.Reason, "so_far", count)
	}
	return event
}

// arrival is a record, and when its event was published.
type arrival struct {
	schemas.Record
	published time.Time
}

// timedStore measures the delay of what it has stored.
type timedStore struct {
	store   pipeline.Sink[schemas.Record]
	records []schemas.Record
}

func (s *timedStore) Write(ctx context.Context, arrivals []arrival) error {
	s.records = s.records[:0]
	for i := range arrivals {
		s.records = append(s.records, arrivals[i].Record)
	}
	defer clear(s.records)
	if err := s.store.Write(ctx, s.records); err != nil {
		return err
	}
	delay, now := metrics.DelaySeconds.WithLabelValues(), time.Now()
	for i := range arrivals {
		delay.Observe(now.Sub(arrivals[i].published).Seconds())
	}
	return nil
}
