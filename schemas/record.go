package schemas

// Record is an event together with what the parser read in it.
type Record struct {
	Event Event
	// Parser is the version of the parser. A higher one replaces a lower one's results.
	Parser uint16
	// Changes has one entry for most commits, several for a commit that lands a
	// batch, and none for a commit that is no change or an event with no text.
	Changes []Change
}

// Size estimates the bytes that the record holds, to bound queues and batches.
func (r *Record) Size() int { return r.Event.Size() + 640*len(r.Changes) }

// Change is one pull request, merge request, Gerrit change or first-parent
// commit, as one text describes it.
type Change struct {
	Dialect string `json:"dialect"`

	// Number is 0 when the text gives none. It counts within Forge, in the
	// repository NumberRepo if the text names one other than the event's.
	Number     uint32 `json:"number,omitempty"`
	Forge      Forge  `json:"forge,omitempty"`
	NumberRepo string `json:"number_repo,omitempty"`
	// Fingerprint tells apart unrelated changes that share a number: commits are
	// one change when Number, Forge, NumberRepo and Fingerprint all agree. It
	// hashes the source branch or the title, and is 0 when the number alone is
	// beyond doubt, as in a URL. Without a number, 0 leaves the commit a change
	// of its own, and commits with any other equal value are one change.
	Fingerprint uint64 `json:"fingerprint,omitempty"`

	Title        string `json:"title,omitempty"`
	Body         string `json:"body,omitempty"`
	Sections     []Pair `json:"sections,omitempty"` // template heading and answer
	SourceBranch string `json:"source_branch,omitempty"`

	// People are logins without "@" where the text has them, else names.
	Author       string   `json:"author,omitempty"`
	AuthorIsName bool     `json:"author_is_name,omitempty"`
	AuthorEmail  string   `json:"author_email,omitempty"`
	Company      string   `json:"company,omitempty"`
	IsBot        bool     `json:"is_bot,omitempty"`
	MergedBy     string   `json:"merged_by,omitempty"`
	CoAuthors    []string `json:"co_authors,omitempty"`
	Reviewers    []string `json:"reviewers,omitempty"`
	Assignees    []string `json:"assignees,omitempty"`
	Mentions     []string `json:"mentions,omitempty"`
	Teams        []string `json:"teams,omitempty"` // mentioned, as "org/team"

	Batch []uint32 `json:"batch,omitempty"`

	ReleaseNote    string    `json:"release_note,omitempty"`
	NoteState      NoteState `json:"note_state"`
	ActionRequired bool      `json:"action_required,omitempty"`

	// Labels are those that the text's commands ask for, such as "sig/node".
	// The tables prefer a forge's real labels.
	Labels   []string `json:"labels,omitempty"`
	Commands []Pair   `json:"commands,omitempty"` // command without "/", and arguments
	Trailers []Pair   `json:"trailers,omitempty"`
	Refs     []Ref    `json:"refs,omitempty"`
	IsRevert bool     `json:"is_revert,omitempty"`
	IsReland bool     `json:"is_reland,omitempty"` // undoes a revert

	// Type, Scope and Breaking follow Conventional Commits.
	Type        string   `json:"type,omitempty"`
	Scope       string   `json:"scope,omitempty"`
	Breaking    bool     `json:"breaking,omitempty"`
	TrackerKeys []string `json:"tracker_keys,omitempty"`
}

// Pair is a key and its value.
type Pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Dialects that the tables treat specially. The parser names the others.
const (
	DialectDirect = "direct" // a first-parent commit that names no change
	DialectGit    = "git"    // the same, but a merge
	DialectSquash = "squash" // "Title (#N)", which people also type by hand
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
	Relation Relation `json:"relation"`
	// Repo is empty when the target is in the change's own repository.
	Repo   string `json:"repo,omitempty"`
	Number uint32 `json:"number,omitempty"`
	SHA    string `json:"sha,omitempty"`
	Title  string `json:"title,omitempty"`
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
	CherryPicks Relation = "cherry_picks"
	Mentions    Relation = "mentions"
)
