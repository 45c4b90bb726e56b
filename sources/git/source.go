// Package git reads the commits and tags of a repository. It reads commits from
// the object files where it can, and asks the git program for all else.
package git

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

// Selection says what to load beyond the default branch. The cursor remembers it,
// so a later run that leaves an option out takes nothing away.
type Selection struct {
	// Branches and SkipTags are globs.
	Branches        []string `json:"branches,omitempty" yaml:"branches"`
	SkipTags        []string `json:"skip_tags,omitempty" yaml:"skip_tags"`
	SkipPrereleases bool     `json:"skip_prereleases,omitempty" yaml:"skip_prereleases"`
	// Files adds sizes and changed paths.
	Files bool `json:"files,omitempty" yaml:"files"`
}

// With returns a selection that asks for all that either does.
func (s Selection) With(other Selection) Selection {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	return Selection{union(s.Branches, other.Branches), union(s.SkipTags, other.SkipTags), s.SkipPrereleases || other.SkipPrereleases, s.Files || other.Files}
}

func (s Selection) keeps(tag string) bool {
	return !matchesAny(s.SkipTags, tag) && (!s.SkipPrereleases || !prerelease.MatchString(tag))
}

// Config says which repository to read.
type Config struct {
	// Location is a path or a URL.
	Location string
	// Repo overrides the name that the repository's origin gives it.
	Repo      string
	Selection Selection
	// Cache is the folder that a URL is cloned into.
	Cache string
}

// Source is a [pipeline.Source] for one repository.
type Source struct {
	config Config
	remote *remote // nil for a path
}

// New checks the configuration. It does not touch the repository yet.
func New(config Config) (*Source, error) {
	for _, glob := range slices.Concat(config.Selection.Branches, config.Selection.SkipTags) {
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	source := &Source{config: config}
	if IsURL(config.Location) {
		var err error
		if source.remote, err = parseRemote(config.Location); err != nil {
			return nil, err
		}
		source.config.Location = source.remote.address
	}
	return source, nil
}

// Name implements [pipeline.Source].
func (s *Source) Name() string { return s.config.Location }

func cursorKey(repo string) string { return "git:" + repo }

// AsLoaded returns the repository's name, and a source for it that selects what
// its cursor says was loaded, less the sizes.
func (s *Source) AsLoaded(ctx context.Context, cursors []pipeline.Cursor) (*Source, string, error) {
	name, _, err := s.identify(ctx)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", s.Name(), err)
	}
	var loaded state
	if i := slices.IndexFunc(cursors, func(cursor pipeline.Cursor) bool { return cursor.Key == cursorKey(name) }); i >= 0 {
		_ = json.Unmarshal([]byte(cursors[i].State), &loaded) // an unreadable cursor selects nothing more
	}
	same := *s
	same.config.Selection = loaded.Selection
	same.config.Selection.Files = false
	return &same, name, nil
}

// identify names the repository, and opens it if it is a path.
func (s *Source) identify(ctx context.Context) (name string, repo *repository, err error) {
	if s.remote == nil {
		if repo, err = open(ctx, s.config.Location); err != nil {
			return "", nil, err
		}
	}
	switch {
	case s.config.Repo != "":
		name = s.config.Repo
	case s.remote != nil:
		name, err = s.remote.name(ctx)
	default:
		name, err = repo.name(ctx)
	}
	return name, repo, err
}

// scanning has a mutex for each repository, since two sources may name the same one.
var scanning sync.Map

// Read implements [pipeline.Source].
func (s *Source) Read(ctx context.Context, feed *pipeline.Feed) error {
	scans.Add(1)
	defer scans.Add(-1)
	name, repo, err := s.identify(ctx)
	if err != nil {
		return err
	}
	turn, _ := scanning.LoadOrStore(name, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()

	last, next := new(state), &state{Location: s.config.Location}
	known, err := feed.Resume(cursorKey(name), last)
	if err != nil {
		return err
	}
	next.Selection = s.config.Selection.With(last.Selection)
	if !known {
		last = nil
	}
	if s.remote != nil {
		var release func()
		if repo, release, err = s.remote.sync(ctx, s.config.Cache, name, next.Selection.Files); err != nil {
			return err
		}
		defer release()
	} else {
		next.Location = repo.dir
	}
	if next.Refs, err = repo.refs(ctx, next.Selection); err != nil {
		return err
	}
	if len(repo.edges) > 0 {
		next.Edges = xxh3.HashString(strings.Join(repo.edges, ""))
		feed.Notice("history is cut, since the clone is shallow; run `git fetch --unshallow` and load it again")
	}
	for _, glob := range s.config.Selection.Branches {
		if !slices.ContainsFunc(next.Refs.Branches, func(branch ref) bool { return matchesAny([]string{glob}, branch.Name) }) {
			feed.Notice(fmt.Sprintf("no branch matches %q", glob))
		}
	}
	if len(next.Refs.tips()) == 0 {
		feed.Notice("the repository has no commits")
	}
	stored, canTell, err := feed.Scans(ctx, schemas.SourceGit, name)
	if err != nil {
		return err
	}
	previous := schemas.InstantOf(feed.LastCheckpoint(cursorKey(name)))
	if last != nil {
		if len(last.Scans) == 0 { // format 1 saved a cursor after its scan
			last.Scans = []schemas.Instant{previous}
		}
		last.Unfinished = last.Unfinished || !last.accountsFor(stored)
		if next.Mailmap = last.Mailmap; last.continuesTo(next) && last.Refs.equal(next.Refs) {
			return nil
		}
		// The repository at its own address is the truth, whatever was loaded before.
		if s.remote == nil || s.config.Repo != "" {
			if err := repo.checkOtherClone(ctx, last, next); err != nil {
				return err
			}
		}
	}
	return s.scan(ctx, feed, name, repo, last, next, slices.Max(append(stored, previous)), canTell)
}

// scan emits what differs between last and next, and moves the cursor to next. Its time
// is later than after, whatever the clock says. If isChecked, the next scan will see the stored ones.
func (s *Source) scan(ctx context.Context, feed *pipeline.Feed, name string, repo *repository, last, next *state, after schemas.Instant, isChecked bool) error {
	cursor := pipeline.Cursor{Key: cursorKey(name), Repo: name, Position: "no commits"}
	out := &emitter{feed: feed, repo: name}
	if next.Selection.Files {
		out.differ = &differ{repo: repo}
	}
	if len(next.Refs.Branches) > 0 {
		tip := next.Refs.Branches[0]
		cursor.Position = tip.Name + " at " + tip.SHA[:12]
		if s.remote != nil {
			if err := s.remote.fetchMailmap(ctx, repo, tip.SHA); err != nil {
				return fmt.Errorf("fetch .mailmap: %w", err)
			}
		}
		text := repo.mailmapText(ctx, tip.SHA)
		out.mailmap, next.Mailmap = parseMailmap(text), xxh3.HashString(text)
	}

	updates, anew, err := repo.plan(ctx, last, next)
	if err != nil {
		return err
	}
	defer closeAll(updates)
	// A shallow clone cannot tell what has left the history from what it cannot see.
	sweeps := anew && next.Edges == 0
	out.revisesAll = anew && !sweeps
	scan := next.scanTime(after)
	if !anew {
		next.Scans = slices.Clone(last.Scans[max(0, len(last.Scans)-keptScans+1):])
	}
	next.Scans, out.scan = append(next.Scans, scan), time.UnixMicro(int64(scan)).UTC()
	// The rows of the later of two scans win, so its cursor must, whichever ends last.
	cursor.UpdatedAt = out.scan.Add(time.Microsecond)
	if after != 0 || !isChecked {
		// If this scan dies half way and the branch is then force-pushed, the old
		// cursor would not cover what it stored. The next scan must start anew.
		unfinished := *cmp.Or(last, next)
		unfinished.Unfinished = true
		begun := pipeline.Cursor{Key: cursor.Key, Repo: name, Position: pipeline.Loading, UpdatedAt: out.scan}
		if err := cmp.Or(feed.Checkpoint(ctx, begun, unfinished), feed.Flush(ctx)); err != nil {
			return err
		}
	}
	for _, update := range updates {
		if err := out.emit(ctx, update); err != nil {
			return err
		}
	}
	if sweeps {
		if err := feed.Emit(ctx, out.event(schemas.KindSweep)); err != nil {
			return err
		}
	}
	if out.differ != nil && out.differ.unknown > 0 {
		feed.Notice(fmt.Sprintf("the sizes of %d commits are unknown, since the clone lacks their files; load a complete clone with --files --full", out.differ.unknown))
	}
	return feed.Checkpoint(ctx, cursor, next)
}
