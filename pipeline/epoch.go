package pipeline

import (
	"context"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// SkippedForgotten is the rule by which a sink drops a record.
const SkippedForgotten = "read before a forget"

// Forgets has the time at which each repository was last forgotten.
//
// A source stamps its events and cursors with the epoch in which it began to read, and a
// later forget voids them. Epochs come from these times alone, so no source's clock matters.
type Forgets map[string]schemas.Instant

// Epoch is later than every forget so far, and no later than the next.
func (f Forgets) Epoch() (epoch schemas.Instant) {
	for _, at := range f {
		epoch = max(epoch, at)
	}
	return epoch + 1
}

// Void reports whether an event was read before its repository was forgotten. One with no epoch never was.
func (f Forgets) Void(repo string, epoch schemas.Instant) bool {
	if epoch == 0 || len(f) == 0 {
		return false
	}
	for name := range strings.SplitSeq(repo, schemas.RepoSeparator) {
		if epoch <= f[name] {
			return true
		}
	}
	return false
}

// VoidCursor reports whether a cursor may claim rows that were forgotten.
func (f Forgets) VoidCursor(cursor Cursor) bool {
	epoch := max(cursor.Epoch, 1)
	if cursor.Repo == "" {
		return strings.HasPrefix(cursor.Key, FileCursor) && epoch < f.Epoch()
	}
	return f.Void(cursor.Repo, epoch)
}

// ForgetLog is a [CursorStore] that knows what was forgotten.
type ForgetLog interface {
	Forgets(ctx context.Context) (Forgets, error)
}

// ScanLog is a [CursorStore] that can see the stored records.
type ScanLog interface {
	// Scans returns the latest times that a source's records of a repository are as of, latest first.
	Scans(ctx context.Context, source, repo string) ([]schemas.Instant, error)
}
