package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mergehouse/mergehouse/schemas"
)

// Intake runs sources into a loop, and saves their cursors behind the data.
type Intake struct {
	loop     *Loop[schemas.Event]
	store    CursorStore
	patience time.Duration
	tally    *Tally

	saving sync.Mutex // held across a save, so that cursors land in order

	mu      sync.Mutex
	cursors map[string]Cursor
	unsaved map[string]Cursor
	// isDated has each key with a checkpoint, and says whether its source set UpdatedAt.
	isDated map[string]bool
	// forgets were read before cursors. Epoch is theirs, or 0 if the store has none to tell.
	forgets Forgets
	epoch   schemas.Instant
}

// NewIntake returns an intake that knows no cursors until LoadCursors.
func NewIntake(loop *Loop[schemas.Event], store CursorStore, tally *Tally, patience time.Duration) *Intake {
	return &Intake{loop: loop, store: store, patience: patience, tally: tally, cursors: map[string]Cursor{}, unsaved: map[string]Cursor{}, isDated: map[string]bool{}}
}

// LoadCursors makes the next pass resume from what the destination holds now.
func (in *Intake) LoadCursors(ctx context.Context) error {
	in.saving.Lock()
	defer in.saving.Unlock()
	return Retry(ctx, "cursors", in.patience, func() (err error) {
		var forgets Forgets
		var epoch schemas.Instant
		if log, knows := in.store.(ForgetLog); knows {
			if forgets, err = log.Forgets(ctx); err != nil {
				return fmt.Errorf("read cursors: %w", err)
			}
			epoch = forgets.Epoch()
		}
		cursors, err := in.store.Cursors(ctx)
		if err != nil {
			return fmt.Errorf("read cursors: %w", err)
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		in.forgets, in.epoch = forgets, epoch
		clear(in.cursors)
		for _, cursor := range cursors {
			in.cursors[cursor.Key] = cursor
		}
		maps.Copy(in.cursors, in.unsaved)
		return nil
	})
}

// IgnoreCursors makes the next pass read every source from its start.
func (in *Intake) IgnoreCursors() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for key, cursor := range in.cursors {
		cursor.State = ""
		in.cursors[key] = cursor
	}
}

// Feed returns a feed for input that arrives outside a pass, such as a webhook.
func (in *Intake) Feed(source string) *Feed {
	in.mu.Lock()
	defer in.mu.Unlock()
	return &Feed{intake: in, source: source, epoch: in.epoch}
}

// Overtaken returns the repositories whose load, now flushed, does not stand: they
// were forgotten meanwhile, or another writer's later scan found something else.
func (in *Intake) Overtaken(ctx context.Context) (repos []string, err error) {
	in.mu.Lock()
	var own []Cursor
	for key := range in.isDated {
		own = append(own, in.cursors[key])
	}
	in.mu.Unlock()
	if len(own) == 0 {
		return nil, nil
	}
	if err := in.LoadCursors(ctx); err != nil {
		return nil, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, cursor := range own {
		stored := in.cursors[cursor.Key]
		if in.isDated[cursor.Key] && stored.UpdatedAt.After(cursor.UpdatedAt) && stored.Position != cursor.Position && stored.Position != Loading ||
			in.forgets.Void(cursor.Repo, cursor.Epoch) {
			repos = append(repos, cursor.Repo)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(repos))), nil
}

// Flush returns nil once every sent event and every checkpoint is durable.
func (in *Intake) Flush(ctx context.Context) error {
	in.saving.Lock()
	defer in.saving.Unlock()
	in.mu.Lock()
	// Taken before the flush: each of these follows events that the flush covers.
	due := slices.Collect(maps.Values(in.unsaved))
	in.mu.Unlock()
	if err := in.loop.Flush(ctx); err != nil || len(due) == 0 {
		return err
	}
	if err := Retry(ctx, "cursors", in.patience, func() error { return in.store.SaveCursors(ctx, due) }); err != nil {
		return fmt.Errorf("save cursors: %w", err)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, cursor := range due {
		if in.unsaved[cursor.Key] == cursor {
			delete(in.unsaved, cursor.Key)
		}
	}
	return nil
}

func (in *Intake) cursor(key string) (Cursor, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	cursor, found := in.cursors[key]
	if in.forgets.VoidCursor(cursor) {
		cursor.State = ""
	}
	return cursor, found
}

func (in *Intake) checkpoint(cursor Cursor) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.isDated[cursor.Key] = !cursor.UpdatedAt.IsZero(); !in.isDated[cursor.Key] {
		// The store keeps the newest, so a clock that went back must not show.
		cursor.UpdatedAt = time.Now().UTC()
		if last := in.cursors[cursor.Key].UpdatedAt.Add(time.Microsecond); cursor.UpdatedAt.Before(last) {
			cursor.UpdatedAt = last
		}
	}
	in.cursors[cursor.Key], in.unsaved[cursor.Key] = cursor, cursor
}
