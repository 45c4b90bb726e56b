// Package notes turns the changes between two tags into release notes. It does no I/O
// but to write them: [Repository.Range] checks the tags, the store supplies the
// changes, and [Range.Compose] decides what to say.
package notes

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// Change is a row of `merges`, with its commits and links, as [schemas.RangeQuery] gives it.
type Change struct {
	ID             json.Number       `json:"change_id"`
	PR             uint32            `json:"pr"`
	SHA            string            `json:"sha"`
	URL            string            `json:"url"`
	Dialect        string            `json:"dialect"`
	Title          string            `json:"title"`
	Author         string            `json:"author"`
	AuthorIsName   bool              `json:"author_is_name"`
	IsBot          bool              `json:"is_bot"`
	Note           string            `json:"release_note"`
	NoteState      schemas.NoteState `json:"note_state"`
	ActionRequired bool              `json:"action_required"`
	SIGs           []string          `json:"sigs"`
	Kinds          []string          `json:"kinds"`
	Type           string            `json:"type"`
	Scope          string            `json:"scope"`
	Breaking       bool              `json:"breaking"`
	IsRevert       bool              `json:"is_revert"`
	IsReland       bool              `json:"is_reland"`
	Commits        []Commit          `json:"placings"`
	Links          []Link            `json:"-"`
}

// Commit is a commit that landed a change.
type Commit struct {
	SHA      string `json:"sha"`
	Time     uint32 `json:"committed_at"`
	Position uint32 `json:"position"`
	// Tags are the earliest releases that contain it.
	Tags []string `json:"tags"`
}

func (c Commit) compare(other Commit) int {
	return cmp.Or(cmp.Compare(c.Time, other.Time), cmp.Compare(c.Position, other.Position), cmp.Compare(c.SHA, other.SHA))
}

// Link points from a revert, re-land or backport to the change that it undoes or copies.
type Link struct {
	Relation schemas.Relation `json:"relation"`
	// Target comes without its own links.
	Target    *Change `json:"target"`
	IsPartial bool    `json:"is_partial"`
}

// Mention names a change in the notes.
type Mention struct {
	PR  uint32 `json:"pr,omitempty"`
	SHA string `json:"sha"`
	// URL is the change's page, else its commit's. It is empty on an unknown forge.
	URL   string `json:"url,omitempty"`
	Title string `json:"title"`
}

func (c *Change) mention(repo string) Mention {
	return Mention{c.PR, c.SHA, cmp.Or(c.URL, commitURL(repo, c.SHA)), c.Title}
}

func commitURL(repo, sha string) string {
	host, path, _ := strings.Cut(repo, "/")
	page := "/commit/"
	switch {
	case onGitHub(repo):
		host, path = "github.com", repo
	case strings.HasPrefix(host, "gitlab."):
		page = "/-/commit/"
	case host == "bitbucket.org":
		page = "/commits/"
	case strings.HasSuffix(host, ".googlesource.com"):
		page = "/+/"
	case host != "codeberg.org" && !strings.HasPrefix(host, "github."):
		return ""
	}
	return (&url.URL{Scheme: "https", Host: host, Path: "/" + path + page + sha}).String()
}

func onGitHub(repo string) bool {
	owner, _, hasOwner := strings.Cut(repo, "/")
	return hasOwner && !strings.Contains(owner, ".")
}
