package payload

import (
	"cmp"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// Pull is a pull request as the REST API, webhooks and GH Archive spell it.
// go-github's type cannot tell a missing body from an empty one.
type Pull struct {
	Number    uint32      `json:"number"`
	HTMLURL   string      `json:"html_url"`
	Title     string      `json:"title"`
	Body      description `json:"body"`
	User      account     `json:"user"`
	Labels    []label     `json:"labels"`
	Assignees []account   `json:"assignees"`
	CreatedAt Time        `json:"created_at"`
	UpdatedAt Time        `json:"updated_at"`

	// The list endpoint leaves out Merged, MergedBy and the sizes.
	Merged         bool    `json:"merged"`
	MergedAt       Time    `json:"merged_at"`
	MergedBy       account `json:"merged_by"`
	MergeCommitSHA string  `json:"merge_commit_sha"`
	Commits        uint32  `json:"commits"`
	Additions      *uint32 `json:"additions"`
	Deletions      *uint32 `json:"deletions"`
	ChangedFiles   uint32  `json:"changed_files"`

	Head struct {
		Label string `json:"label"`
	} `json:"head"`
	Base struct {
		Ref  string     `json:"ref"`
		Repo Repository `json:"repo"`
	} `json:"base"`
}

// Event converts the pull request. The name repo is used if it has none of its own.
func (p *Pull) Event(source, repo string) (schemas.Event, error) {
	if !p.Merged && p.MergedAt.IsZero() {
		return schemas.Event{}, NotMerged
	}
	base := p.Base.Repo
	base.HTMLURL = cmp.Or(base.HTMLURL, p.HTMLURL)
	event, err := pullEvent(source, cmp.Or(base.Name(), repo), &schemas.Pull{
		Number:    p.Number,
		Title:     p.Title,
		Body:      p.Body.text,
		Author:    p.User.login(),
		MergedBy:  p.MergedBy.login(),
		MergeSHA:  p.MergeCommitSHA,
		Base:      p.Base.Ref,
		Head:      strings.Replace(p.Head.Label, ":", "/", 1),
		CreatedAt: p.CreatedAt.Time,
		MergedAt:  p.MergedAt.Time,
		Commits:   p.Commits,
		Diff:      diff(p.Additions, p.Deletions, p.ChangedFiles),
		Labels:    convert(p.Labels, label.name),
		Assignees: convert(p.Assignees, account.login),
	}, cmp.Or(p.UpdatedAt, p.MergedAt).Time)
	// The payload was written no earlier than either update. Its arrival proves
	// nothing about the name: it may be a redelivery or an old file.
	event.RepoID, event.NamedAt = base.ID, event.AsOf
	if base.UpdatedAt.After(event.NamedAt) {
		event.NamedAt = base.UpdatedAt.Time
	}
	return event, err
}
