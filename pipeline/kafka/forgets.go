package kafka

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// Keys of the cursors topic that end in a repository's name, and whose value is a time.
const (
	// forgottenKey voids the repository's earlier events and cursors.
	forgottenKey = "forgotten:"
	// damagedKey voids only its cursors, so that its sources publish it again.
	damagedKey = "damaged:"
)

// Forgets implements [pipeline.ForgetLog]. To a source, a repository whose records were damaged is forgotten too.
func (s *CursorStore) Forgets(ctx context.Context) (pipeline.Forgets, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.cluster.retry(ctx, "cursors", func() error { return s.log.catchUp(ctx, s.cluster) }); err != nil {
		return nil, err
	}
	forgets := maps.Clone(s.log.forgotten)
	for repo, at := range s.log.damaged {
		forgets[repo] = max(forgets[repo], at)
	}
	return forgets, nil
}

// mark saves the present time under a key for each repository.
func (s *CursorStore) mark(ctx context.Context, key string, repos ...string) error {
	forgets, err := s.Forgets(ctx)
	if err != nil {
		return err
	}
	now := strconv.AppendInt(nil, int64(max(schemas.InstantOf(time.Now()), forgets.Epoch())), 10)
	messages := make([]outgoing, len(repos))
	for i, repo := range repos {
		messages[i] = outgoing{key + repo, now}
	}
	return s.write(ctx, messages)
}

// forgetFilter is a [pipeline.Sink] that leaves out what was published before its repository was forgotten.
type forgetFilter struct {
	cluster *Cluster
	store   pipeline.Sink[schemas.Record]
	// forgotten is what the cursors topic said in the database's epoch.
	forgotten pipeline.Forgets
	epoch     schemas.Instant
}

// Write may change the batch. The topic's epochs mean nothing to the database, so each record gets the database's own.
func (f *forgetFilter) Write(ctx context.Context, records []schemas.Record) error {
	var epoch schemas.Instant
	if database, knows := f.store.(pipeline.ForgetLog); knows {
		forgets, err := database.Forgets(ctx)
		if err != nil {
			return err
		}
		epoch = forgets.Epoch()
	}
	isVoid := func(record schemas.Record) bool { return f.forgotten.Void(record.Event.Repo, record.Event.Epoch) }
	// Nothing is left out on old word, since the cursors topic may have been made again.
	if f.forgotten == nil || epoch != f.epoch || slices.ContainsFunc(records, isVoid) {
		cursors := f.cluster.CursorStore()
		if _, err := cursors.Forgets(ctx); err != nil {
			return err
		}
		f.forgotten, f.epoch = cursors.log.forgotten, epoch
	}
	kept := slices.DeleteFunc(records, isVoid)
	if skipped := len(records) - len(kept); skipped > 0 {
		metrics.Skipped.WithLabelValues(pipeline.SkippedForgotten).Add(float64(skipped))
	}
	for i := range kept {
		kept[i].Event.Epoch = epoch
	}
	return f.store.Write(ctx, kept)
}
