package github

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/sources/github/payload"
)

// maxOutages is how many repositories in a row may run out of retries before GitHub counts as down.
const maxOutages = 3

// owner is the source for "github:OWNER". Each Read lists the repositories anew.
type owner struct {
	client *Client
	login  string
}

func (o owner) Name() string { return "github:" + o.login }

// listed is a repository of the owner. Pulls holds its last updated merge, or is nil if unknown.
type listed struct {
	ID    uint64 `json:"databaseId"`
	Path  string `json:"nameWithOwner"`
	Pulls *payload.List[struct {
		UpdatedAt payload.Time `json:"updatedAt"`
	}] `json:"pullRequests"`
}

func (o owner) Read(ctx context.Context, feed *pipeline.Feed) error {
	list := o.listGraphQL
	if o.client.anonymous {
		list = o.listREST
	}
	repos, err := list(ctx, feed)
	if err != nil {
		return err
	}
	var failures []error
	outages := 0
	for _, entry := range repos {
		err := o.readRepository(ctx, feed, entry)
		if err == nil {
			outages = 0
			continue
		}
		failures = append(failures, fmt.Errorf("%s: %w", entry.Path, err))
		if pipeline.IsTransient(err) {
			outages++
		}
		if ctx.Err() != nil || errors.Is(err, errCredentials) || outages == maxOutages {
			break
		}
	}
	return errors.Join(failures...)
}

func (o owner) readRepository(ctx context.Context, feed *pipeline.Feed, entry listed) error {
	if !validPath.MatchString(entry.Path) {
		return errors.New("not a repository's name")
	}
	repo := repository{o.client, strings.ToLower(entry.Path)}
	var state progress
	if _, err := feed.Resume(repo.cursorKey(), &state); err != nil {
		return err
	}
	// The list already shows which repositories are idle, at a point for each hundred.
	if entry.Pulls != nil && (len(entry.Pulls.Nodes) == 0 || (state.RepoID == entry.ID && state.covers(entry.Pulls.Nodes[0].UpdatedAt.Time))) {
		return nil
	}
	return repo.Read(ctx, feed)
}

func (o owner) listGraphQL(ctx context.Context, feed *pipeline.Feed) ([]listed, error) {
	type ownerData struct {
		Owner *struct {
			Repositories payload.List[listed] `json:"repositories"`
		} `json:"repositoryOwner"`
	}
	var repos []listed
	size := pageSize{current: 100, largest: 100}
	for after := ""; ; {
		var out result[ownerData]
		err := o.client.call(ctx, func() (err error) {
			out, err = ask[ownerData](ctx, o.client, "Repositories", variables{"owner": o.login, "first": size.current, "after": cursor(after)})
			size.adapt(err)
			return err
		})
		if err != nil {
			return nil, err
		}
		if out.Data.Owner == nil {
			return nil, o.client.notFound()
		}
		if len(out.Errors) > 0 {
			feed.Notice(fmt.Sprintf("GitHub withheld some repositories: %.200s", out.Errors[0].Message))
		}
		page := out.Data.Owner.Repositories
		for _, entry := range page.Nodes {
			if entry.Path != "" {
				repos = append(repos, entry)
			}
		}
		if after = page.PageInfo.EndCursor; !page.PageInfo.HasNextPage {
			return repos, nil
		}
	}
}

func (o owner) listREST(ctx context.Context, _ *pipeline.Feed) ([]listed, error) {
	var repos []listed
	for number := 1; ; number++ {
		var page []payload.Repository
		// The users route serves organizations too.
		answer, err := o.client.get(ctx, fmt.Sprintf("users/%s/repos?sort=created&direction=asc&per_page=%d&page=%d", o.login, restPage, number), "", &page)
		if err != nil {
			return nil, err
		}
		for _, repo := range page {
			repos = append(repos, listed{ID: repo.ID, Path: repo.FullName})
		}
		if !answer.more {
			return repos, nil
		}
	}
}
