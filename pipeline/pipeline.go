// Package pipeline holds the contracts between sources, stages and sinks, and
// the one loop that joins them in every mode. It imports no Kafka or ClickHouse
// client.
package pipeline

import (
	"context"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// Source reads events from one place.
type Source interface {
	// Name is safe to print and to store: it holds no secret.
	Name() string
	// Read emits what is new since the feed's cursors and returns once it has
	// caught up. `follow` calls it again and again, never twice at once.
	Read(ctx context.Context, feed *Feed) error
}

// Stage turns one batch into the next. It may run on several batches at once,
// and it cannot fail: what it refuses leaves as a dead letter.
type Stage[In, Out any] func(batch []In) []Out

// Sink stores batches.
type Sink[T any] interface {
	// Write returns nil only once the whole batch is durable. After an error any
	// part of it may be stored, so repeats must be harmless. An error marked
	// [Transient] is retried; any other stops the loop. It must not keep or
	// change the batch.
	Write(ctx context.Context, batch []T) error
}

// Cursor is how far a source has been read.
type Cursor struct {
	// Key is unique to what is read, such as "git:owner/name".
	Key string `json:"key"`
	// Repo is the repository that `forget` drops the cursor with, if any.
	Repo string `json:"repo,omitempty"`
	// Position says in a few words how far the source is, for `status`.
	Position string `json:"position,omitempty"`
	// State is the source's own, as JSON.
	State     string    `json:"state"`
	UpdatedAt time.Time `json:"updated_at"`
	// Epoch is that of the events behind it. See [Forgets].
	Epoch schemas.Instant `json:"epoch,omitempty"`
}

// Loading is the Position of a cursor whose scan has not ended.
const Loading = "loading"

// FileCursor begins the key of a file's cursor. One with no Repo may cover any
// repository, so `forget` drops those too.
const FileCursor = "file:"

// CursorStore keeps cursors with the destination, so that neither outlives the other.
type CursorStore interface {
	// Cursors returns the newest cursor of each key.
	Cursors(ctx context.Context) ([]Cursor, error)
	// SaveCursors returns nil only once they are durable.
	SaveCursors(ctx context.Context, cursors []Cursor) error
}
