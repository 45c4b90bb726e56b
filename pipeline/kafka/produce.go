package kafka

import (
	"context"
	"errors"
	"fmt"

	kafkago "github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/mergehouse/mergehouse/pipeline"
)

// producers is how many partitions are written at once.
const producers = 4

// outgoing is a message to publish. A nil value is a tombstone.
type outgoing struct {
	key   string
	value []byte
}

func (m *outgoing) Size() int { return 64 + len(m.key) + len(m.value) }

// topicWriter is a [pipeline.Sink] of messages.
type topicWriter struct {
	cluster *Cluster
	topic   string
}

// Write returns nil once every in-sync replica holds the messages. Those of one
// key keep their order.
func (w topicWriter) Write(ctx context.Context, messages []outgoing) error {
	ids, err := w.partitionIDs(ctx)
	if err != nil {
		return err
	}
	placed, partition := map[int][]outgoing{}, 0
	for i, message := range messages {
		if i == 0 || message.key != messages[i-1].key {
			// The placement of Java's client.
			partition = kafkago.Murmur2Balancer{Consistent: true}.Balance(kafkago.Message{Key: []byte(message.key)}, ids...)
		}
		placed[partition] = append(placed[partition], message)
	}
	return w.writePlaced(ctx, placed)
}

// batchWriter is a [pipeline.Sink] of the records topic's messages. Those from one partition keep their order.
type batchWriter struct{ topic topicWriter }

func (w batchWriter) Write(ctx context.Context, batches []encodedBatch) error {
	ids, err := w.topic.partitionIDs(ctx)
	if err != nil {
		return err
	}
	placed := map[int][]outgoing{}
	for i := range batches {
		partition := ids[batches[i].partition%len(ids)]
		placed[partition] = append(placed[partition], batches[i].outgoing)
	}
	return w.topic.writePlaced(ctx, placed)
}

func (w topicWriter) partitionIDs(ctx context.Context) (ids []int, err error) {
	err = w.cluster.retry(ctx, "publish", func() error {
		partitions, err := w.cluster.partitions(ctx, w.topic)
		for _, partition := range partitions {
			ids = append(ids, partition.ID)
		}
		return err
	})
	return ids, err
}

// writePlaced retries each request by itself, so that one failing partition does
// not fill the others with repeats.
func (w topicWriter) writePlaced(ctx context.Context, placed map[int][]outgoing) error {
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(producers)
	for partition, messages := range placed {
		writers.Go(func() error { return w.writePartition(ctx, partition, messages) })
	}
	return writers.Wait()
}

func (w topicWriter) writePartition(ctx context.Context, partition int, messages []outgoing) error {
	limit, err := w.cluster.limit(ctx, w.topic)
	if err != nil {
		return err
	}
	for len(messages) > 0 {
		count, bytes := 1, messages[0].Size()
		for ; count < len(messages) && bytes+messages[count].Size() <= min(pipeline.SendBytes, limit.room()); count++ {
			bytes += messages[count].Size()
		}
		err := w.cluster.retry(ctx, "publish", func() error { return w.produce(ctx, partition, messages[:count]) })
		switch {
		case errors.Is(err, kafkago.MessageSizeTooLarge):
			return fmt.Errorf("%w; the batch has %d bytes before compression and the topic's max.message.bytes was taken to be %d: "+
				"raise that setting, or give the real limit with --kafka-max-message-bytes", err, bytes, limit.bytes)
		case refusesCodec(err):
			return fmt.Errorf("%w; the cluster does not take %s batches, so set --kafka-compression to gzip or none", err, w.cluster.codec)
		case err != nil:
			return err
		}
		messages = messages[count:]
	}
	return nil
}

func recordsOf(messages []outgoing) kafkago.RecordReader {
	// Time stays zero, which means now: retention goes by it.
	records := make([]kafkago.Record, len(messages))
	for i, message := range messages {
		records[i] = kafkago.Record{Key: kafkago.NewBytes([]byte(message.key)), Value: kafkago.NewBytes(message.value)}
	}
	return kafkago.NewRecordReader(records...)
}

func (w topicWriter) produce(ctx context.Context, partition int, messages []outgoing) error {
	reply, err := w.cluster.client.Produce(ctx, &kafkago.ProduceRequest{
		Topic: w.topic, Partition: partition, Records: recordsOf(messages),
		RequiredAcks: kafkago.RequireAll, Compression: w.cluster.codec,
	})
	if err == nil {
		err = reply.Error
	}
	if err != nil {
		return fmt.Errorf("publish to %s/%d: %w", w.topic, partition, err)
	}
	if w.topic == w.cluster.events {
		w.cluster.published.add(partition, reply.BaseOffset, messages)
	}
	return nil
}
