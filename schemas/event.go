// Package schemas declares what flows through mergehouse and what it stores:
// events, records and the columns of each table. It holds no query and no rule.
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
	Format int    `json:"v" proto:"1"`
	Kind   Kind   `json:"kind" proto:"2"`
	Source string `json:"source" proto:"3"`
	// Repo is a name as [RepoName] returns it.
	Repo string `json:"repo" proto:"4"`
	// RepoID is the forge's number for the repository, which survives a rename.
	RepoID uint64 `json:"repo_id,omitempty" proto:"5"`
	// NamedAt is when RepoID was seen to be called Repo. It defaults to AsOf.
	NamedAt time.Time `json:"named_at,omitzero" proto:"6"`
	// AsOf orders sightings of one thing, to the microsecond: the forge's update
	// time for a pull request, the start of the scan for git.
	AsOf time.Time `json:"as_of,omitzero" proto:"7"`
	// Retracted withdraws the earlier sightings of this commit or tag.
	Retracted bool `json:"retracted,omitempty" proto:"8"`

	Commit     *Commit     `json:"commit,omitempty" proto:"9"`
	Pull       *Pull       `json:"pull,omitempty" proto:"10"`
	Text       string      `json:"text,omitempty" proto:"11"`
	Tag        *Tag        `json:"tag,omitempty" proto:"12"`
	DeadLetter *DeadLetter `json:"dead_letter,omitempty" proto:"13"`

	// Epoch says which forgets its source knew of: a later one voids the event. It is
	// not stored. Other producers leave it out, and the message's timestamp stands for it.
	Epoch Instant `json:"epoch,omitempty" proto:"14"`
}

// RepoSeparator joins the names in the Repo of a dead letter that holds records of several repositories.
const RepoSeparator = "\n"

// NotNamed is the NamedAt of an event that is no new sighting of its repository's
// name, such as one that is parsed again. It loses to every real one.
var NotNamed = time.UnixMicro(1).UTC()

// Person is a git identity.
type Person struct {
	Name  string `json:"name,omitempty" proto:"1"`
	Email string `json:"email,omitempty" proto:"2"`
}

// Commit is a git commit and its place in the history.
type Commit struct {
	SHA     string `json:"sha" proto:"1"`
	Parents int    `json:"parents" proto:"2"`
	Message string `json:"message" proto:"3"`
	// Author and Committer have been through .mailmap. RawAuthor is the author
	// as the commit spells it, when that differs.
	Author      Person    `json:"author,omitzero" proto:"4"`
	RawAuthor   Person    `json:"raw_author,omitzero" proto:"5"`
	Committer   Person    `json:"committer,omitzero" proto:"6"`
	AuthoredAt  time.Time `json:"authored_at,omitzero" proto:"7"`
	CommittedAt time.Time `json:"committed_at,omitzero" proto:"8"`

	// Branch is the first loaded branch that holds the commit; empty when only a tag does.
	Branch string `json:"branch,omitempty" proto:"9"`
	// OffDefault marks a commit that the default branch does not hold.
	OffDefault bool `json:"off_default,omitempty" proto:"10"`
	// Mainline marks the first-parent line of a branch or tag, and Position
	// counts along that line from 1 at its root.
	Mainline bool   `json:"mainline,omitempty" proto:"11"`
	Position uint32 `json:"position,omitempty" proto:"12"`
	// Tags are the releases that hold the commit while none of their ancestors
	// does, oldest first. TaggedAt is the time of the first.
	Tags     []string  `json:"tags,omitempty" proto:"13"`
	TaggedAt time.Time `json:"tagged_at,omitzero" proto:"14"`
	// Revised marks a commit that was sent before with another place. It must
	// reach the sink even if it is no change now, to replace what is stored.
	Revised bool `json:"revised,omitempty" proto:"15"`

	Merged *MergedBranch `json:"merged,omitempty" proto:"16"`
	Diff   *Diff         `json:"diff,omitempty" proto:"17"`

	// HeldFrom is set where Tags was cut to its oldest. Every tag whose Base is at
	// least HeldFrom holds the commit too.
	HeldFrom uint32 `json:"held_from,omitempty" proto:"18"`
}

// MergedBranch is what a merge commit brought in.
type MergedBranch struct {
	// Head is the second parent.
	Head string `json:"head" proto:"1"`
	// Commits is 0 when history cannot tell, as at the edge of a shallow clone.
	Commits       uint32    `json:"commits,omitempty" proto:"2"`
	FirstCommitAt time.Time `json:"first_commit_at,omitzero" proto:"3"`
	// Authors wrote the branch's commits, each once; whoever wrote the most comes first.
	Authors []Person `json:"authors,omitempty" proto:"4"`
}

// Diff is the size of a change. Files may be absent when only totals are known.
type Diff struct {
	Additions    uint32 `json:"additions" proto:"1"`
	Deletions    uint32 `json:"deletions" proto:"2"`
	ChangedFiles uint32 `json:"changed_files" proto:"3"`
	Files        []File `json:"files,omitempty" proto:"4"`
}

// File is one changed path. A binary file has no line counts.
type File struct {
	Path      string `json:"path" proto:"1"`
	Additions uint32 `json:"additions,omitempty" proto:"2"`
	Deletions uint32 `json:"deletions,omitempty" proto:"3"`
	Binary    bool   `json:"binary,omitempty" proto:"4"`
}

// Pull is a merged pull request as a forge reports it. A zero or nil field is
// one that the source did not report, and never hides what another event knew.
// So a known empty description is a pointer to "", and "no labels" is an empty
// slice that is not nil.
type Pull struct {
	Number uint32  `json:"number" proto:"1"`
	Title  string  `json:"title,omitempty" proto:"2"`
	Body   *string `json:"body,omitempty" proto:"3"`
	// Logins carry no "@", and an app's login ends in "[bot]".
	Author   string `json:"author,omitempty" proto:"4"`
	MergedBy string `json:"merged_by,omitempty" proto:"5"`
	// MergeSHA may be a trial merge that never landed.
	MergeSHA string `json:"merge_sha,omitempty" proto:"6"`
	// Base is the target branch, and Head the source as "owner/branch".
	Base string `json:"base,omitempty" proto:"7"`
	Head string `json:"head,omitempty" proto:"8"`

	CreatedAt     time.Time `json:"created_at,omitzero" proto:"9"`
	MergedAt      time.Time `json:"merged_at,omitzero" proto:"10"`
	FirstCommitAt time.Time `json:"first_commit_at,omitzero" proto:"11"`
	EnqueuedAt    time.Time `json:"enqueued_at,omitzero" proto:"12"`

	Commits   uint32   `json:"commits,omitempty" proto:"13"`
	Diff      *Diff    `json:"diff,omitempty" proto:"14"`
	Labels    []string `json:"labels,omitzero" proto:"15"`
	Assignees []string `json:"assignees,omitzero" proto:"16"`
	Reviews   []Review `json:"reviews,omitzero" proto:"17"`
	// Closes lists the issues that the forge says it closes, linked by hand or not.
	Closes []Issue `json:"closes,omitzero" proto:"18"`
}

// Review is one submitted review.
type Review struct {
	Author   string    `json:"author" proto:"1"`
	Approved bool      `json:"approved,omitempty" proto:"2"`
	At       time.Time `json:"at,omitzero" proto:"3"`
}

// Issue names an issue in some repository.
type Issue struct {
	Repo   string `json:"repo" proto:"1"`
	Number uint32 `json:"number" proto:"2"`
}

// Tag is a release.
type Tag struct {
	Name     string    `json:"name" proto:"1"`
	SHA      string    `json:"sha" proto:"2"`
	TaggedAt time.Time `json:"tagged_at,omitzero" proto:"3"`
	// Parents are the nearest tags in its history, with one name for each tagged commit.
	Parents []string `json:"parents,omitempty" proto:"4"`
	// Base is the Position of the latest commit of the default branch's first-parent line that it holds.
	Base uint32 `json:"base,omitempty" proto:"5"`
}

// DeadLetter is input that was refused.
type DeadLetter struct {
	// Origin finds the input again: "FILE:LINE" or "TOPIC/PARTITION@OFFSET".
	Origin string `json:"origin" proto:"1"`
	Reason string `json:"reason" proto:"2"`
	// Payload is the input, cut to [MaxDeadLetterBytes]. Size is its whole length.
	Payload []byte `json:"payload,omitempty" proto:"3"`
	Size    int64  `json:"size,omitempty" proto:"4"`
}

// RawText returns the message, description or text that the parser reads.
func (e *Event) RawText() string {
	switch {
	case e.Commit != nil:
		return e.Commit.Message
	case e.Pull != nil && e.Pull.Body != nil:
		return *e.Pull.Body
	}
	return e.Text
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
