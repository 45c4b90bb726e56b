package kafka

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
	"golang.org/x/sync/errgroup"
)

const (
	// fetchBytes bounds one round of fetches over all partitions and brokers; a
	// broker still sends one whole batch, however large. It is small because the
	// library unpacks all of a reply at once, into at least 64 KiB for each batch.
	fetchBytes = 128 << 10
	fetchWait  = 100 * time.Millisecond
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
	reply := message.(*fetch.Response)
	if reply.ErrorCode != 0 {
		return nil, kafkago.Error(reply.ErrorCode)
	}
	var results []fetched
	for _, topic := range reply.Topics {
		for _, partition := range topic.Partitions {
			result := fetched{partition: int(partition.Partition), next: from[int(partition.Partition)]}
			if partition.ErrorCode != 0 {
				result.err = fmt.Errorf("fetch %s/%d: %w", topic.Topic, result.partition, kafkago.Error(partition.ErrorCode))
			} else if batches, some := partition.RecordSet.Records.(*protocol.RecordStream); some {
				result.unpack(batches.Records)
			} else {
				continue
			}
			results = append(results, result)
		}
	}
	return results, nil
}

// unpack copies the messages out of the library's pooled pages. Reading them
// cannot fail: they are in memory, and their checksum has been verified.
func (f *fetched) unpack(batches []protocol.RecordReader) {
	from := f.next
	// The first batch spans from, even if compaction has emptied it.
	f.next++
	for _, batch := range batches {
		_, isMarker := batch.(*protocol.ControlBatch) // the end of a transaction
		for record, err := batch.ReadRecord(); err == nil; record, err = batch.ReadRecord() {
			key, value := take(record.Key), take(record.Value)
			if record.Offset >= from && !isMarker {
				f.messages = append(f.messages, incoming{f.partition, record.Offset, record.Time, key, value})
			}
			f.next = max(f.next, record.Offset+1)
		}
	}
}

func take(field protocol.Bytes) []byte {
	if field == nil {
		return nil
	}
	defer field.Close()
	data, _ := protocol.ReadAll(field)
	return data
}
