package kafka

import (
	"context"
	"encoding/binary"
	"fmt"
	"log/slog"
	"slices"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/kafka/rawfetch"
)

// producerIDAt is where a record batch's header has the id of its producer.
const producerIDAt = 43

// abortFilter picks out the batches of aborted transactions, which the broker
// sends like any others. It must see a partition's batches in order.
type abortFilter struct {
	// aborted holds the transactions whose control batch has not been passed.
	aborted []rawfetch.AbortedTransaction
}

// hides reports whether a batch is part of an aborted transaction, or a control batch.
func (f *abortFilter) hides(batch []byte, attributes protocol.Attributes) bool {
	if !attributes.Transactional() {
		return attributes.Control()
	}
	offset, producer := int64(binary.BigEndian.Uint64(batch)), int64(binary.BigEndian.Uint64(batch[producerIDAt:]))
	holdsBatch := func(aborted rawfetch.AbortedTransaction) bool {
		return aborted.ProducerID == producer && aborted.FirstOffset <= offset
	}
	if attributes.Control() {
		f.aborted = slices.DeleteFunc(f.aborted, holdsBatch)
		return true
	}
	return slices.ContainsFunc(f.aborted, holdsBatch)
}

// openTransactions tells a drain when it waits for a producer, not for a worker.
// An open transaction holds back all that follows it in its partition.
type openTransactions struct {
	cluster *Cluster
	topic   string
	checked time.Time
	// at is where a partition is held back, and since is when that was first seen.
	at    offsets
	since map[int]time.Time
}

// check fails once one of the pending partitions has been held back for longer
// than the cluster's patience.
func (o *openTransactions) check(ctx context.Context, committed, pending offsets) error {
	if time.Since(o.checked) < time.Second {
		return nil
	}
	o.checked = time.Now()
	// The workers report an outage.
	stable, _ := o.cluster.listOffsets(ctx, o.topic, pending.partitions(), kafkago.LastOffset, kafkago.ReadCommitted)
	for partition, offset := range stable {
		if committed[partition] < offset || offset >= pending[partition] {
			continue
		}
		if at, seen := o.at[partition]; !seen || at != offset {
			o.at[partition], o.since[partition] = offset, time.Now()
			slog.Warn("waiting for an open transaction to end", "topic", o.topic, "partition", partition, "offset", offset)
		} else if patience := o.cluster.patience; patience != pipeline.Forever && time.Since(o.since[partition]) > patience {
			return fmt.Errorf("an open transaction has held back %s/%d at offset %d for %s; drain again once its producer has committed or aborted it",
				o.topic, partition, offset, patience)
		}
	}
	return nil
}
