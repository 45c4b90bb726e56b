package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/mergehouse/mergehouse/pipeline"
)

// CursorStore is a [pipeline.CursorStore] in the compacted cursors topic.
type CursorStore struct {
	cluster *Cluster

	mu sync.Mutex
	// newest holds what precedes read, so that each call fetches only what is new.
	newest map[string]pipeline.Cursor
	read   offsets
}

// CursorStore returns the cursors that live beside the events topic.
func (c *Cluster) CursorStore() *CursorStore {
	return &CursorStore{cluster: c, newest: map[string]pipeline.Cursor{}, read: offsets{}}
}

// Cursors implements [pipeline.CursorStore].
func (s *CursorStore) Cursors(ctx context.Context) ([]pipeline.Cursor, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.cluster.retry(ctx, "cursors", func() error { return s.catchUp(ctx) }); err != nil {
		return nil, err
	}
	return slices.Collect(maps.Values(s.newest)), nil
}

func (s *CursorStore) catchUp(ctx context.Context) error {
	topic := s.cluster.cursors
	ends, err := s.cluster.ends(ctx, topic)
	if err != nil {
		return err
	}
	starts, err := s.cluster.bounds(ctx, topic, ends.partitions(), kafkago.FirstOffset)
	if err != nil {
		return err
	}
	for partition, end := range ends {
		if s.read[partition] > end {
			clear(s.newest)
			clear(s.read)
			return errors.New("the cursors topic was made anew")
		}
		for s.read[partition] = max(s.read[partition], starts[partition]); s.read[partition] < end; {
			results, err := s.cluster.fetch(ctx, topic, offsets{partition: s.read[partition]}, fetchWait)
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
				s.apply(&results[0].messages[i])
			}
			s.read[partition] = results[0].next
		}
	}
	return nil
}

func (s *CursorStore) apply(message *incoming) {
	key := string(message.key)
	var cursor pipeline.Cursor
	if message.value == nil {
		delete(s.newest, key)
	} else if err := json.Unmarshal(message.value, &cursor); err != nil {
		// Without its cursor a source reads again, which is harmless.
		slog.Warn("ignoring an unreadable cursor", "origin", message.origin(s.cluster.cursors), "error", err)
	} else if !cursor.UpdatedAt.Before(s.newest[key].UpdatedAt) {
		s.newest[key] = cursor
	}
}

// SaveCursors implements [pipeline.CursorStore].
func (s *CursorStore) SaveCursors(ctx context.Context, cursors []pipeline.Cursor) error {
	messages := make([]outgoing, len(cursors))
	for i, cursor := range cursors {
		value, err := json.Marshal(cursor)
		if err != nil {
			return fmt.Errorf("encode cursor %s: %w", cursor.Key, err)
		}
		messages[i] = outgoing{cursor.Key, value}
	}
	return topicWriter{s.cluster, s.cluster.cursors}.Write(ctx, messages)
}

// Forget drops the cursors of a repository.
func (s *CursorStore) Forget(ctx context.Context, repo string) error {
	cursors, err := s.Cursors(ctx)
	if err != nil {
		return err
	}
	var tombstones []outgoing
	for _, cursor := range cursors {
		if cursor.Repo == repo || (cursor.Repo == "" && strings.HasPrefix(cursor.Key, pipeline.FileCursor)) {
			tombstones = append(tombstones, outgoing{key: cursor.Key})
		}
	}
	return topicWriter{s.cluster, s.cluster.cursors}.Write(ctx, tombstones)
}
