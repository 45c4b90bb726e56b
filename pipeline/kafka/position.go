package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/mergehouse/mergehouse/pipeline"
)

// OffsetStore keeps a sink's position with its data. A database that is restored
// from a copy keeps its group, whose offsets are then ahead of the tables.
type OffsetStore interface {
	// Offsets leaves out the partitions that were never read and, unless isComplete, those that it knows nothing of.
	Offsets(ctx context.Context, topic string) (offsets map[int]int64, isComplete bool, err error)
	SaveOffsets(ctx context.Context, topic string, offsets map[int]int64) error
}

// behind returns the stored offsets that are lower than the claimed ones, and the claimed ones that have no stored one.
func behind(ctx context.Context, store OffsetStore, topic string, claimed offsets) (lower, unsaved offsets, err error) {
	stored, isComplete, err := store.Offsets(ctx, topic)
	if err != nil {
		return nil, nil, err
	}
	lower, unsaved = offsets{}, offsets{}
	for partition, offset := range claimed {
		held, isKnown := stored[partition]
		if held < offset && (isKnown || isComplete) {
			lower[partition] = held
		} else if !isKnown {
			unsaved[partition] = offset
		}
	}
	return lower, unsaved, nil
}

// rewind moves the group back to what the tables hold, before anything is fetched.
func (c *claim) rewind(ctx context.Context) error {
	if c.position == nil {
		return nil
	}
	// The database may be down for long, and the lag is what alerts watch.
	waiting, answered := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		_ = every(waiting, watchEvery, func() error { c.showLag(waiting, c.committed); return nil })
	})
	var lower offsets
	err := pipeline.Retry(ctx, "offsets", c.patience, func() (err error) {
		var unsaved offsets
		if lower, unsaved, err = behind(ctx, c.position, c.topic, c.committed); err != nil {
			return err
		}
		return c.position.SaveOffsets(ctx, c.topic, unsaved)
	})
	answered()
	watcher.Wait()
	if err != nil {
		return err
	}
	if len(lower) == 0 {
		slog.Info("the database holds all that is committed", "group", c.group, "generation", c.generation.ID)
		return nil
	}
	slog.Warn("the database holds less than its group has committed, as after a restore, so the rest is read again", "group", c.group, "from", lower)
	for partition, offset := range lower {
		c.sent[partition] = offset
	}
	return c.commitOffsets(ctx, lower)
}

// checkPosition ends the generation if the database was restored under a running sink.
func (c *claim) checkPosition(ctx context.Context, committed offsets) error {
	if c.position == nil {
		return nil
	}
	lower, _, err := behind(ctx, c.position, c.topic, committed)
	if len(lower) > 0 {
		return fmt.Errorf("the database has gone back in %s; %w", c.topic, errRejoin)
	}
	return err
}

// savePosition must follow the flush of what is due, and precede its commit.
func (c *claim) savePosition(ctx context.Context, due, committed offsets) error {
	if c.position == nil {
		return nil
	}
	return pipeline.Retry(ctx, "offsets", c.patience, func() error {
		if err := c.checkPosition(ctx, committed); err != nil {
			return err
		}
		return c.position.SaveOffsets(ctx, c.topic, due)
	})
}

// Unstored returns how many messages a database's group has committed that the database does not hold.
func (c *Cluster) Unstored(ctx context.Context, databaseID string, store OffsetStore) (messages int64, err error) {
	committed, err := c.committed(ctx, c.records, c.sinkGroup(databaseID))
	if err != nil {
		return 0, err
	}
	var lower offsets
	err = pipeline.Retry(ctx, "offsets", c.patience, func() (err error) {
		lower, _, err = behind(ctx, store, c.records, committed)
		return err
	})
	for partition, offset := range lower {
		messages += committed[partition] - offset
	}
	return messages, err
}

// awaitRewind keeps a drain from taking offsets that are ahead of the tables for its goal.
func (c *Cluster) awaitRewind(ctx context.Context, databaseID string, store OffsetStore) error {
	err := every(ctx, pollEvery, func() error {
		messages, err := c.Unstored(ctx, databaseID, store)
		if err == nil && messages == 0 {
			return errDone
		}
		return err
	})
	if errors.Is(err, errDone) {
		return nil
	}
	return err
}

// RecordsTopic is the name of the topic that sinks read.
func (c *Cluster) RecordsTopic() string { return c.records }
