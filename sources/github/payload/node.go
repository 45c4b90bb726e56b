package payload

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/mergehouse/mergehouse/schemas"
)

// ErrNoState is an export whose fields do not tell merged pull requests from others.
var ErrNoState = errors.New("the pull request does not say whether it was merged")

// exportedItems is where `gh pr list --json` cuts an inner list.
const exportedItems = 100

// PageInfo is GraphQL's place in a list.
type PageInfo struct {
	HasNextPage bool   `json:"hasNextPage"`
	EndCursor   string `json:"endCursor"`
}

// List is a GraphQL connection, or the plain array that gh makes of one.
type List[T any] connection[T]

type connection[T any] struct {
	Nodes      []T      `json:"nodes"`
	PageInfo   PageInfo `json:"pageInfo"`
	TotalCount uint32   `json:"totalCount"`
}

// UnmarshalJSON implements [json.Unmarshaler].
func (l *List[T]) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*connection[T])(l))
	}
	err := json.Unmarshal(data, &l.Nodes)
	if len(l.Nodes) != exportedItems {
		l.TotalCount = uint32(len(l.Nodes))
	}
	return err
}

// Extend adds the next page. Without one the list becomes unknown, because a
// part of it must not replace the whole.
func (l *List[T]) Extend(next List[T]) {
	switch {
	case !l.PageInfo.HasNextPage:
	case next.Nodes == nil:
		*l = List[T]{}
	default:
		l.Nodes, l.PageInfo = append(l.Nodes, next.Nodes...), next.PageInfo
	}
}

// Node is a pull request as GraphQL and `gh pr list --json` spell it.
type Node struct {
	Number              uint32      `json:"number"`
	URL                 string      `json:"url"`
	State               string      `json:"state"`
	Title               string      `json:"title"`
	Body                description `json:"body"`
	Author              account     `json:"author"`
	MergedBy            account     `json:"mergedBy"`
	BaseRefName         string      `json:"baseRefName"`
	HeadRefName         string      `json:"headRefName"`
	HeadRepositoryOwner account     `json:"headRepositoryOwner"`
	MergeCommit         struct {
		OID string `json:"oid"`
	} `json:"mergeCommit"`

	CreatedAt    Time    `json:"createdAt"`
	UpdatedAt    Time    `json:"updatedAt"`
	MergedAt     Time    `json:"mergedAt"`
	ClosedAt     Time    `json:"closedAt"`
	Additions    *uint32 `json:"additions"`
	Deletions    *uint32 `json:"deletions"`
	ChangedFiles uint32  `json:"changedFiles"`

	Labels    List[label]        `json:"labels"`
	Reviews   List[review]       `json:"reviews"`
	Closes    List[issue]        `json:"closingIssuesReferences"`
	Timeline  List[timelineItem] `json:"timelineItems"`
	Commits   List[commit]       `json:"commits"`
	Assignees List[account]      `json:"assignees"`
}

type review struct {
	Author      account `json:"author"`
	State       string  `json:"state"`
	SubmittedAt Time    `json:"submittedAt"`
}

func (r review) submitted() schemas.Review {
	if r.State == "PENDING" {
		return schemas.Review{}
	}
	return schemas.Review{Author: strings.Clone(r.Author.login()), Approved: r.State == "APPROVED", At: r.SubmittedAt.Time}
}

type issue struct {
	Number uint32 `json:"number"`
	URL    string `json:"url"`
}

// named returns nothing for an issue that the token may not see.
func (i issue) named() schemas.Issue {
	if repo := (Repository{HTMLURL: i.URL}).Name(); repo != "" {
		return schemas.Issue{Repo: repo, Number: i.Number}
	}
	return schemas.Issue{}
}

type timelineItem struct {
	TypeName  string  `json:"__typename"`
	CreatedAt Time    `json:"createdAt"`
	Assignee  account `json:"assignee"`
}

type commit struct {
	AuthoredDate Time `json:"authoredDate"` // gh
	Commit       struct {
		AuthoredDate Time `json:"authoredDate"`
	} `json:"commit"`
}

// Exported converts one pull request of `gh pr list --json`, which holds only
// the fields that its user chose. The name repo is used if "url" is not one.
func Exported(data []byte, repo string) (schemas.Event, error) {
	var node Node
	if err := Decode(data, &node); err != nil {
		return schemas.Event{}, err
	}
	event, err := node.Event(repo)
	if errors.Is(err, NotMerged) && node.State == "" {
		var keys map[string]json.RawMessage
		if Decode(data, &keys) == nil && keys["mergedAt"] == nil && keys["mergeCommit"] == nil && keys["mergedBy"] == nil {
			return event, ErrNoState
		}
	}
	return event, err
}

// Event converts the pull request. The name repo is used if it has no URL.
func (n *Node) Event(repo string) (schemas.Event, error) {
	if !strings.EqualFold(n.State, "MERGED") && n.MergedAt.IsZero() && n.MergeCommit.OID == "" && n.MergedBy.Login == "" {
		return schemas.Event{}, NotMerged
	}
	pull := &schemas.Pull{
		Number:    n.Number,
		Title:     n.Title,
		Body:      n.Body.text,
		Author:    n.Author.login(),
		MergedBy:  n.MergedBy.login(),
		MergeSHA:  n.MergeCommit.OID,
		Base:      n.BaseRefName,
		CreatedAt: n.CreatedAt.Time,
		MergedAt:  cmp.Or(n.MergedAt, n.ClosedAt).Time,
		Commits:   n.Commits.TotalCount,
		Diff:      diff(n.Additions, n.Deletions, n.ChangedFiles),
		Labels:    convert(n.Labels.Nodes, label.name),
		Assignees: convert(n.Assignees.Nodes, account.login),
		Reviews:   convert(n.Reviews.Nodes, review.submitted),
		Closes:    convert(n.Closes.Nodes, issue.named),
	}
	if n.HeadRepositoryOwner.Login != "" && n.HeadRefName != "" {
		pull.Head = n.HeadRepositoryOwner.Login + "/" + n.HeadRefName
	}
	if len(n.Commits.Nodes) > 0 {
		first := n.Commits.Nodes[0]
		pull.FirstCommitAt = cmp.Or(first.AuthoredDate, first.Commit.AuthoredDate).Time
	}
	replay(n.Timeline.Nodes, pull)
	return pullEvent(schemas.SourceAPI, cmp.Or(Repository{HTMLURL: n.URL}.Name(), repo), pull, cmp.Or(n.UpdatedAt.Time, pull.MergedAt))
}

// replay finds who is assigned, and when the pull request first entered the merge queue.
func replay(timeline []timelineItem, pull *schemas.Pull) {
	for _, item := range timeline {
		login := item.Assignee.login()
		switch item.TypeName {
		case "AddedToMergeQueueEvent":
			pull.EnqueuedAt = cmp.Or(pull.EnqueuedAt, item.CreatedAt.Time)
		case "AssignedEvent":
			if login != "" && !slices.Contains(pull.Assignees, login) {
				pull.Assignees = append(pull.Assignees, login)
			}
		case "UnassignedEvent":
			pull.Assignees = slices.DeleteFunc(pull.Assignees, func(assignee string) bool { return assignee == login })
		}
	}
}
