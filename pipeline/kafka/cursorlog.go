package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// receiptKey is a key of the cursors topic that is not a cursor's.
const receiptKey = "receipt"

// storedCursor is good only in the generation of the receipt that it was saved under.
type storedCursor struct {
	pipeline.Cursor
	Generation int `json:"generation,omitempty"`
}

// cursorLog is the content of the compacted cursors topic.
type cursorLog struct {
	// newest holds what precedes read, so that each call fetches only what is new.
	newest map[string]storedCursor
	read   offsets
	// receipt is nil in a new topic, and beside cursors that were saved before there were receipts.
	receipt            *receipt
	forgotten, damaged pipeline.Forgets
}

func newCursorLog() cursorLog {
	return cursorLog{newest: map[string]storedCursor{}, read: offsets{}, forgotten: pipeline.Forgets{}, damaged: pipeline.Forgets{}}
}

// cursors returns those of earlier generations without their state, so that their sources read again.
func (l *cursorLog) cursors(generation int) (cursors []pipeline.Cursor) {
	for _, stored := range l.newest {
		if stored.Generation < generation {
			stored.State, stored.Position = "", "lost with its events"
		} else if l.damaged.VoidCursor(stored.Cursor) {
			stored.State, stored.Position = "", "to be read again"
		}
		cursors = append(cursors, stored.Cursor)
	}
	return cursors
}

func (l *cursorLog) catchUp(ctx context.Context, c *Cluster) error {
	topic := c.cursors
	ends, err := c.ends(ctx, topic)
	if err != nil {
		return err
	}
	starts, err := c.bounds(ctx, topic, ends.partitions(), kafkago.FirstOffset)
	if err != nil {
		return err
	}
	for partition, end := range ends {
		if l.read[partition] > end {
			*l = newCursorLog()
			return errors.New("the cursors topic was made anew")
		}
		for l.read[partition] = max(l.read[partition], starts[partition]); l.read[partition] < end; {
			results, err := c.fetch(ctx, topic, offsets{partition: l.read[partition]}, fetchWait)
			if err != nil {
				return err
			}
			if len(results) == 0 {
				break // compaction has removed the rest
			}
			if results[0].err != nil {
				return results[0].err
			}
			for i := range results[0].messages {
				l.apply(&results[0].messages[i], topic)
			}
			l.read[partition] = results[0].next
		}
	}
	return nil
}

func advance(times pipeline.Forgets, repo string, value []byte) error {
	var at schemas.Instant
	err := json.Unmarshal(value, &at)
	times[repo] = max(times[repo], at)
	return err
}

func (l *cursorLog) apply(message *incoming, topic string) {
	var err error
	switch key := string(message.key); {
	case message.value == nil:
		delete(l.newest, key)
	case strings.HasPrefix(key, forgottenKey):
		err = advance(l.forgotten, key[len(forgottenKey):], message.value)
	case strings.HasPrefix(key, damagedKey):
		err = advance(l.damaged, key[len(damagedKey):], message.value)
	case key == receiptKey:
		var next receipt
		if err = json.Unmarshal(message.value, &next); err == nil && (l.receipt == nil || next.Generation >= l.receipt.Generation) {
			l.receipt = &next
		}
	default:
		var next storedCursor
		if err = json.Unmarshal(message.value, &next); err == nil && !next.UpdatedAt.Before(l.newest[key].UpdatedAt) {
			l.newest[key] = next
		}
	}
	if err != nil {
		// Without its cursor a source reads again, which is harmless.
		slog.Warn("ignoring an unreadable cursor", "origin", message.origin(topic), "error", err)
	}
}
