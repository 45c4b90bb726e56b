package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
)

const (
	watchEvery = 2 * time.Second
	// pouringBytes in one of the sink's ticks is a backlog or a backfill: about 15,000 records a second.
	pouringBytes = 1 << 20
	// commitBytes are committed at once. They are about 50,000 rows, and ClickHouse
	// spends more on each row of a larger insert.
	commitBytes = 18 << 20
)

// errRejoin ends a generation without ending the worker.
var errRejoin = errors.New("joining the group again")

// claim is the partitions that a consumer holds for one generation.
type claim struct {
	*consumer
	generation *kafkago.Generation
	// taken counts the bytes that were fetched since the last commit began.
	taken atomic.Int64

	mu sync.Mutex
	// sent is how far each partition has gone into the loop, and committed how
	// far the group knows it to be stored.
	sent, committed offsets
}

func newClaim(c *consumer, generation *kafkago.Generation) *claim {
	start := offsets{}
	for _, assigned := range generation.Assignments[c.topic] {
		// With no commit, start at 0 and not at "the first offset": if they
		// differ, messages are gone, and that must not pass in silence.
		start[assigned.ID] = max(assigned.Offset, 0)
	}
	return &claim{consumer: c, generation: generation, sent: start, committed: maps.Clone(start)}
}

// work consumes until held ends, then commits what it can. Dealt is how many
// partitions this member shared out as the leader, or -1.
func (c *claim) work(held context.Context, dealt int) error {
	slog.Info("joined", "group", c.group, "generation", c.generation.ID, "partitions", c.sent.partitions())
	defer func() {
		for partition := range c.sent {
			metrics.Lag.DeleteLabelValues(c.stage, strconv.Itoa(partition))
		}
	}()
	if err := c.rewind(held); errors.Is(err, errRejoin) || held.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	c.Ready()
	// A commit outlives held by a grace that ends before the group evicts us.
	settling, giveUp := context.WithCancel(context.WithoutCancel(held))
	defer giveUp()
	tasks, ctx := errgroup.WithContext(held)
	context.AfterFunc(ctx, func() { time.AfterFunc(min(settleTime, c.SessionTimeout*6/10), giveUp) })
	tasks.Go(func() error { return c.feed(ctx) })
	tasks.Go(func() error { return every(ctx, watchEvery, func() error { return c.watch(ctx, dealt) }) })
	tasks.Go(func() error { return c.keepCommitting(ctx, settling) })
	err := tasks.Wait()
	if last := c.commit(settling); last != nil && c.loop.Err() == nil {
		slog.Warn("the last messages were not committed, and will be read again", "group", c.group, "error", last)
	}
	if errors.Is(err, errRejoin) || held.Err() != nil {
		return nil
	}
	return err
}

// every calls step at once and then at each interval, until it fails or ctx ends.
func every(ctx context.Context, interval time.Duration, step func() error) error {
	for {
		next := time.After(interval)
		if err := step(); err != nil {
			return err
		}
		select {
		case <-next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (c *claim) snapshot() (sent, committed offsets) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.sent), maps.Clone(c.committed)
}

// feed moves messages into the loop. It blocks while the loop is full, which is
// what bounds memory.
func (c *claim) feed(ctx context.Context) error {
	wait, wasMissing := fetchWait, false
	for ctx.Err() == nil {
		from, _ := c.snapshot()
		if len(from) == 0 {
			return nil
		}
		var results []fetched
		returned := false
		err := c.retry(ctx, "fetch", func() (err error) {
			results, err = c.fetch(ctx, c.topic, from, wait)
			missing := topicIsMissing(results, err)
			if returned = wasMissing && !missing && err == nil; returned {
				return nil
			}
			wasMissing = wasMissing || missing
			return c.triage(ctx, results, err)
		})
		if err != nil {
			return err
		}
		if returned {
			// It may be a new topic, in which our offsets would skip messages. The broker has then dropped the group's.
			return errRejoin
		}
		// While any broker has a backlog, an idle one must not hold up the round.
		if wait = 0; len(results) == 0 {
			wait = fetchWait
		}
		c.idle.Store(len(results) == 0)
		if err := c.send(ctx, results); err != nil {
			return err
		}
		if c.taken.Load() >= commitBytes {
			c.commitNow()
		}
	}
	return nil
}

func topicIsMissing(results []fetched, err error) bool {
	return errors.Is(err, kafkago.UnknownTopicOrPartition) ||
		slices.ContainsFunc(results, func(result fetched) bool { return errors.Is(result.err, kafkago.UnknownTopicOrPartition) })
}

// triage returns the error that a round of fetches must be retried for or end
// with. A passing error is left for the next round if other partitions moved.
func (c *claim) triage(ctx context.Context, results []fetched, err error) error {
	moved := false
	for i := range results {
		result := &results[i]
		if errors.Is(result.err, kafkago.OffsetOutOfRange) {
			result.next, result.err = c.crossGap(ctx, result.partition, result.next)
		}
		if result.err != nil && !pipeline.IsTransient(c.classify(result.err)) {
			return result.err
		}
		moved = moved || result.err == nil
		if err == nil {
			err = result.err
		}
	}
	if moved {
		return nil
	}
	return err
}

func (c *claim) send(ctx context.Context, results []fetched) error {
	var batch []incoming
	bytes := 0
	for _, result := range results {
		for _, message := range result.messages {
			batch = append(batch, message)
			c.taken.Add(int64(len(message.value)))
			if bytes += len(message.value); bytes >= pipeline.SendBytes {
				if err := c.loop.Send(ctx, batch); err != nil {
					return err
				}
				batch, bytes = nil, 0
			}
		}
	}
	if len(batch) > 0 {
		if err := c.loop.Send(ctx, batch); err != nil {
			return err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, result := range results {
		if result.err == nil {
			c.sent[result.partition] = result.next
		}
	}
	return nil
}

// keepCommitting commits at the worker's pace until ctx ends. A commit may outlast
// ctx, but not settling.
func (c *claim) keepCommitting(ctx, settling context.Context) error {
	for ticks, due := int64(0), time.Tick(c.commitEvery); ; {
		select {
		case <-due:
			if ticks++; ticks <= c.holds && c.taken.Load() >= ticks*pouringBytes {
				continue
			}
		case <-c.hurry:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		ticks = 0
		c.taken.Store(0)
		if err := c.commit(settling); err != nil {
			return err
		}
	}
}

// commit moves the group's offsets up to what the next hop has accepted.
func (c *claim) commit(ctx context.Context) error {
	// Taken before the flush, which therefore covers all of it.
	due, committed := c.snapshot()
	maps.DeleteFunc(due, func(partition int, offset int64) bool { return offset == committed[partition] })
	if len(due) == 0 {
		return nil
	}
	if err := c.loop.Flush(ctx); err != nil {
		return err
	}
	if err := c.savePosition(ctx, due, committed); err != nil {
		return err
	}
	return c.commitOffsets(ctx, due)
}

func (c *claim) commitOffsets(ctx context.Context, due offsets) error {
	reply := make(chan error, 1)
	// The request names our generation, so the broker refuses it once we are evicted.
	go func() { reply <- c.generation.CommitOffsets(map[string]map[int]int64{c.topic: due}) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-reply:
		if err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			maps.Copy(c.committed, due)
			return nil
		}
		if err = c.classify(fmt.Errorf("commit offsets of %s: %w", c.group, err)); pipeline.IsTransient(err) {
			return fmt.Errorf("%w; %w", err, errRejoin)
		}
		return err
	}
}

// watch keeps the lag current even while feed is blocked, and has added
// partitions dealt out. It leaves it to feed to report an outage.
func (c *claim) watch(ctx context.Context, dealt int) error {
	if partitions, _ := c.partitions(ctx, c.topic); dealt >= 0 && len(partitions) > dealt {
		return errRejoin
	}
	_, committed := c.snapshot()
	c.showLag(ctx, committed)
	ctx, cancel := context.WithTimeout(ctx, watchEvery)
	defer cancel()
	if err := c.checkPosition(ctx, committed); errors.Is(err, errRejoin) {
		return err
	}
	return nil
}

func (c *claim) showLag(ctx context.Context, committed offsets) {
	ends, _ := c.bounds(ctx, c.topic, committed.partitions(), kafkago.LastOffset)
	for partition, end := range ends {
		metrics.Lag.WithLabelValues(c.stage, strconv.Itoa(partition)).Set(float64(max(0, end-committed[partition])))
	}
}
