package kafka

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/pipeline"
)

const (
	// A worker that is told to stop gets settleTime to flush and commit, then
	// leaveTime to leave its group. Together they stay under ten seconds.
	settleTime = 5 * time.Second
	leaveTime  = 1500 * time.Millisecond

	rejoinPause = 250 * time.Millisecond
)

// consumer is a member of a group that feeds one topic to a loop.
type consumer struct {
	*Cluster
	WorkerOptions
	stage, topic, group string
	pace
	loop *pipeline.Loop[incoming]
	// position is nil for a parse worker.
	position OffsetStore

	// idle is set while the topic has nothing more for this member.
	idle  atomic.Bool
	hurry chan struct{}
}

func newConsumer(cluster *Cluster, options WorkerOptions, stage, topic, group string, pace pace, loop *pipeline.Loop[incoming]) *consumer {
	return &consumer{Cluster: cluster, WorkerOptions: options, stage: stage, topic: topic, group: group, pace: pace, loop: loop, hurry: make(chan struct{}, 1)}
}

// awaitEnd returns once the group has committed all that the topic holds now.
// When there is no more to read, it does not wait for the next commit to be due.
func (c *consumer) awaitEnd(ctx context.Context) error {
	return c.awaitGroup(ctx, c.topic, c.group, func() bool {
		if c.idle.Load() {
			c.commitNow()
		}
		return true
	})
}

func (c *consumer) commitNow() {
	select {
	case c.hurry <- struct{}{}:
	default:
	}
}

// run consumes until ctx ends, which is no error, or until the loop or the
// cluster fails for good.
func (c *consumer) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		<-c.loop.Done()
		stop()
	}()
	balancer := &countingBalancer{}
	group, err := kafkago.NewConsumerGroup(kafkago.ConsumerGroupConfig{
		ID: c.group, Topics: []string{c.topic}, Brokers: c.config.Brokers, Dialer: c.dialer,
		GroupBalancers:    []kafkago.GroupBalancer{balancer},
		SessionTimeout:    c.SessionTimeout,
		RebalanceTimeout:  c.SessionTimeout,
		HeartbeatInterval: min(c.SessionTimeout/10, time.Second),
		JoinGroupBackoff:  rejoinPause,
	})
	if err != nil {
		return err
	}
	defer within(leaveTime, func() { _ = group.Close() })
	for err == nil && ctx.Err() == nil {
		var generation *kafkago.Generation
		err = c.retry(ctx, "join", func() (err error) {
			generation, err = group.Next(ctx)
			return err
		})
		if err == nil {
			err = c.serve(ctx, generation, int(balancer.partitions.Swap(0))-1)
		}
	}
	if loopErr := c.loop.Err(); loopErr != nil {
		return loopErr
	}
	if errors.Is(err, context.Cause(ctx)) {
		return nil
	}
	return err
}

// serve works through one generation of the group. The library waits for it
// before it joins again, so it can still commit.
func (c *consumer) serve(ctx context.Context, generation *kafkago.Generation, dealt int) error {
	done := make(chan error, 1)
	generation.Start(func(membership context.Context) {
		ctx, end := context.WithCancel(ctx)
		defer end()
		defer context.AfterFunc(membership, end)()
		done <- newClaim(c, generation).work(ctx, dealt)
	})
	return <-done
}

// within waits for a call that cannot be cancelled, but only so long.
func within(limit time.Duration, call func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		call()
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}

// countingBalancer notes how many partitions the group's leader dealt out, so
// that it can tell when the topic has more. The library's own watcher counts
// them later, and misses any that appear in between.
type countingBalancer struct {
	kafkago.RoundRobinGroupBalancer
	// partitions is the count plus one, and 0 on a member that is not the leader.
	partitions atomic.Int64
}

func (b *countingBalancer) AssignGroups(members []kafkago.GroupMember, partitions []kafkago.Partition) kafkago.GroupMemberAssignments {
	b.partitions.Store(int64(len(partitions)) + 1)
	return b.RoundRobinGroupBalancer.AssignGroups(members, partitions)
}
