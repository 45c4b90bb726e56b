// Package notes turns the changes between two tags into release notes. It reads
// the public tables: [Repository.Range] checks the tags, [Range.Read] fetches what
// lies between them, and [Range.Compose] decides what to say.
package notes

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/mergehouse/mergehouse/schemas"
)

// Change is a row of `merges`.
type Change struct {
	ID             uint64   `ch:"change_id"`
	PR             uint32   `ch:"number"`
	SHA            string   `ch:"sha"`
	URL            string   `ch:"url"`
	Dialect        string   `ch:"dialect"`
	Title          string   `ch:"title"`
	Author         string   `ch:"author"`
	AuthorIsName   bool     `ch:"author_is_name"`
	IsBot          bool     `ch:"is_bot"`
	Note           string   `ch:"release_note"`
	NoteState      string   `ch:"note_state"`
	ActionRequired bool     `ch:"action_required"`
	SIGs           []string `ch:"sigs"`
	Kinds          []string `ch:"kinds"`
	Type           string   `ch:"type"`
	Scope          string   `ch:"scope"`
	Breaking       bool     `ch:"breaking"`
	IsRevert       bool     `ch:"is_revert"`
	IsReland       bool     `ch:"is_reland"`
	IsOwnWork      bool     `ch:"is_own_work"`
}

func (c *Change) note() schemas.NoteState { return schemas.NoteState(c.NoteState) }

// Event is a row of `lineage`: what a commit of one change did to another, or to itself.
type Event struct {
	ID   uint64 `ch:"change_id"`
	PR   uint32 `ch:"number"`
	ByID uint64 `ch:"by_change_id"`
	Did  string `ch:"event"`
	Commit
}

// Commit is a commit that landed a change.
type Commit struct {
	SHA      string `ch:"by_sha"`
	Time     uint32 `ch:"time"`
	Position uint32 `ch:"depth"`
	// Tags are the earliest releases that contain it. So does any whose base is at least HeldFrom, if that is set.
	Tags     []string `ch:"earliest_tags"`
	HeldFrom uint32   `ch:"held"`
}

func (c Commit) compare(other Commit) int {
	return cmp.Or(cmp.Compare(c.Time, other.Time), cmp.Compare(c.Position, other.Position), cmp.Compare(c.SHA, other.SHA))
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
