// Package rawfetch sends a Fetch request and leaves the record batches of its
// reply packed.
//
// kafka-go's own reply unpacks every batch at once, into at least 64 KiB each, so
// a megabyte of lone events would take half a gigabyte. The library has one reply
// type for each API, so importing this package replaces it in the whole program,
// and the library's Client.Fetch then panics. A test checks that nothing calls it.
package rawfetch

import (
	"context"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"
)

func init() { protocol.Register(&fetch.Request{}, &reply{}) }

type reply struct {
	ThrottleTimeMs int32 `kafka:"min=v1,max=v11"`
	ErrorCode      int16 `kafka:"min=v7,max=v11"`
	SessionID      int32 `kafka:"min=v7,max=v11"`
	Topics         []struct {
		Topic      string      `kafka:"min=v0,max=v11"`
		Partitions []Partition `kafka:"min=v0,max=v11"`
	} `kafka:"min=v0,max=v11"`
}

func (*reply) ApiKey() protocol.ApiKey { return protocol.Fetch } //nolint:revive,staticcheck // the library's spelling

// Partition is one partition's share of a reply. The last of its batches may be cut short.
type Partition struct {
	ID                   int32                `kafka:"min=v0,max=v11"`
	ErrorCode            int16                `kafka:"min=v0,max=v11"`
	HighWatermark        int64                `kafka:"min=v0,max=v11"`
	LastStableOffset     int64                `kafka:"min=v4,max=v11"`
	LogStartOffset       int64                `kafka:"min=v5,max=v11"`
	AbortedTransactions  []AbortedTransaction `kafka:"min=v4,max=v11"`
	PreferredReadReplica int32                `kafka:"min=v11,max=v11"`
	Batches              []byte               `kafka:"min=v0,max=v11,nullable"`
}

// AbortedTransaction is a producer's batches from FirstOffset to its next control batch.
type AbortedTransaction struct {
	ProducerID  int64 `kafka:"min=v4,max=v11"`
	FirstOffset int64 `kafka:"min=v4,max=v11"`
}

// Request asks one leader for what follows an offset in each of its partitions.
type Request struct {
	Topic string
	// Partitions are served in this order, and Offsets has the start of each.
	Partitions []int
	Offsets    map[int]int64
	// MaxBytes bounds the reply, though its first batch is sent whatever its size.
	MaxBytes int
	// MaxWait is how long a leader that has nothing may hold its reply.
	MaxWait   time.Duration
	Isolation kafkago.IsolationLevel
}

// Do sends the request through the client's transport.
func Do(ctx context.Context, client *kafkago.Client, request Request) ([]Partition, error) {
	ctx, cancel := context.WithTimeout(ctx, client.Timeout)
	defer cancel()
	topic := fetch.RequestTopic{Topic: request.Topic}
	for _, id := range request.Partitions {
		topic.Partitions = append(topic.Partitions, fetch.RequestPartition{Partition: int32(id),
			FetchOffset: request.Offsets[id], PartitionMaxBytes: int32(request.MaxBytes), CurrentLeaderEpoch: -1, LogStartOffset: -1})
	}
	message, err := client.Transport.RoundTrip(ctx, client.Addr, &fetch.Request{
		ReplicaID: -1, SessionEpoch: -1, MinBytes: 1, MaxBytes: int32(request.MaxBytes), IsolationLevel: int8(request.Isolation),
		MaxWaitTime: int32(request.MaxWait.Milliseconds()), Topics: []fetch.RequestTopic{topic},
	})
	if err != nil {
		return nil, err
	}
	answer := message.(*reply)
	if answer.ErrorCode != 0 {
		return nil, kafkago.Error(answer.ErrorCode)
	}
	var partitions []Partition
	for _, topic := range answer.Topics {
		partitions = append(partitions, topic.Partitions...)
	}
	return partitions, nil
}
