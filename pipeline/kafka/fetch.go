package kafka

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"golang.org/x/sync/errgroup"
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

// fetch reads what follows the given offsets, with one request to each leader.
// The library's Reader does not serve: it holds a connection and a buffer for
// each partition, and skips in silence what retention has deleted.
//
// A leader that has nothing may hold its reply for as long as wait.
func (c *Cluster) fetch(ctx context.Context, topic string, from offsets, wait time.Duration) ([]fetched, error) {
	partitions, err := c.partitions(ctx, topic)
	if err != nil {
		return nil, err
	}
	byLeader := map[kafkago.Broker][]fetch.RequestPartition{}
	// Whichever comes first may use up the reply, so each must get its turn.
	for _, i := range rand.Perm(len(partitions)) {
		if offset, wanted := from[partitions[i].ID]; wanted {
			leader := partitions[i].Leader
			byLeader[leader] = append(byLeader[leader], fetch.RequestPartition{Partition: int32(partitions[i].ID),
				FetchOffset: offset, PartitionMaxBytes: fetchBytes, CurrentLeaderEpoch: -1, LogStartOffset: -1})
		}
	}
	if len(byLeader) == 0 {
		return nil, fmt.Errorf("topic %s: %w", topic, kafkago.UnknownTopicOrPartition)
	}
	results := make([][]fetched, len(byLeader))
	var requests errgroup.Group
	for i, asks := range slices.Collect(maps.Values(byLeader)) {
		requests.Go(func() (err error) {
			results[i], err = c.fetchFromLeader(ctx, from, &fetch.Request{
				ReplicaID: -1, SessionEpoch: -1, MinBytes: 1, MaxBytes: int32(fetchBytes / len(byLeader)),
				MaxWaitTime: int32(wait.Milliseconds()), Topics: []fetch.RequestTopic{{Topic: topic, Partitions: asks}},
			})
			return err
		})
	}
	err = requests.Wait()
	return slices.Concat(results...), err
}

func (c *Cluster) fetchFromLeader(ctx context.Context, from offsets, request *fetch.Request) ([]fetched, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	message, err := c.transport.RoundTrip(ctx, c.client.Addr, request)
	if err != nil {
		return nil, err
	}
	reply := message.(*fetchReply)
	if reply.ErrorCode != 0 {
		return nil, kafkago.Error(reply.ErrorCode)
	}
	var results []fetched
	unpacker := unpacker{room: int(request.MaxBytes) * unpackRatio}
	for _, topic := range reply.Topics {
		for _, partition := range topic.Partitions {
			result := fetched{partition: int(partition.Partition), next: from[int(partition.Partition)]}
			from := result.next
			var err error
			if partition.ErrorCode != 0 {
				err = kafkago.Error(partition.ErrorCode)
			} else {
				err = unpacker.unpack(&result, partition.Batches)
			}
			if err != nil {
				result.err = fmt.Errorf("fetch %s/%d: %w", topic.Topic, result.partition, err)
			}
			if err != nil || result.next > from {
				results = append(results, result)
			}
		}
	}
	return results, nil
}
