package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	json "github.com/goccy/go-json"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sources/github/payload"
)

const (
	// GitHub rounds a page's cost to whole points. With five lists in each pull
	// request, these are the largest pages that cost four points and one.
	historyPage = 89
	updatesPage = 29
	restPage    = 100
)

// scan is one walk through a repository's pull requests.
//
// History is read in order of creation, which no edit changes. Updates are read
// newest first: an edit then moves a pull request to the front, where the next
// scan finds it, and never moves another past the cursor.
type scan struct {
	client *Client
	feed   *pipeline.Feed
	repo   payload.Repository
	// namedAt is when the repository was seen to have its name.
	namedAt time.Time
	// since is the oldest update to read, or zero for the whole history.
	since time.Time
	size  pageSize
}

// page emits the page at the cursor and returns the next cursor, or "" at the end.
func (s *scan) page(ctx context.Context, after string) (string, error) {
	if s.client.anonymous {
		return s.restPage(ctx, after)
	}
	return s.graphQLPage(ctx, after)
}

func (s *scan) restPage(ctx context.Context, after string) (string, error) {
	number, _ := strconv.Atoi(cmp.Or(after, "1"))
	order := "created&direction=asc"
	if !s.since.IsZero() {
		order = "updated&direction=desc"
	}
	// Paging is by position, so under state=closed a reopening would shift the pages.
	var pulls []json.RawMessage
	answer, err := s.client.get(ctx, fmt.Sprintf("repos/%s/pulls?state=all&sort=%s&per_page=%d&page=%d", s.repo.FullName, order, restPage, number), "", &pulls)
	if err != nil {
		return "", err
	}
	for _, data := range pulls {
		var pull payload.Pull
		refusal := payload.Decode(data, &pull)
		if refusal == nil && pull.UpdatedAt.Before(s.since) {
			return "", nil
		}
		if err := s.emitREST(ctx, answer, &pull, data, refusal); err != nil {
			return "", err
		}
	}
	if !answer.more {
		return "", nil
	}
	return strconv.Itoa(number + 1), nil
}

func (s *scan) emitREST(ctx context.Context, answer reply, pull *payload.Pull, data []byte, refusal error) error {
	var event schemas.Event
	if refusal == nil {
		if err := s.sameRepository(cmp.Or(pull.Base.Repo.ID, s.repo.ID)); err != nil {
			return err
		}
		event, refusal = pull.Event(schemas.SourceAPI, s.repo.Name())
	}
	return s.emit(ctx, answer, pull.Number, data, event, refusal)
}

func (s *scan) emit(ctx context.Context, answer reply, number uint32, data []byte, event schemas.Event, refusal error) error {
	event.Repo, event.RepoID, event.NamedAt = s.repo.Name(), s.repo.ID, s.namedAt
	// Update times are whole seconds, and a robot can change several labels in
	// one. A microsecond for each second since lets the later reading win the tie.
	age := max(answer.now().Sub(event.AsOf), 0)
	event.AsOf = event.AsOf.Add(min(age/time.Second, 999_999) * time.Microsecond)
	origin := fmt.Sprintf("github:%s#%d", event.Repo, number)
	return payload.Input{Source: schemas.SourceAPI, Origin: origin, Data: data}.Emit(ctx, s.feed, refusal, event)
}

func (s *scan) sameRepository(id uint64) error {
	if id != s.repo.ID {
		return errors.New("another repository took this name during the scan; run again")
	}
	return nil
}

// repositoryData is the answer to any query about pull requests.
type repositoryData struct {
	Repository struct {
		ID    uint64        `json:"databaseId"`
		Pull  *payload.Node `json:"pullRequest"`
		Pulls struct {
			PageInfo payload.PageInfo `json:"pageInfo"`
			Nodes    []*payload.Node  `json:"nodes"`
			Numbers  []struct {
				Number    uint32       `json:"number"`
				UpdatedAt payload.Time `json:"updatedAt"`
			} `json:"numbers"`
		} `json:"pullRequests"`
	} `json:"repository"`
}

func (s *scan) ask(ctx context.Context, operation string, vars variables) (result[repositoryData], error) {
	vars["owner"], vars["name"], _ = strings.Cut(s.repo.FullName, "/")
	out, err := ask[repositoryData](ctx, s.client, operation, vars)
	if err != nil {
		return out, err
	}
	if out.Data.Repository.ID == 0 && len(out.Errors) > 0 {
		return out, fmt.Errorf("GitHub withheld the repository: %.300s", out.Errors[0].Message)
	}
	return out, s.sameRepository(out.Data.Repository.ID)
}

func (s *scan) graphQLPage(ctx context.Context, after string) (string, error) {
	order := variables{"field": "CREATED_AT", "direction": "ASC"}
	if !s.since.IsZero() {
		order = variables{"field": "UPDATED_AT", "direction": "DESC"}
	}
	out, err := s.queryPage(ctx, variables{"after": cursor(after), "order": order})
	if err != nil {
		return "", err
	}
	damaged := map[any]bool{}
	for _, problem := range out.Errors {
		if len(problem.Path) < 4 || problem.Path[2] != "nodes" {
			return "", fmt.Errorf("GitHub withheld a part of the page; run again: %.300s", problem.Message)
		}
		if problem.Type == "FORBIDDEN" { // asking again would only spend quota
			s.noteWithheld(problem)
		} else {
			damaged[problem.Path[3]] = true
		}
	}
	page := out.Data.Repository.Pulls
	if len(page.Numbers) != len(page.Nodes) {
		return "", errors.New("GitHub's page is incomplete; run again")
	}
	for i, listed := range page.Numbers {
		if listed.UpdatedAt.Before(s.since) {
			return "", nil
		}
		if node := page.Nodes[i]; node == nil || damaged[float64(i)] {
			err = s.repair(ctx, listed.Number)
		} else {
			err = s.emitNode(ctx, out.reply, node)
		}
		if err != nil {
			return "", err
		}
	}
	if !page.PageInfo.HasNextPage {
		return "", nil
	}
	return page.PageInfo.EndCursor, nil
}

// emitNode reads the pull request's inner lists to their ends and emits it.
func (s *scan) emitNode(ctx context.Context, answer reply, node *payload.Node) error {
	for node.Labels.PageInfo.HasNextPage || node.Reviews.PageInfo.HasNextPage || node.Closes.PageInfo.HasNextPage || node.Timeline.PageInfo.HasNextPage {
		more, err := s.onePull(ctx, "MoreOfPull", node.Number, variables{
			"labels":   cursor(node.Labels.PageInfo.EndCursor),
			"reviews":  cursor(node.Reviews.PageInfo.EndCursor),
			"closes":   cursor(node.Closes.PageInfo.EndCursor),
			"timeline": cursor(node.Timeline.PageInfo.EndCursor),
		})
		if err != nil {
			return err
		}
		next := cmp.Or(more.Data.Repository.Pull, new(payload.Node))
		node.Labels.Extend(next.Labels)
		node.Reviews.Extend(next.Reviews)
		node.Closes.Extend(next.Closes)
		node.Timeline.Extend(next.Timeline)
	}
	event, refusal := node.Event(s.repo.Name())
	return s.emit(ctx, answer, node.Number, nil, event, refusal)
}

// onePull asks twice if the answer has holes, and tells the user of those that stay.
// If GitHub always times out, the whole pull request is such a hole.
func (s *scan) onePull(ctx context.Context, operation string, number uint32, vars variables) (result[repositoryData], error) {
	vars["number"] = number
	out, err := s.queryPull(ctx, operation, vars)
	if err == nil && len(out.Errors) > 0 {
		out, err = s.queryPull(ctx, operation, vars)
	}
	if errors.Is(err, errAlwaysTimesOut) {
		s.noteTimeout(number)
		return result[repositoryData]{Data: new(repositoryData)}, nil
	}
	if err == nil && len(out.Errors) > 0 {
		s.noteWithheld(out.Errors[0])
	}
	return out, err
}

func (s *scan) noteWithheld(p problem) {
	s.feed.Notice(fmt.Sprintf("some pull requests of %s lack details that GitHub withheld: %.200s", s.repo.Name(), p.Message))
}

// repair reads a pull request that came with holes. Some never heal, such as the
// size of a huge diff, and they must not hold up the rest of the repository.
func (s *scan) repair(ctx context.Context, number uint32) error {
	out, err := s.onePull(ctx, "OnePull", number, variables{})
	if err != nil {
		return err
	}
	if node := out.Data.Repository.Pull; node != nil {
		return s.emitNode(ctx, out.reply, node)
	}
	var pull payload.Pull
	answer, err := s.getPull(ctx, number, &pull)
	if err != nil && !errors.Is(err, errAlwaysTimesOut) && answer.status != http.StatusUnprocessableEntity && answer.status != http.StatusNotFound {
		return err
	}
	pull.Number = number
	return s.emitREST(ctx, answer, &pull, answer.body, err)
}
