// Package schemas declares what flows through mergehouse and what it stores:
// events, records, tables and their migrations. It does no I/O.
package schemas

import "time"

// EventFormat is the version of the JSON form of [Event]. It rises only when an
// older reader would misread a newer event; added fields do not change it.
const EventFormat = 1

// Kind says which payload an [Event] carries.
type Kind string

// The kinds of event.
const (
	KindCommit     Kind = "commit"      // Commit
	KindPull       Kind = "pull"        // Pull
	KindText       Kind = "text"        // Text: a message with no commit, number or time
	KindTag        Kind = "tag"         // Tag
	KindSweep      Kind = "sweep"       // a full scan ended: the repository's older git commits and tags are void
	KindName       Kind = "name"        // no payload: RepoID was called Repo at NamedAt
	KindDeadLetter Kind = "dead_letter" // DeadLetter
)

// The sources that mergehouse ships. Other producers choose their own word.
const (
	SourceGit     = "git"
	SourceLog     = "log" // saved `git log` output
	SourceDump    = "dump"
	SourceAPI     = "api"
	SourceWebhook = "webhook"
	SourceArchive = "archive"
)

// Event is one thing that a source saw, in the source's own terms. Storing an
// event twice, or in any order with others, gives the same tables.
type Event struct {
	Format int    `json:"v"`
	Kind   Kind   `json:"kind"`
	Source string `json:"source"`
	// Repo is a name as [RepoName] returns it.
	Repo string `json:"repo"`
	// RepoID is the forge's number for the repository, which survives a rename.
	RepoID uint64 `json:"repo_id,omitempty"`
	// NamedAt is when RepoID was seen to be called Repo. It defaults to AsOf.
	NamedAt time.Time `json:"named_at,omitzero"`
	// AsOf orders sightings of one thing, to the microsecond: the forge's update
	// time for a pull request, the start of the scan for git.
	AsOf time.Time `json:"as_of,omitzero"`
	// Retracted withdraws the earlier sightings of this commit or tag.
	Retracted bool `json:"retracted,omitempty"`

	Commit     *Commit     `json:"commit,omitempty"`
	Pull       *Pull       `json:"pull,omitempty"`
	Text       string      `json:"text,omitempty"`
	Tag        *Tag        `json:"tag,omitempty"`
	DeadLetter *DeadLetter `json:"dead_letter,omitempty"`
}

// Person is a git identity.
type Person struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email,omitempty"`
}

// Commit is a git commit and its place in the history.
type Commit struct {
	SHA     string `json:"sha"`
	Parents int    `json:"parents"`
	Message string `json:"message"`
	// Author and Committer have been through .mailmap. RawAuthor is the author
	// as the commit spells it, when that differs.
	Author      Person    `json:"author,omitzero"`
	RawAuthor   Person    `json:"raw_author,omitzero"`
	Committer   Person    `json:"committer,omitzero"`
	AuthoredAt  time.Time `json:"authored_at,omitzero"`
	CommittedAt time.Time `json:"committed_at,omitzero"`

	// Branch is the first loaded branch that holds the commit; empty when only a tag does.
	Branch string `json:"branch,omitempty"`
	// OffDefault marks a commit that the default branch does not hold.
	OffDefault bool `json:"off_default,omitempty"`
	// Mainline marks the first-parent line of a branch or tag, and Position
	// counts along that line from 1 at its root.
	Mainline bool   `json:"mainline,omitempty"`
	Position uint32 `json:"position,omitempty"`
	// Tags are the releases that hold the commit while none of their ancestors
	// does, oldest first. TaggedAt is the time of the first.
	Tags     []string  `json:"tags,omitempty"`
	TaggedAt time.Time `json:"tagged_at,omitzero"`
	// Revised marks a commit that was sent before with another place. It must
	// reach the sink even if it is no change now, to replace what is stored.
	Revised bool `json:"revised,omitempty"`

	Merged *MergedBranch `json:"merged,omitempty"`
	Diff   *Diff         `json:"diff,omitempty"`
}

// MergedBranch is what a merge commit brought in.
type MergedBranch struct {
	// Head is the second parent.
	Head string `json:"head"`
	// Commits is 0 when history cannot tell, as at the edge of a shallow clone.
	Commits       uint32    `json:"commits,omitempty"`
	FirstCommitAt time.Time `json:"first_commit_at,omitzero"`
	// Authors wrote the branch's commits, each once; whoever wrote the most comes first.
	Authors []Person `json:"authors,omitempty"`
}

// Diff is the size of a change. Files may be absent when only totals are known.
type Diff struct {
	Additions    uint32 `json:"additions"`
	Deletions    uint32 `json:"deletions"`
	ChangedFiles uint32 `json:"changed_files"`
	Files        []File `json:"files,omitempty"`
}

// File is one changed path. A binary file has no line counts.
type File struct {
	Path      string `json:"path"`
	Additions uint32 `json:"additions,omitempty"`
	Deletions uint32 `json:"deletions,omitempty"`
	Binary    bool   `json:"binary,omitempty"`
}

// Pull is a merged pull request as a forge reports it. A zero or nil field is
// one that the source did not report, and never hides what another event knew.
// So a known empty description is a pointer to "", and "no labels" is an empty
// slice that is not nil.
type Pull struct {
	Number uint32  `json:"number"`
	Title  string  `json:"title,omitempty"`
	Body   *string `json:"body,omitempty"`
	// Logins carry no "@", and an app's login ends in "[bot]".
	Author   string `json:"author,omitempty"`
	MergedBy string `json:"merged_by,omitempty"`
	// MergeSHA may be a trial merge that never landed.
	MergeSHA string `json:"merge_sha,omitempty"`
	// Base is the target branch, and Head the source as "owner/branch".
	Base string `json:"base,omitempty"`
	Head string `json:"head,omitempty"`

	CreatedAt     time.Time `json:"created_at,omitzero"`
	MergedAt      time.Time `json:"merged_at,omitzero"`
	FirstCommitAt time.Time `json:"first_commit_at,omitzero"`
	EnqueuedAt    time.Time `json:"enqueued_at,omitzero"`

	Commits   uint32   `json:"commits,omitempty"`
	Diff      *Diff    `json:"diff,omitempty"`
	Labels    []string `json:"labels,omitzero"`
	Assignees []string `json:"assignees,omitzero"`
	Reviews   []Review `json:"reviews,omitzero"`
	// Closes lists the issues that the forge says it closes, linked by hand or not.
	Closes []Issue `json:"closes,omitzero"`
}

// Review is one submitted review.
type Review struct {
	Author   string    `json:"author"`
	Approved bool      `json:"approved,omitempty"`
	At       time.Time `json:"at,omitzero"`
}

// Issue names an issue in some repository.
type Issue struct {
	Repo   string `json:"repo"`
	Number uint32 `json:"number"`
}

// Tag is a release.
type Tag struct {
	Name     string    `json:"name"`
	SHA      string    `json:"sha"`
	TaggedAt time.Time `json:"tagged_at,omitzero"`
	// Parents are the nearest tags in its history, with one name for each tagged commit.
	Parents []string `json:"parents,omitempty"`
}

// DeadLetter is input that was refused.
type DeadLetter struct {
	// Origin finds the input again: "FILE:LINE" or "TOPIC/PARTITION@OFFSET".
	Origin string `json:"origin"`
	Reason string `json:"reason"`
	// Payload is the input, cut to [MaxDeadLetterBytes]. Size is its whole length.
	Payload []byte `json:"payload,omitempty"`
	Size    int64  `json:"size,omitempty"`
}

// Size estimates the bytes that the event holds, to bound queues and batches.
func (e *Event) Size() int {
	size := 256 + len(e.Text)
	var diff *Diff
	switch {
	case e.Commit != nil:
		size += len(e.Commit.Message)
		diff = e.Commit.Diff
	case e.Pull != nil:
		size += len(e.Pull.Title) + 64*len(e.Pull.Reviews)
		if e.Pull.Body != nil {
			size += len(*e.Pull.Body)
		}
		diff = e.Pull.Diff
	case e.DeadLetter != nil:
		size += len(e.DeadLetter.Payload)
	}
	if diff != nil {
		size += 96 * len(diff.Files)
	}
	return size
}
