package kafka

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// sourceKafka is the source of dead letters that a worker makes.
const sourceKafka = "kafka"

// parseStage turns messages of the events topic into blocks.
type parseStage struct {
	parse    pipeline.Stage[schemas.Event, schemas.Record]
	refusals refuser
}

// blocks keeps partitions apart, so that each keeps its order on the next topic.
func (s *parseStage) blocks(messages []incoming) (blocks []block) {
	var decoder schemas.EventDecoder
	events, published := make([]schemas.Event, len(messages)), time.Now()
	from := 0
	for i := range messages {
		message := &messages[i]
		if err := decoder.Decode(message.value, &events[i]); err != nil {
			events[i] = s.refusals.refuse(message, err)
		}
		if message.time.Before(published) {
			published = message.time
		}
		if i+1 == len(messages) || messages[i+1].partition != message.partition {
			blocks = s.appendBlocks(blocks, s.parse(events[from:i+1]), message.partition, published)
			from, published = i+1, time.Now()
		}
	}
	return blocks
}

// appendBlocks appends one block, unless the records are none or too large for one.
func (s *parseStage) appendBlocks(blocks []block, records []schemas.Record, partition int, published time.Time) []block {
	if len(records) == 0 {
		return blocks
	}
	made, err := newBlock(records, published)
	switch half := len(records) / 2; {
	case err == nil:
		made.partition = partition
		return append(blocks, made)
	case half == 0:
		letter := schemas.Record{Event: s.refusals.note(schemas.RefuseEvent(&records[0].Event, err))}
		return s.appendBlocks(blocks, []schemas.Record{letter}, partition, published)
	default:
		return s.appendBlocks(s.appendBlocks(blocks, records[:half], partition, published), records[half:], partition, published)
	}
}

// openBlocks is the sink's stage. It leaves the blocks packed, so that a large insert takes little memory.
func openBlocks(messages []incoming) []block {
	blocks, records := make([]block, len(messages)), 0
	for i := range messages {
		blocks[i] = openBlock(messages[i])
		records += blocks[i].records
	}
	metrics.EventsIn.WithLabelValues("sink").Add(float64(records - len(messages))) // the loop has counted one for each
	return blocks
}

// blockStore is a [pipeline.Sink] of blocks, and measures the delay of what it has stored.
type blockStore struct {
	store    RowStore
	refusals refuser
}

func (s *blockStore) Write(ctx context.Context, blocks []block) error {
	blocks = slices.Clone(blocks) // a write that is given up may go on reading them
	err := s.store.WriteRows(ctx, len(blocks), func(rows *schemas.Rows, i int) {
		if err := blocks[i].addTo(rows); err != nil {
			letter := s.refusals.refuse(&blocks[i].incoming, err)
			if payload := &letter.DeadLetter.Payload; bytes.HasPrefix(*payload, []byte(blockMagic)) {
				// The rest may be of many repositories, and `forget` could not find it.
				*payload = (*payload)[:min(len(*payload), headerBytes)]
			}
			rows.Add(&schemas.Record{Event: letter})
		}
	})
	if err != nil {
		return err
	}
	delays := metrics.DelaySeconds.WithLabelValues()
	for i := range blocks {
		delay := time.Since(blocks[i].published).Seconds()
		for range blocks[i].records {
			delays.Observe(delay)
		}
	}
	return nil
}

// refuser turns messages that cannot be read into dead letters.
type refuser struct {
	stage, topic string
	count        atomic.Int64
}

func (r *refuser) refuse(message *incoming, reason error) schemas.Event {
	// The key, if it is a name, lets `forget` find the payload.
	repo, _ := schemas.RepoName(string(message.key))
	return r.note(schemas.Refuse(sourceKafka, repo, message.origin(r.topic), message.value, reason))
}

func (r *refuser) note(event schemas.Event) schemas.Event {
	metrics.DeadLetters.WithLabelValues(r.stage).Inc()
	// The 1st, 2nd, 4th, 8th and so on, since a whole topic may be bad.
	if count := r.count.Add(1); count&(count-1) == 0 {
		slog.Warn("dead letter", "origin", event.DeadLetter.Origin, "reason", event.DeadLetter.Reason, "so_far", count)
	}
	return event
}
