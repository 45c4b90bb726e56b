package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/format1"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/schemas/protobuf"
)

// encodedBatch is a message on its way to the records topic. Its partition is that of its events.
type encodedBatch struct {
	outgoing
	partition, records int
}

func (b *encodedBatch) Count() int { return b.records }

// encodeBatch fails if the records take more than maxBatchBytes, or do not fit in the topic.
func encodeBatch(records []schemas.Record, published time.Time, limit sizeLimit) (encodedBatch, error) {
	value := protobuf.AppendBatch(nil, &schemas.RecordBatch{Format: schemas.RecordFormat, PublishedAt: published, Records: records})
	if len(value) > maxBatchBytes {
		return encodedBatch{}, fmt.Errorf("parsed, it takes %d bytes, over the limit of %d", len(value), maxBatchBytes)
	}
	if len(records) > 1 {
		limit.codec = 0 // halving them is quicker than a trial compression
	}
	message := outgoing{batchKey(records), value}
	return encodedBatch{outgoing: message, records: len(records)}, limit.check(message)
}

// batchKey names the repositories of a batch, so that they are known if its value is damaged.
func batchKey(records []schemas.Record) string {
	var repos []string
	for i := range records {
		if repo := records[i].Event.Repo; repo != "" && (i == 0 || repo != records[i-1].Event.Repo) {
			repos = append(repos, repo)
		}
	}
	slices.Sort(repos)
	return strings.Join(slices.Compact(repos), schemas.RepoSeparator)
}

func (r *refuser) refuseBatch(message *incoming, reason error) decodedBatch {
	var repos []string
	for name := range strings.SplitSeq(string(message.key), schemas.RepoSeparator) {
		if repo, err := schemas.RepoName(name); err == nil {
			repos = append(repos, repo)
		}
	}
	if len(repos) > 0 {
		reason = fmt.Errorf("%w; the next run of their sources loads these again: %.1000s", reason, strings.Join(repos, ", "))
	}
	letter := r.refuseFor(strings.Join(repos, schemas.RepoSeparator), message, reason)
	return decodedBatch{RecordBatch: schemas.RecordBatch{PublishedAt: message.time, Records: []schemas.Record{{Event: letter}}}, damaged: repos}
}

// decodedBatch is a message of the records topic, or the dead letter that it became.
type decodedBatch struct {
	schemas.RecordBatch
	// unsupported stops the sink, since an upgrade will read the message.
	unsupported error
	// damaged are the repositories whose records were lost with the message.
	damaged []string
}

func (b *decodedBatch) Count() int { return len(b.Records) }

func (b *decodedBatch) Size() (bytes int) {
	for i := range b.Records {
		bytes += b.Records[i].Size()
	}
	return bytes
}

// decodeBatches is the sink's stage.
func (r *refuser) decodeBatches(messages []incoming) []decodedBatch {
	batches, records := make([]decodedBatch, len(messages)), 0
	for i := range messages {
		batch, message := &batches[i], &messages[i]
		var err error
		if format := protobuf.BatchFormat(message.value); format > schemas.RecordFormat {
			batch.unsupported = fmt.Errorf("%s is in record format %d, and this mergehouse reads up to %d: upgrade it", message.origin(r.topic), format, schemas.RecordFormat)
		} else if batch.RecordBatch, err = decodeBatch(message.value); err != nil {
			*batch = r.refuseBatch(message, err)
		}
		records += batch.Count()
	}
	metrics.EventsIn.WithLabelValues("sink").Add(float64(max(0, records-len(messages)))) // the loop has counted one for each
	return batches
}

func decodeBatch(value []byte) (batch schemas.RecordBatch, err error) {
	switch {
	case format1.IsBlock(value):
		batch, err = format1.ReadBlock(value)
	case protobuf.BatchFormat(value) == schemas.RecordFormat:
		err = protobuf.ReadBatch(value, &batch)
	default:
		return batch, errors.New("not a batch of records: only `mergehouse parse` may write to this topic")
	}
	for i := 0; err == nil && i < len(batch.Records); i++ {
		event := &batch.Records[i].Event
		event.Epoch = cmp.Or(event.Epoch, schemas.InstantOf(batch.PublishedAt)) // format 1 has none
		err = event.Normalize()
	}
	if err != nil {
		return batch, fmt.Errorf("the batch of records is damaged: %w", err)
	}
	return batch, nil
}

// batchStore is a [pipeline.Sink] of batches, and measures the delay of what it has stored.
type batchStore struct {
	store   pipeline.Sink[schemas.Record]
	cursors *CursorStore
}

func (s batchStore) Write(ctx context.Context, batches []decodedBatch) error {
	var records []schemas.Record
	var damaged []string
	for i := range batches {
		if err := batches[i].unsupported; err != nil {
			return err
		}
		records, damaged = append(records, batches[i].Records...), append(damaged, batches[i].damaged...)
	}
	if len(damaged) > 0 {
		if err := s.cursors.mark(ctx, damagedKey, damaged...); err != nil {
			return err
		}
	}
	if err := s.store.Write(ctx, records); err != nil {
		return err
	}
	delays := metrics.DelaySeconds.WithLabelValues()
	for i := range batches {
		delay := time.Since(batches[i].PublishedAt).Seconds()
		for range batches[i].Records {
			delays.Observe(delay)
		}
	}
	return nil
}
