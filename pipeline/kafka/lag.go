package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	kafkago "github.com/segmentio/kafka-go"
)

const (
	pollEvery = 40 * time.Millisecond
	// parseGrace is how long a draining sink waits for a parse worker to appear.
	parseGrace = 5 * time.Second
)

var errDone = errors.New("done")

// Lags returns how many messages the parse group, and the sink group of a
// database, have yet to commit.
func (c *Cluster) Lags(ctx context.Context, databaseID string) (parse, sink int64, err error) {
	if parse, err = c.lag(ctx, c.events, c.parseGroup()); err != nil {
		return 0, 0, err
	}
	sink, err = c.lag(ctx, c.records, c.sinkGroup(databaseID))
	return parse, sink, err
}

func (c *Cluster) lag(ctx context.Context, topic, group string) (lag int64, err error) {
	committed, ends, err := c.progress(ctx, topic, group)
	for partition, end := range ends {
		lag += max(0, end-committed[partition])
	}
	return lag, err
}

// progress returns a group's offsets and, read after them, the topic's ends.
func (c *Cluster) progress(ctx context.Context, topic, group string) (committed, ends offsets, err error) {
	if committed, err = c.committed(ctx, topic, group); err != nil {
		return nil, nil, err
	}
	err = c.retry(ctx, "offsets", func() (err error) {
		ends, err = c.ends(ctx, topic)
		return err
	})
	return committed, ends, err
}

func (c *Cluster) committed(ctx context.Context, topic, group string) (offsets, error) {
	found := offsets{}
	return found, c.retry(ctx, "offsets", func() error {
		reply, err := c.client.OffsetFetch(ctx, &kafkago.OffsetFetchRequest{GroupID: group})
		if err != nil {
			return err
		}
		err = reply.Error
		for _, partition := range reply.Topics[topic] {
			found[partition.Partition] = max(0, partition.CommittedOffset)
			err = errors.Join(err, partition.Error)
		}
		if err != nil {
			return fmt.Errorf("offsets of %s: %w", group, err)
		}
		return nil
	})
}

// awaitGroup returns once a group, through any of its members, has committed all
// that the topic holds now. While it has not, keepWaiting may end the wait.
func (c *Cluster) awaitGroup(ctx context.Context, topic, group string, keepWaiting func() bool) error {
	before, pending, err := c.progress(ctx, topic, group)
	if err != nil {
		return err
	}
	open := openTransactions{cluster: c, topic: topic, checked: time.Now(), at: offsets{}, since: map[int]time.Time{}}
	err = every(ctx, pollEvery, func() error {
		committed, err := c.committed(ctx, topic, group)
		if err != nil {
			return err
		}
		maps.DeleteFunc(pending, func(partition int, end int64) bool {
			// An offset past the end is a gap, which its owner has yet to deal with.
			return committed[partition] >= end && (before[partition] <= end || committed[partition] != before[partition])
		})
		if len(pending) == 0 || !keepWaiting() {
			return errDone
		}
		return open.check(ctx, committed, pending)
	})
	if errors.Is(err, errDone) {
		return nil
	}
	return err
}

// awaitParse waits for the parse group, so that `parse --drain` and `sink --drain`
// can start together. It gives up if that group stays empty.
func (c *Cluster) awaitParse(ctx context.Context) error {
	seen := time.Now()
	return c.awaitGroup(ctx, c.events, c.parseGroup(), func() bool {
		if time.Since(seen) < parseGrace {
			return true
		}
		reply, err := c.client.DescribeGroups(ctx, &kafkago.DescribeGroupsRequest{GroupIDs: []string{c.parseGroup()}})
		if err == nil && len(reply.Groups) == 1 && (reply.Groups[0].GroupState == "Empty" || reply.Groups[0].GroupState == "Dead") {
			slog.Warn("events are waiting, but no parse worker is running; draining only the records", "topic", c.events)
			return false
		}
		seen = time.Now()
		return true
	})
}
