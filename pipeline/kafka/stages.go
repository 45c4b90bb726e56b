package kafka

import (
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// sourceKafka is the source of dead letters that a worker makes.
const sourceKafka = "kafka"

// parseStage turns messages of the events topic into batches.
type parseStage struct {
	parse    pipeline.Stage[schemas.Event, schemas.Record]
	refusals refuser
	limit    sizeLimit
}

// batches keeps partitions apart, so that each keeps its order on the next topic.
func (s *parseStage) batches(messages []incoming) (batches []encodedBatch) {
	var decoder schemas.EventDecoder
	events, published := make([]schemas.Event, len(messages)), time.Now()
	from := 0
	for i := range messages {
		message := &messages[i]
		err := decoder.Decode(message.value, &events[i])
		if err == nil && events[i].Epoch == 0 { // from another producer
			events[i].Epoch, err = schemas.InstantOf(message.time), events[i].CheckClock(message.time)
		}
		if err != nil {
			events[i] = s.refusals.refuse(message, err)
		}
		if message.time.Before(published) {
			published = message.time
		}
		if i+1 == len(messages) || messages[i+1].partition != message.partition {
			batches = s.appendBatches(batches, s.parse(events[from:i+1]), message.partition, published)
			from, published = i+1, time.Now()
		}
	}
	return batches
}

// appendBatches appends one batch, unless the records are none or too large for one.
func (s *parseStage) appendBatches(batches []encodedBatch, records []schemas.Record, partition int, published time.Time) []encodedBatch {
	if len(records) == 0 {
		return batches
	}
	made, err := encodeBatch(records, published, s.limit)
	if half := len(records) / 2; err != nil && half > 0 {
		return s.appendBatches(s.appendBatches(batches, records[:half], partition, published), records[half:], partition, published)
	} else if err != nil {
		// Without its payload, a dead letter fits in any topic that we accept.
		_ = cutToFit(s.refusals.deadLetter(&records[0].Event, err), func(letter *schemas.Event) (err error) {
			made, err = encodeBatch([]schemas.Record{{Event: *letter}}, published, s.limit)
			return err
		})
	}
	made.partition = partition
	return append(batches, made)
}

// refuser turns messages that cannot be read into dead letters.
type refuser struct {
	stage, topic string
	count        atomic.Int64
}

func (r *refuser) refuse(message *incoming, reason error) schemas.Event {
	// The key, if it is a name, lets `forget` find the payload.
	repo, _ := schemas.RepoName(string(message.key))
	return r.refuseFor(repo, message, reason)
}

func (r *refuser) refuseFor(repo string, message *incoming, reason error) schemas.Event {
	event := schemas.Refuse(sourceKafka, repo, message.origin(r.topic), message.value, reason)
	event.Epoch = schemas.InstantOf(message.time)
	return r.note(event)
}

// deadLetter returns what takes the place of an event that is too large. A dead letter stays one.
func (r *refuser) deadLetter(event *schemas.Event, reason error) schemas.Event {
	if event.Kind == schemas.KindDeadLetter {
		return *event
	}
	return r.note(schemas.RefuseEvent(event, reason))
}

func (r *refuser) note(event schemas.Event) schemas.Event {
	metrics.DeadLetters.WithLabelValues(r.stage).Inc()
	// The 1st, 2nd, 4th, 8th and so on, since a whole topic may be bad.
	if count := r.count.Add(1); count&(count-1) == 0 {
		slog.Warn("dead letter", "origin", event.DeadLetter.Origin, "reason", event.DeadLetter.Reason, "so_far", count)
	}
	return event
}
