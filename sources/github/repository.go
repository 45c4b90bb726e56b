package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/github/payload"
)

const (
	// overlap is how long an update may take to show in every list. Updates
	// younger than this are read again by the next poll.
	overlap = time.Minute
	// maxScans ends a Read of a repository that is edited faster than it is read.
	maxScans = 4
)

// progress is the state of a repository's cursor.
type progress struct {
	RepoID uint64 `json:"repo_id"`
	// Since is zero until the history is read. Then every earlier update is loaded.
	Since time.Time `json:"since,omitzero"`
	// Page is where an unfinished scan goes on, and Until becomes Since at its end.
	Page  string    `json:"page,omitempty"`
	Until time.Time `json:"until,omitzero"`
	// ETag is that of a newest update which is known to be loaded.
	ETag string `json:"etag,omitempty"`
}

// covers reports whether nothing is left to read, given the time of the newest update.
func (p progress) covers(newest time.Time) bool { return p.Page == "" && newest.Before(p.Since) }

// repository is the source for "github:OWNER/NAME".
type repository struct {
	client *Client
	// path is owner/name in lower case.
	path string
}

func (r repository) Name() string { return "github:" + r.path }

// cursorKey keeps anonymous loads apart, so that adding a token reads what they lacked.
func (r repository) cursorKey() string {
	key := r.Name()
	if host := r.client.rest.Hostname(); host != "api.github.com" {
		key = "github:" + host + "/" + r.path
	}
	if r.client.anonymous {
		key += " (anonymous)"
	}
	return key
}

func (r repository) Read(ctx context.Context, feed *pipeline.Feed) error {
	var state progress
	if _, err := feed.Resume(r.cursorKey(), &state); err != nil {
		return err
	}
	if r.client.anonymous {
		feed.Notice("without GITHUB_TOKEN there are no reviews, sizes, mergers or closing issues; set it and run again to add them")
	}
	// A scan of several requests can race with edits, so another one follows it.
	for range maxScans {
		if raced, err := r.poll(ctx, feed, &state); err != nil || !raced {
			return err
		}
	}
	return nil
}

func (r repository) poll(ctx context.Context, feed *pipeline.Feed, state *progress) (raced bool, err error) {
	var top []struct {
		UpdatedAt payload.Time `json:"updated_at"`
	}
	// A 304 costs an authenticated caller no quota.
	answer, err := r.client.get(ctx, "repos/"+r.path+"/pulls?state=all&sort=updated&direction=desc&per_page=1", state.ETag, &top)
	if err != nil || answer.status == http.StatusNotModified {
		return false, err
	}
	walk := scan{client: r.client, feed: feed, size: pageSize{current: historyPage, largest: historyPage}}
	if walk.repo, walk.namedAt, err = r.identify(ctx, feed); err != nil {
		return false, err
	}
	if state.RepoID != walk.repo.ID { // new, or another repository under an old name
		*state = progress{RepoID: walk.repo.ID}
	}
	newest := time.Unix(0, 0).UTC()
	if len(top) > 0 {
		newest = top[0].UpdatedAt.Time
	}
	save := func() error {
		position := "updates before " + state.Since.Format(time.RFC3339)
		if state.Since.IsZero() {
			position = "history not finished"
		}
		return feed.Checkpoint(ctx, pipeline.Cursor{Key: r.cursorKey(), Repo: walk.repo.Name(), Position: position}, state)
	}

	state.ETag = ""
	if !state.covers(newest) {
		if state.Page == "" {
			state.Until = newest.Add(time.Second)
			if settled := answer.now().Add(-overlap).UTC(); settled.Before(state.Until) {
				state.Until = settled
			}
			if !state.Since.IsZero() {
				walk.size.current = updatesPage
			}
		}
		for walk.since = state.Since; ; {
			raced = raced || state.Page != ""
			if state.Page, err = walk.page(ctx, state.Page); err != nil {
				return false, err
			}
			if state.Page == "" {
				break
			}
			if err := save(); err != nil {
				return false, err
			}
		}
		state.Since, state.Until = state.Until, time.Time{}
	}
	if state.covers(newest) {
		state.ETag = answer.header.Get("ETag")
	}
	return raced, save()
}

// identify finds the repository's id and present name, through a redirect if it has moved.
func (r repository) identify(ctx context.Context, feed *pipeline.Feed) (payload.Repository, time.Time, error) {
	var repo payload.Repository
	asked := time.Now().UTC().Truncate(time.Microsecond)
	if _, err := r.client.get(ctx, "repos/"+r.path, "", &repo); err != nil {
		return repo, asked, err
	}
	if repo.ID == 0 || repo.Name() == "" || !validPath.MatchString(repo.FullName) {
		return repo, asked, fmt.Errorf("%s does not answer as GitHub's API does; check its URL", r.client.rest.Host)
	}
	if !strings.EqualFold(repo.FullName, r.path) {
		feed.Notice("the repository is now called " + repo.Name())
		// The redirect does not say when the old name ended, so it gets the earliest time possible.
		before := repo
		before.FullName = r.path
		if err := feed.Emit(ctx, before.Named(schemas.SourceAPI, repo.CreatedAt.Time)); err != nil {
			return repo, asked, err
		}
	}
	return repo, asked, feed.Emit(ctx, repo.Named(schemas.SourceAPI, asked))
}
