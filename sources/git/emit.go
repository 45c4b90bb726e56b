package git

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// update is a walked history, with its places as they are loaded and as they are now.
type update struct {
	*history
	// before is nil when nothing in the history can be taken as loaded.
	before, after *placement
}

func (u *update) wasLoaded(n node) bool { return u.before != nil && u.before.places[n].line != 0 }
func (u *update) isLive(n node) bool    { return u.after.places[n].line != 0 }

func (u *update) changed(n node) bool {
	if u.wasLoaded(n) && u.isLive(n) {
		return !samePlace(u.before, u.after, n)
	}
	return u.wasLoaded(n) != u.isLive(n)
}

// emitter sends the events of one scan.
type emitter struct {
	feed    *pipeline.Feed
	repo    string
	scan    time.Time
	mailmap mailmap
	// differ is nil unless sizes are wanted.
	differ *differ
	// revisesAll is set when rows may be stored that no sweep will void.
	revisesAll bool
}

func (m *emitter) event(kind schemas.Kind) schemas.Event {
	return schemas.Event{Kind: kind, Source: schemas.SourceGit, Repo: m.repo, AsOf: m.scan}
}

// emit sends the commits and tags that are new, have moved or are gone.
func (m *emitter) emit(ctx context.Context, u *update) error {
	authors := make([]schemas.Person, len(u.people))
	for i, person := range u.people {
		authors[i] = m.mailmap.resolve(person)
	}
	var (
		events   []schemas.Event
		requests []diffRequest
	)
	for len(u.chunks) > 0 {
		events, requests = events[:0], requests[:0]
		err := u.take(u.changed, func(n node, e *entry) {
			event := m.commitEvent(u, n, e, authors)
			events = append(events, event)
			// A commit inside a merged branch is measured as part of its merge.
			if commit := event.Commit; m.differ != nil && commit != nil && (commit.Mainline || commit.Merged != nil) && !u.commit(n).edge {
				parent, _, _ := strings.Cut(e.parents, " ")
				requests = append(requests, diffRequest{commit, parent})
			}
		})
		if err == nil && m.differ != nil {
			err = m.differ.measure(ctx, requests)
		}
		for i := 0; err == nil && i < len(events); i++ {
			err = m.feed.Emit(ctx, events[i])
		}
		if err != nil {
			return err
		}
	}
	return m.emitTags(ctx, u)
}

func (m *emitter) commitEvent(u *update, n node, e *entry, authors []schemas.Person) schemas.Event {
	event := m.event(schemas.KindCommit)
	event.Commit = &schemas.Commit{SHA: e.sha, CommittedAt: timeOf(int64(e.committed))}
	if event.Retracted = !u.isLive(n); event.Retracted {
		return event
	}
	if len(e.message) > schemas.MaxEventBytes {
		return schemas.Refuse(schemas.SourceGit, m.repo, m.repo+"@"+e.sha, []byte(e.message), fmt.Errorf("the commit message is over the limit of %d MiB", schemas.MaxEventBytes>>20))
	}
	commit := event.Commit
	commit.Parents, commit.Message, commit.AuthoredAt = len(u.parentsOf(n)), e.message, timeOf(int64(e.authored))
	commit.Author, commit.Committer = authors[u.commit(n).author], m.mailmap.resolve(e.committer)
	if commit.Author != e.author {
		commit.RawAuthor = e.author
	}
	u.after.describe(n, commit)
	// Only a commit that leaves the mainline can stop being a change.
	commit.Revised = m.revisesAll || (u.wasLoaded(n) && u.before.places[n].mainline)
	if commit.Parents > 1 {
		width := len(e.sha) + 1
		branch := u.after.broughtIn(n)
		commit.Merged = &schemas.MergedBranch{Head: e.parents[width : 2*width-1], Commits: uint32(len(branch)), Authors: u.after.authorsOf(branch, authors)}
		if first := u.after.places[n].firstAuthored; len(branch) > 0 && first > unknownDate+1 {
			commit.Merged.FirstCommitAt = timeOf(int64(first))
		}
	}
	return event
}

func (m *emitter) emitTags(ctx context.Context, u *update) error {
	now, loaded := u.after.releases.byName(), map[string]*schemas.Tag{}
	if u.before != nil {
		loaded = u.before.releases.byName()
	}
	all := maps.Clone(loaded)
	maps.Copy(all, now)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if reflect.DeepEqual(loaded[name], now[name]) {
			continue
		}
		event := m.event(schemas.KindTag)
		event.Tag, event.Retracted = all[name], now[name] == nil
		if err := m.feed.Emit(ctx, event); err != nil {
			return err
		}
	}
	return nil
}
