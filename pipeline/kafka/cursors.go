package kafka

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mergehouse/mergehouse/pipeline"
)

// CursorStore is a [pipeline.CursorStore] in the cursors topic. It saves a receipt
// ahead of the cursors, and checks it whenever it reads or saves them, so that no
// cursor claims more than the events topic holds.
type CursorStore struct {
	cluster *Cluster

	mu  sync.Mutex
	log cursorLog
	// resumed is what this process's sources take to be published, and nil until they start.
	resumed *receipt
	// unsaved is what they have published since the last save.
	unsaved receipt
}

// CursorStore returns the cursors that live beside the events topic.
func (c *Cluster) CursorStore() *CursorStore { return &CursorStore{cluster: c, log: newCursorLog()} }

// Peek returns the cursors that a source would start from. It writes nothing.
func (s *CursorStore) Peek(ctx context.Context) ([]pipeline.Cursor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	start, _, err := s.startingReceipt(ctx)
	if err != nil {
		return nil, err
	}
	return s.log.cursors(start.Generation), nil
}

// Cursors implements [pipeline.CursorStore]. If events are lost, the first call
// voids the cursors. A later one fails, since running sources hold the old ones.
func (s *CursorStore) Cursors(ctx context.Context) ([]pipeline.Cursor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.check(ctx); err != nil {
		return nil, err
	}
	return s.log.cursors(s.resumed.Generation), nil
}

// SaveCursors implements [pipeline.CursorStore].
func (s *CursorStore) SaveCursors(ctx context.Context, cursors []pipeline.Cursor) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resumed == nil {
		if err := s.resume(ctx); err != nil {
			return err
		}
	}
	s.unsaved = s.unsaved.merged(s.cluster.published.take())
	if err := s.check(ctx); err != nil {
		return err
	}
	next := s.unsaved.merged(*s.resumed)
	next.Generation = s.resumed.Generation
	if err := s.save(ctx, next, cursors); err != nil {
		return err
	}
	s.resumed, s.unsaved = &next, receipt{}
	return nil
}

// Forget drops the cursors of a repository, and has sinks leave out what was published of it so far.
func (s *CursorStore) Forget(ctx context.Context, repo string) error {
	if err := s.mark(ctx, forgottenKey, repo); err != nil {
		return err
	}
	cursors, err := s.Peek(ctx)
	if err != nil {
		return err
	}
	var tombstones []outgoing
	for _, cursor := range cursors {
		if cursor.Repo == repo || (cursor.Repo == "" && strings.HasPrefix(cursor.Key, pipeline.FileCursor)) {
			tombstones = append(tombstones, outgoing{key: cursor.Key})
		}
	}
	return s.write(ctx, tombstones)
}

// startingReceipt returns the stored receipt or, if the topic has lost its events, an empty one of the next generation.
func (s *CursorStore) startingReceipt(ctx context.Context) (start receipt, lost bool, err error) {
	c, held := s.cluster, true
	err = c.retry(ctx, "cursors", func() (err error) {
		switch err = s.log.catchUp(ctx, c); {
		case err != nil:
		case s.log.receipt != nil:
			start = *s.log.receipt
			held, err = c.honors(ctx, start)
		case len(s.log.newest) > 0:
			// Cursors with no receipt are trusted, unless the topic has never held a message.
			start.Ends, err = c.ends(ctx, c.events)
			held = slices.ContainsFunc(slices.Collect(maps.Values(start.Ends)), func(end int64) bool { return end > 0 })
		}
		return err
	})
	if !held {
		start = receipt{Generation: start.Generation + 1}
	}
	return start, !held, err
}

// resume saves a new generation before anything is published that could hide the loss.
func (s *CursorStore) resume(ctx context.Context) error {
	start, lost, err := s.startingReceipt(ctx)
	if err != nil {
		return err
	}
	if lost {
		slog.Warn("the topic no longer holds what was published to it, so every source is read again", "topic", s.cluster.events)
	}
	if lost || s.log.receipt == nil && len(s.log.newest) > 0 {
		if err := s.save(ctx, start, nil); err != nil {
			return err
		}
	}
	s.resumed = &start
	return nil
}

// check reads the topic, and fails if events were lost since the sources resumed.
func (s *CursorStore) check(ctx context.Context) error {
	if s.resumed == nil {
		return s.resume(ctx)
	}
	var held bool
	var stored receipt
	err := s.cluster.retry(ctx, "cursors", func() (err error) {
		if err := s.log.catchUp(ctx, s.cluster); err != nil {
			return err
		}
		// The next save replaces what other sources have stored, so that must hold too.
		if stored = *s.resumed; s.log.receipt != nil && s.log.receipt.Generation >= stored.Generation {
			stored = *s.log.receipt
		}
		held, err = s.cluster.honors(ctx, *s.resumed, stored, s.unsaved)
		return err
	})
	if err != nil {
		return err
	}
	if !held || stored.Generation > s.resumed.Generation {
		return fmt.Errorf("%s no longer holds what was published to it: it was made again, or the broker lost messages. "+
			"Run the same command again, and it reads what is missing", s.cluster.events)
	}
	*s.resumed = stored.merged(*s.resumed)
	return nil
}

func (s *CursorStore) save(ctx context.Context, r receipt, cursors []pipeline.Cursor) error {
	value, err := json.Marshal(r)
	if err != nil {
		return err
	}
	messages := []outgoing{{receiptKey, value}}
	for _, cursor := range cursors {
		if value, err = json.Marshal(storedCursor{cursor, r.Generation}); err != nil {
			return fmt.Errorf("encode cursor %s: %w", cursor.Key, err)
		}
		messages = append(messages, outgoing{cursor.Key, value})
	}
	return s.write(ctx, messages)
}

func (s *CursorStore) write(ctx context.Context, messages []outgoing) error {
	return topicWriter{s.cluster, s.cluster.cursors}.Write(ctx, messages)
}
