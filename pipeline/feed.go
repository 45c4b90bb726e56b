package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// Feed is where one source puts what it reads. It is for one goroutine at a
// time; a source that reads in parallel gives each goroutine a Fork.
type Feed struct {
	intake *Intake
	source string
	epoch  schemas.Instant
	batch  []schemas.Event
	bytes  int

	checkpointed bool
}

// Fork returns a feed for another goroutine of the same source. That goroutine
// must end with Checkpoint or Flush.
func (f *Feed) Fork() *Feed { return &Feed{intake: f.intake, source: f.source, epoch: f.epoch} }

// Emit adds an event, which must be one that [schemas.Event.Normalize] accepts
// unchanged; Emit fills in its format. It blocks while the destination is
// behind. The event is not durable until Flush.
func (f *Feed) Emit(ctx context.Context, event schemas.Event) error {
	event.Format, event.Epoch = schemas.EventFormat, f.epoch
	// What Kafka could not carry is refused here, so that every mode stores the
	// same and the summary counts it. In JSON, one byte may become six.
	if event.Size() > schemas.MaxEventBytes/6 {
		large := event // or every event would move to the heap
		if _, err := schemas.EncodeEvent(&large); err != nil {
			event = schemas.RefuseEvent(&large, err)
		}
	}
	if event.Kind == schemas.KindDeadLetter {
		f.intake.tally.refuse(event.DeadLetter)
		metrics.DeadLetters.WithLabelValues(f.intake.loop.name).Inc()
	}
	f.batch = append(f.batch, event)
	if f.bytes += event.Size(); f.bytes < SendBytes {
		return nil
	}
	return f.Send(ctx)
}

// Send passes on the events that Emit is holding. A source calls it before it
// waits for more input, so that a lone event is not held back.
func (f *Feed) Send(ctx context.Context) error {
	if len(f.batch) == 0 {
		return nil
	}
	batch := f.batch
	f.batch, f.bytes = make([]schemas.Event, 0, len(batch)), 0
	f.intake.tally.events.Add(int64(len(batch)))
	return f.intake.loop.Send(ctx, batch)
}

// Flush returns nil once every event and checkpoint of this feed is durable.
func (f *Feed) Flush(ctx context.Context) error {
	if err := f.Send(ctx); err != nil {
		return err
	}
	if f.checkpointed {
		return f.intake.Flush(ctx)
	}
	return f.intake.loop.Flush(ctx)
}

// Resume reads the state of the key's last checkpoint into state. It reports
// false if there is none, or if the run ignores cursors.
func (f *Feed) Resume(key string, state any) (bool, error) {
	cursor, found := f.intake.cursor(key)
	if !found || cursor.State == "" {
		return false, nil
	}
	if err := json.Unmarshal([]byte(cursor.State), state); err != nil {
		return false, fmt.Errorf("cursor %s is unreadable; load again with --full: %w", key, err)
	}
	return true, nil
}

// LastCheckpoint returns when the key's cursor was last saved, or the zero time,
// even if the run ignores cursors.
func (f *Feed) LastCheckpoint(key string) time.Time {
	cursor, _ := f.intake.cursor(key)
	return cursor.UpdatedAt
}

// Scans returns the latest times that a source's stored records of a repository are
// as of, latest first. It reports false if the destination cannot tell.
func (f *Feed) Scans(ctx context.Context, source, repo string) (scans []schemas.Instant, canTell bool, err error) {
	log, canTell := f.intake.store.(ScanLog)
	if canTell {
		err = Retry(ctx, "cursors", f.intake.patience, func() (err error) {
			scans, err = log.Scans(ctx, source, repo)
			return err
		})
	}
	return scans, canTell, err
}

// Checkpoint records that the source can resume from state, which it stores as
// the cursor's State. It does not wait: the cursor is saved soon after
// everything emitted before it is durable, and never earlier.
//
// Of two writers' cursors, the last one saved is kept. A source whose rows are
// ordered otherwise sets UpdatedAt, so that the cursor of the rows that win is kept.
func (f *Feed) Checkpoint(ctx context.Context, cursor Cursor, state any) error {
	encoded, err := json.Marshal(state)
	if err != nil {
		return fmt.Errorf("encode cursor %s: %w", cursor.Key, err)
	}
	if err := f.Send(ctx); err != nil {
		return err
	}
	cursor.State, cursor.Epoch = string(encoded), f.epoch
	f.intake.checkpoint(cursor)
	f.checkpointed = true
	return nil
}

// Skip counts input that a stated rule leaves out. The reason is a fixed phrase.
func (f *Feed) Skip(reason string, count int) { f.intake.tally.Skip(reason, count) }

// Notice tells the user something about the load, such as that history is cut.
func (f *Feed) Notice(text string) { f.intake.tally.notice(f.source + ": " + text) }
