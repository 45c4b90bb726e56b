package schemas

import "time"

// Record is an event together with what the parser read in it.
type Record struct {
	Event Event `json:"event" proto:"1"`
	// Parser is the version of the parser. A higher one replaces a lower one's results.
	Parser uint16 `json:"parser" proto:"2"`
	// Changes has one entry for most commits, several for a commit that lands a
	// batch, and none for a commit that is no change or an event with no text.
	Changes []Change `json:"changes" proto:"3"`
}

// Size estimates the bytes that the record holds, to bound queues and batches.
func (r *Record) Size() int { return r.Event.Size() + 640*len(r.Changes) }

// Change is one pull request, merge request, Gerrit change or first-parent
// commit, as one text describes it.
type Change struct {
	Dialect string `json:"dialect" proto:"1"`

	// Number is 0 when the text gives none. It counts within Forge, in the
	// repository NumberRepo if the text names one other than the event's.
	Number     uint32 `json:"number,omitempty" proto:"2"`
	Forge      Forge  `json:"forge,omitempty" proto:"3"`
	NumberRepo string `json:"number_repo,omitempty" proto:"4"`
	// Fingerprint tells apart unrelated changes that share a number: commits are
	// one change when Number, Forge, NumberRepo and Fingerprint all agree. It
	// hashes the source branch or the title, and is 0 when the number alone is
	// beyond doubt, as in a URL. Without a number, 0 leaves the commit a change
	// of its own, and commits with any other equal value are one change.
	Fingerprint uint64 `json:"fingerprint,omitempty" proto:"5"`

	Title        string `json:"title,omitempty" proto:"6,excerpt"`
	Body         string `json:"body,omitempty" proto:"7,excerpt"`
	Sections     []Pair `json:"sections,omitempty" proto:"8"` // template heading and answer
	SourceBranch string `json:"source_branch,omitempty" proto:"9"`

	// People are logins without "@" where the text has them, else names.
	Author       string   `json:"author,omitempty" proto:"10"`
	AuthorIsName bool     `json:"author_is_name,omitempty" proto:"11"`
	AuthorEmail  string   `json:"author_email,omitempty" proto:"12"`
	Company      string   `json:"company,omitempty" proto:"13"`
	IsBot        bool     `json:"is_bot,omitempty" proto:"14"`
	MergedBy     string   `json:"merged_by,omitempty" proto:"15"`
	CoAuthors    []string `json:"co_authors,omitempty" proto:"16"`
	Reviewers    []string `json:"reviewers,omitempty" proto:"17"`
	Assignees    []string `json:"assignees,omitempty" proto:"18"`
	Mentions     []string `json:"mentions,omitempty" proto:"19"`
	Teams        []string `json:"teams,omitempty" proto:"20"` // mentioned, as "org/team"

	Batch []uint32 `json:"batch,omitempty" proto:"21"`

	ReleaseNote    string    `json:"release_note,omitempty" proto:"22,excerpt"`
	NoteState      NoteState `json:"note_state" proto:"23"`
	ActionRequired bool      `json:"action_required,omitempty" proto:"24"`

	// Labels are those that the text's commands ask for, such as "sig/node".
	// The tables prefer a forge's real labels.
	Labels   []string `json:"labels,omitempty" proto:"25"`
	Commands []Pair   `json:"commands,omitempty" proto:"26"` // command without "/", and arguments
	Trailers []Pair   `json:"trailers,omitempty" proto:"27"`
	Refs     []Ref    `json:"refs,omitempty" proto:"28"`
	IsRevert bool     `json:"is_revert,omitempty" proto:"29"`
	IsReland bool     `json:"is_reland,omitempty" proto:"30"` // undoes a revert
	// IsPartial marks a revert which says that it undoes only some of its target.
	IsPartial bool `json:"is_partial,omitempty" proto:"31"`
	// TitleRef is the target that the title alone suggests. It counts only where
	// no reference of the change reverts or cherry-picks.
	TitleRef *Ref `json:"title_ref,omitempty" proto:"32"`

	// Type, Scope and Breaking follow Conventional Commits.
	Type        string   `json:"type,omitempty" proto:"33"`
	Scope       string   `json:"scope,omitempty" proto:"34"`
	Breaking    bool     `json:"breaking,omitempty" proto:"35"`
	TrackerKeys []string `json:"tracker_keys,omitempty" proto:"36"`
}

// Pair is a key and its value.
type Pair struct {
	Key   string `json:"key" proto:"1" ch:"key"`
	Value string `json:"value" proto:"2,excerpt" ch:"value"`
}

// RecordBatch is one message of the records topic.
type RecordBatch struct {
	// Format rises only when an older reader would misread a newer batch.
	Format int `json:"format" proto:"1"`
	// PublishedAt is when the oldest of its events was published.
	PublishedAt time.Time `json:"published_at" proto:"2"`
	// Records are in the order of their events, which share a partition.
	Records []Record `json:"records" proto:"3"`
}

// RecordFormat is the [RecordBatch.Format] that this version writes.
const RecordFormat = 2

// Dialects that the tables treat specially. The parser names the others.
const (
	DialectDirect = "direct" // a first-parent commit that names no change
	DialectGit    = "git"    // the same, but a merge
	DialectSquash = "squash" // "Title (#N)", which people also type by hand
	DialectGitHub = "github" // what a forge reports, or a commit that only the forge could number
	DialectGerrit = "gerrit" // a Change-Id, which a contributor's hook also leaves
)

// Forge is the system that hands out a change's number.
type Forge string

// The forges.
const (
	ForgeGitHub    Forge = "github"
	ForgeGitLab    Forge = "gitlab"
	ForgeBitbucket Forge = "bitbucket"
	ForgeAzure     Forge = "azure"
	ForgeGitea     Forge = "gitea"
	ForgeGerrit    Forge = "gerrit"
)

// NoteState says what a description holds by way of a release note.
type NoteState string

// The states of a release note.
const (
	NoteText    NoteState = "text"
	NoteNone    NoteState = "none"    // the author said that none is needed
	NoteEmpty   NoteState = "empty"   // the place for it was left blank
	NoteAbsent  NoteState = "absent"  // the description has no place for it
	NoteUnknown NoteState = "unknown" // no description was available
)

// Ref points from a change to an issue, a pull request or a commit. A revert
// or cherry-pick may know its target only by Title.
type Ref struct {
	Relation Relation `json:"relation" proto:"1"`
	// Repo is empty when the target is in the change's own repository.
	Repo   string `json:"repo,omitempty" proto:"2"`
	Number uint32 `json:"number,omitempty" proto:"3"`
	SHA    string `json:"sha,omitempty" proto:"4"`
	Title  string `json:"title,omitempty" proto:"5,excerpt"`
}

// Relation is what a change does to the target of a [Ref].
type Relation string

// The relations.
const (
	Closes      Relation = "closes"
	Relates     Relation = "relates"
	DependsOn   Relation = "depends_on"
	Supersedes  Relation = "supersedes"
	Reverts     Relation = "reverts"
	Relands     Relation = "relands" // only in a TitleRef
	CherryPicks Relation = "cherry_picks"
	Mentions    Relation = "mentions"
)
