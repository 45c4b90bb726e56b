package schemas

import "reflect"

// The stored tables. In all of them an unknown number or time is 0, times are
// Unix seconds (microseconds where they order rows), commit ids are binary, and
// lists are packed into strings as pack.go describes.
var (
	Observations = Table{
		Name:    "stored_observations",
		Comment: "What each source last said about each commit, pull request or text.",
		// A commit's time never changes, and neighbours in time compress well together.
		Key:     "repo, source, committed_at, key, part",
		Version: "version",
		Derived: []string{
			"version UInt128 MATERIALIZED bitShiftLeft(toUInt128(as_of), 64) + bitShiftLeft(toUInt64(parser), 32) + digest COMMENT 'Orders the readings of one key' CODEC(ZSTD(1))",
			"stored_at Int64 MATERIALIZED toUnixTimestamp64Micro(now64(6)) COMMENT 'Tells that finished rows are out of date' CODEC(ZSTD(1))",
		},
		row: reflect.TypeFor[Observation](),
	}
	Tags = Table{
		Name: "stored_tags", Comment: "The last sighting of each tag.",
		Key: "repo, name", Version: "as_of", row: reflect.TypeFor[TagRow](),
	}
	Sweeps = Table{
		Name: "stored_sweeps", Comment: "The last complete git scan of each repository.",
		Key: "repo", Version: "as_of", row: reflect.TypeFor[SweepRow](),
	}
	Names = Table{
		Name: "stored_names", Comment: "When each repository was last seen under each name.",
		Key: "repo, repo_id", Version: "named_at", row: reflect.TypeFor[NameRow](),
	}
	Refusals = Table{
		Name: "stored_dead_letters", Comment: "Refused input.",
		Key: "id", Version: "refused_at", row: reflect.TypeFor[RefusalRow](),
	}
	Cursors = Table{
		Name: "stored_cursors", Comment: "How far each source has been read.",
		Key: "key", Version: "updated_at", row: reflect.TypeFor[CursorRow](),
	}
	Migrations = Table{
		Name: "stored_migrations", Comment: "The schema versions that have been applied.",
		Key: "version", Version: "applied_at", row: reflect.TypeFor[MigrationRow](),
	}

	// RepoTables are those with a repo column. Cursors come first, so that an
	// interrupted `forget` leaves no cursor ahead of its rows.
	RepoTables = []Table{Cursors, Observations, Tags, Sweeps, Refusals, Names}
	// Tables lists every stored table.
	Tables = append([]Table{Migrations}, RepoTables...)
)

// Observation is one change as one source saw it: a row of [Observations].
type Observation struct {
	Repo        string `ch:"repo" type:"LowCardinality(String)" doc:"The repository's name at the time"`
	Source      string `ch:"source" doc:"Who saw it"`
	CommittedAt uint32 `ch:"committed_at" codec:"Delta, ZSTD(1)" doc:"The commit's time"`
	Key         string `ch:"key" codec:"LZ4" doc:"The commit id, the hash of a text, or a pull request's number with the set of fields reported"`
	Part        uint16 `ch:"part" doc:"Which of the changes that one commit lands"`

	Kind   uint8  `ch:"kind" doc:"1 commit, 2 pull request, 3 text"`
	RepoID uint64 `ch:"repo_id" doc:"The forge's id of the repository"`
	AsOf   uint64 `ch:"as_of" doc:"The forge's update time, or the start of the git scan"`
	Parser uint16 `ch:"parser" doc:"The parser's version"`
	Digest uint32 `ch:"digest" doc:"A hash of the content, which settles ties"`
	// A tombstone has no dialect: the commit is retracted, or is no change.
	Retracted bool `ch:"retracted" doc:"The source withdrew it"`

	// The raw event, from which `reparse` works.
	Text           string `ch:"text" doc:"The raw message or description, then any parsed text that is not part of it"`
	RawLength      uint32 `ch:"raw_length" doc:"How much of text is raw"`
	Pull           string `ch:"pull" doc:"A pull request's event as JSON, less its description"`
	Parents        uint8  `ch:"parents" doc:"How many parents the commit has"`
	CommitAuthor   string `ch:"commit_author" doc:"Name and address, then the same before .mailmap"`
	Committer      string `ch:"committer" doc:"Name and address"`
	AuthoredAt     uint32 `ch:"authored_at" codec:"Delta, ZSTD(1)" doc:"The commit's author date"`
	OtherSHA       string `ch:"other_sha" codec:"LZ4" doc:"A merge's second parent, or the merge commit that a forge reports"`
	BranchAuthors  string `ch:"branch_authors" doc:"Who wrote the merged branch"`
	Branch         string `ch:"branch" doc:"Where it landed"`
	OffDefault     bool   `ch:"off_default" doc:"The default branch does not hold it"`
	Mainline       bool   `ch:"mainline" doc:"On a first-parent line"`
	Position       uint32 `ch:"position" codec:"Delta, ZSTD(1)" doc:"Place on that line"`
	Tags           string `ch:"tags" doc:"The earliest releases that hold it"`
	TaggedAt       uint32 `ch:"tagged_at" doc:"The time of the first of them"`
	Commits        uint32 `ch:"commits" doc:"Commits brought in"`
	FirstCommitAt  uint32 `ch:"first_commit_at" codec:"Delta, ZSTD(1)" doc:"The earliest of them"`
	HasDiff        bool   `ch:"has_diff" doc:"The sizes are known"`
	Additions      uint32 `ch:"additions" doc:"Lines added"`
	Deletions      uint32 `ch:"deletions" doc:"Lines removed"`
	ChangedFiles   uint32 `ch:"changed_files" doc:"Files changed"`
	Files          string `ch:"files" doc:"Path, additions and deletions"`
	CreatedAt      uint32 `ch:"created_at" doc:"When the pull request was opened"`
	MergedAt       uint32 `ch:"merged_at" doc:"When the forge says that it was merged"`
	EnqueuedAt     uint32 `ch:"enqueued_at" doc:"When it entered the merge queue"`
	FirstReviewAt  uint32 `ch:"first_review_at" doc:"Its first review by another person"`
	ApprovedAt     uint32 `ch:"approved_at" doc:"Its first approval"`
	KnowsLabels    bool   `ch:"knows_labels" doc:"labels are the forge's"`
	KnowsAssignees bool   `ch:"knows_assignees" doc:"assignees are the forge's"`
	KnowsReviews   bool   `ch:"knows_reviews" doc:"The forge reported reviews"`
	KnowsLinks     bool   `ch:"knows_links" doc:"The forge reported closing issues"`
	Links          string `ch:"links" doc:"Closing issues that the description does not name"`

	// What the parser read.
	Dialect        string `ch:"dialect" doc:"The message's convention; empty if it is no change"`
	Number         uint32 `ch:"number" doc:"The change's number"`
	Forge          string `ch:"forge" doc:"Who handed the number out"`
	NumberRepo     string `ch:"number_repo" doc:"Another repository that the number belongs to"`
	Fingerprint    uint32 `ch:"fingerprint" codec:"LZ4" doc:"Tells apart changes with one number"`
	Twin           uint64 `ch:"twin" doc:"Joins commits that are one change with no number"`
	TitleStart     uint32 `ch:"title_start" doc:"Where the title starts in text"`
	TitleLength    uint32 `ch:"title_length" doc:"The title's length"`
	TitleHash      uint16 `ch:"title_hash" codec:"LZ4" doc:"Compares titles without reading text"`
	BodyStart      uint32 `ch:"body_start" doc:"Where the description starts in text"`
	BodyLength     uint32 `ch:"body_length" doc:"The description's length"`
	Sections       string `ch:"sections" doc:"Heading, and the start and length of its answer in text"`
	SourceBranch   string `ch:"source_branch" doc:"The merged branch"`
	Author         string `ch:"author" doc:"Who wrote the change"`
	AuthorIsName   bool   `ch:"author_is_name" doc:"author is a git name and no login"`
	AuthorEmail    string `ch:"author_email" doc:"The author's address"`
	Company        string `ch:"company" doc:"The author's company"`
	IsBot          bool   `ch:"is_bot" doc:"The author is a robot"`
	MergedBy       string `ch:"merged_by" doc:"Who merged it"`
	CoAuthors      string `ch:"co_authors" doc:"Other authors"`
	Reviewers      string `ch:"reviewers" doc:"Reviewers"`
	Assignees      string `ch:"assignees" doc:"Assignees"`
	Mentions       string `ch:"mentions" doc:"Mentioned people"`
	Teams          string `ch:"teams" doc:"Mentioned teams"`
	Batch          string `ch:"batch" doc:"Numbers tested together"`
	ReleaseNote    string `ch:"release_note" doc:"The release note"`
	NoteState      string `ch:"note_state" doc:"The state of the release note"`
	ActionRequired bool   `ch:"action_required" doc:"The note asks users to act"`
	Labels         string `ch:"labels" doc:"Labels"`
	Commands       string `ch:"commands" doc:"Command and arguments"`
	Trailers       string `ch:"trailers" doc:"Key and value"`
	Refs           string `ch:"refs" doc:"Relation, repository, number, commit id and title"`
	IsRevert       bool   `ch:"is_revert" doc:"It undoes a change"`
	IsReland       bool   `ch:"is_reland" doc:"It undoes a revert"`
	Type           string `ch:"type" doc:"Conventional Commits type"`
	Scope          string `ch:"scope" doc:"Conventional Commits scope"`
	Breaking       bool   `ch:"breaking" doc:"Conventional Commits breaking mark"`
	TrackerKeys    string `ch:"tracker_keys" doc:"Keys such as PROJ-123"`
}

// The values of Observation.Kind.
const (
	observedCommit = 1
	observedPull   = 2
	observedText   = 3
)

// TagRow is a row of [Tags].
type TagRow struct {
	Repo      string `ch:"repo" doc:"The repository's name at the time"`
	Name      string `ch:"name" doc:"The tag"`
	AsOf      uint64 `ch:"as_of" doc:"The start of the git scan"`
	Retracted bool   `ch:"retracted" doc:"The tag was deleted"`
	SHA       string `ch:"sha" doc:"The tagged commit"`
	TaggedAt  uint32 `ch:"tagged_at" doc:"The tag's time"`
	Parents   string `ch:"parents" doc:"The nearest tags in its history"`
}

// SweepRow is a row of [Sweeps].
type SweepRow struct {
	Repo string `ch:"repo" doc:"The repository's name at the time"`
	AsOf uint64 `ch:"as_of" doc:"Commits and tags from earlier git scans are void"`
}

// NameRow is a row of [Names].
type NameRow struct {
	Repo    string `ch:"repo" doc:"A name"`
	RepoID  uint64 `ch:"repo_id" doc:"The forge's id of the repository"`
	NamedAt uint64 `ch:"named_at" doc:"When it had the name"`
}

// RefusalRow is a row of [Refusals].
type RefusalRow struct {
	ID        string `ch:"id" doc:"A hash of origin and payload"`
	RefusedAt uint32 `ch:"refused_at" doc:"When it was last refused"`
	Repo      string `ch:"repo" doc:"The repository, if known"`
	Source    string `ch:"source" doc:"The source, if known"`
	Origin    string `ch:"origin" doc:"Where the input is"`
	Reason    string `ch:"reason" doc:"Why it was refused"`
	Payload   string `ch:"payload" doc:"The input, or its start"`
	Size      uint64 `ch:"size" doc:"The input's whole length"`
}

// CursorRow is a row of [Cursors].
type CursorRow struct {
	Key       string `ch:"key" doc:"What is read"`
	Repo      string `ch:"repo" doc:"The repository, if there is one"`
	Position  string `ch:"position" doc:"How far, in words"`
	State     string `ch:"state" doc:"The source's own JSON"`
	UpdatedAt uint64 `ch:"updated_at" doc:"When it was saved"`
}

// MigrationRow is a row of [Migrations].
type MigrationRow struct {
	Version    uint32 `ch:"version" doc:"The schema version"`
	DatabaseID string `ch:"database_id" doc:"Made with the database, so that a wiped one is told from the old"`
	AppliedAt  uint32 `ch:"applied_at" doc:"When it was applied"`
}
