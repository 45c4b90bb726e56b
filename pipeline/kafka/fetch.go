package kafka

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline/kafka/rawfetch"
)

const (
	// fetchBytes bounds one round of fetches over all partitions and brokers. What
	// unpacks to more than unpackRatio times that is left for the next round. One
	// batch always gets through, however large.
	fetchBytes  = 2 << 20
	unpackRatio = 8
	fetchWait   = 100 * time.Millisecond
)

// incoming is a fetched message. A nil value is a tombstone.
type incoming struct {
	partition  int
	offset     int64
	time       time.Time
	key, value []byte
}

func (m *incoming) origin(topic string) string {
	return fmt.Sprintf("%s/%d@%d", topic, m.partition, m.offset)
}

// fetched is what one partition gave.
type fetched struct {
	partition int
	messages  []incoming
	// next is the offset to fetch after these messages.
	next int64
	err  error
}

// fetch reads what is committed after the given offsets, with one request to each leader.
// The library's Reader does not serve: it holds a connection and a buffer for
// each partition, and skips in silence what retention has deleted.
//
// A leader that has nothing may hold its reply for as long as wait.
func (c *Cluster) fetch(ctx context.Context, topic string, from offsets, wait time.Duration) ([]fetched, error) {
	partitions, err := c.partitions(ctx, topic)
	if err != nil {
		return nil, err
	}
	byLeader := map[kafkago.Broker][]int{}
	// Whichever comes first may use up the reply, so each must get its turn.
	for _, i := range rand.Perm(len(partitions)) {
		if _, wanted := from[partitions[i].ID]; wanted {
			leader := partitions[i].Leader
			byLeader[leader] = append(byLeader[leader], partitions[i].ID)
		}
	}
	if len(byLeader) == 0 {
		return nil, fmt.Errorf("topic %s: %w", topic, kafkago.UnknownTopicOrPartition)
	}
	results := make([][]fetched, len(byLeader))
	var requests errgroup.Group
	for i, ids := range slices.Collect(maps.Values(byLeader)) {
		requests.Go(func() (err error) {
			results[i], err = c.fetchFromLeader(ctx, rawfetch.Request{Topic: topic, Partitions: ids, Offsets: from,
				MaxBytes: fetchBytes / len(byLeader), MaxWait: wait, Isolation: kafkago.ReadCommitted})
			return err
		})
	}
	err = requests.Wait()
	return slices.Concat(results...), err
}

func (c *Cluster) fetchFromLeader(ctx context.Context, request rawfetch.Request) ([]fetched, error) {
	partitions, err := rawfetch.Do(ctx, c.client, request)
	if err != nil {
		return nil, err
	}
	var results []fetched
	unpacker := unpacker{room: request.MaxBytes * unpackRatio}
	for _, partition := range partitions {
		from := request.Offsets[int(partition.ID)]
		result := fetched{partition: int(partition.ID), next: from}
		if partition.ErrorCode != 0 {
			err = kafkago.Error(partition.ErrorCode)
		} else {
			err = unpacker.unpack(&result, partition.Batches, partition.AbortedTransactions)
		}
		if err != nil {
			result.err = fmt.Errorf("fetch %s/%d: %w", request.Topic, result.partition, err)
		}
		if err != nil || result.next > from {
			results = append(results, result)
		}
	}
	return results, nil
}
