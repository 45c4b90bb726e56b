package schemas

// Changes has the rows of `merges`. Each holds its rows of the child tables as
// lists, so that one insert changes them all together.
var Changes = finishedTable[ChangeRow]("stored_changes", "The finished rows of merges and its child tables.")

var changeID = Column{Name: "change_id", Type: "UInt64", Source: "id",
	Comment: "Unique to the row, for joins and exports. A pull request keeps it when more is loaded or parsed again, but not when its repository is renamed"}

var changeViews = []View{
	viewOf(Changes, "", "merges",
		"One row per change that landed: a pull request, merge request or Gerrit change, or a first-parent commit that names none.",
		"repo pr sha change_id * updated_at"),
	queryView[removedChange]("removed_changes", "One row per change_id that has left merges, as after a force-push or `forget`. It goes again if the change comes back."),
	viewOf(Changes, "refs", "merge_refs", "One row per reference from a change to an issue, a pull request or a commit.", "repo pr sha change_id *"),
	viewOf(Changes, "commands", "merge_commands", "One row per Prow command in a change's description.", "repo pr sha change_id *"),
	viewOf(Changes, "files", "merge_files", "One row per path that a change touched. Needs --files.", "repo pr sha change_id *"),
	viewOf(Changes, "landings", "landings",
		"One row per commit that landed a change. A change may have several, and one commit may land several changes.", "repo pr sha change_id *"),
	queryView[batch]("batches", "One row per set of pull requests that a merge queue tested together."),
	viewOf(Changes, "reverts", "reverts", "One row per revert and change that it undoes. One whose target is not found has one row, with NULLs.",
		"repo pr sha change_id branch merged_at title author first_tag is_reland *"),
	viewOf(Changes, "backports", "backports",
		"One row per cherry-pick and change that it copies, and per further branch that a change itself landed on. One whose original is not found has one row, with NULLs.",
		"repo pr change_id title author * is_bot"),
	viewOf(Changes, "lineage", "lineage",
		"One row per change and commit that landed, reverted, re-landed or backported it, through chains of up to eight changes.", "repo pr sha change_id *"),
}

// ChangeRow is a row of [Changes].
type ChangeRow struct {
	Finished
	SHA      string   `ch:"sha" doc:"The commit that landed it: the last one, on the default branch if it is there. Until git is loaded, the one that the forge reports"`
	Branch   string   `ch:"branch" doc:"The branch that it landed on; empty if only a tag holds it"`
	Mainline bool     `ch:"mainline" doc:"On the first-parent line of its branch or tag. True for a pull request whose commits are not loaded"`
	Dialect  string   `ch:"dialect" doc:"The convention that its message follows, such as submit-queue, github or squash. git and direct name no pull request"`
	Sources  []string `ch:"sources" doc:"Where it was seen: git, log, dump, api, webhook, archive"`

	Title        string `ch:"title" doc:"The change's own title, not the merge subject"`
	Body         string `ch:"body" doc:"Its description"`
	Sections     []Pair `ch:"sections" type:"Map(String, String)" doc:"Template heading to answer"`
	SourceBranch string `ch:"source_branch" doc:"The branch that was merged"`

	Author      string   `ch:"author" doc:"Who wrote it: a login where one is known, else the git name after .mailmap"`
	AuthorEmail string   `ch:"author_email" doc:"The author's address, after .mailmap"`
	RawAuthor   string   `ch:"raw_author" doc:"The landing commit's author as written, where .mailmap changed it"`
	Company     string   `ch:"company" doc:"The author's company, by the configured e-mail domains"`
	IsBot       bool     `ch:"is_bot" doc:"The author is a robot. A robot that only merged it does not count"`
	MergedBy    string   `ch:"merged_by" doc:"Who or what merged it"`
	CoAuthors   []string `ch:"co_authors" doc:"Other authors, from trailers and the merged branch"`
	Reviewers   []string `ch:"reviewers" doc:"Who reviewed or approved it"`

	MergedAt      Time `ch:"merged_at" doc:"When it landed: the forge's time, else the commit's"`
	CreatedAt     Time `ch:"created_at" doc:"When the pull request was opened. Needs a GitHub source"`
	FirstCommitAt Time `ch:"first_commit_at" doc:"The author date of its earliest commit. NULL where history cannot tell, as after a squash"`
	FirstReviewAt Time `ch:"first_review_at" doc:"Its first review by another person. Needs GitHub's API"`
	ApprovedAt    Time `ch:"approved_at" doc:"Its first approval. Needs GitHub's API"`
	EnqueuedAt    Time `ch:"enqueued_at" doc:"When it entered GitHub's merge queue. Needs GitHub's API"`

	Batch          []uint32  `ch:"batch" doc:"The numbers tested together, in the order written; empty if none"`
	ReleaseNote    string    `ch:"release_note" doc:"The release note, when note_state is text"`
	NoteState      NoteState `ch:"note_state" doc:"text, none, empty, absent, or unknown when no description was available"`
	ActionRequired bool      `ch:"action_required" doc:"The note or a label asks users to act"`
	Labels         []string  `ch:"labels" doc:"The forge's labels, else those that commands in the text ask for"`
	SIGs           []string  `ch:"sigs" doc:"Labels that start with sig/, without it"`
	Kinds          []string  `ch:"kinds" doc:"Labels that start with kind/, without it"`
	Areas          []string  `ch:"areas" doc:"Labels that start with area/, without it"`
	Assignees      []string  `ch:"assignees" doc:"The forge's assignees, else those of /assign"`
	Mentions       []string  `ch:"mentions" doc:"Logins mentioned in the text"`
	Teams          []string  `ch:"teams" doc:"Teams mentioned in the text, as org/team"`
	Trailers       []Pair    `ch:"trailers" doc:"Trailers such as Signed-off-by"`
	Type           string    `ch:"type" doc:"The Conventional Commits type, such as feat"`
	Scope          string    `ch:"scope" doc:"The Conventional Commits scope"`
	Breaking       bool      `ch:"breaking" doc:"Marked as breaking, by Conventional Commits"`
	TrackerKeys    []string  `ch:"tracker_keys" doc:"Keys of other trackers, such as PROJ-123"`

	Commits      Number  `ch:"commits" doc:"How many commits it had. NULL where history cannot tell, as after a squash"`
	Additions    *uint32 `ch:"additions" doc:"Lines added. Needs --files or a GitHub source"`
	Deletions    *uint32 `ch:"deletions" doc:"Lines removed. Needs --files or a GitHub source"`
	ChangedFiles *uint32 `ch:"changed_files" doc:"Files changed. Needs --files or a GitHub source"`

	IsRevert     bool     `ch:"is_revert" doc:"It undoes another change"`
	IsReland     bool     `ch:"is_reland" doc:"It brings back a change that was reverted"`
	FirstTag     string   `ch:"first_tag" doc:"The first release that contains it; empty if none does yet"`
	ReleasedAt   Time     `ch:"released_at" doc:"The time of first_tag"`
	EarliestTags []string `ch:"earliest_tags" doc:"The first release that contains it on each line of releases, up to the oldest 64. Their descendants contain it too"`

	Person       string `ch:"person" doc:"For counting people: author, but a git name gives way to the login that has its address in this repository"`
	PRRepo       string `ch:"pr_repo" doc:"The repository that pr counts in: repo, unless the change came with imported history; then its origin, or empty"`
	URL          string `ch:"url" doc:"The page of the pull request, where it is known"`
	Forge        Forge  `ch:"forge" doc:"Who handed out pr: github, gitlab, bitbucket, azure, gitea or gerrit"`
	AuthorIsName bool   `ch:"author_is_name" doc:"author is a git name and not a login"`
	IsOwnWork    bool   `ch:"is_own_work" doc:"It brings work of its own. False for a change that only reverts, re-lands or copies others that are loaded"`
	RevertedAt   Time   `ch:"reverted_at" doc:"When it was first reverted, wholly or in part. A re-land does not count as a revert"`

	MainlineNumber uint32   `ch:"mainline_number,internal" doc:"pr, if it shows how far this repository's own numbers have come"`
	GerritBranches []string `ch:"gerrit_branches,internal" doc:"The branches on which it shows that Gerrit does the merging"`

	Refs      []RefRow      `ch:"refs,internal" doc:"Its rows of merge_refs"`
	Commands  []CommandRow  `ch:"commands,internal" doc:"Its rows of merge_commands"`
	Files     []FileRow     `ch:"files,internal" doc:"Its rows of merge_files"`
	Landings  []LandingRow  `ch:"landings,internal" doc:"Its rows of landings"`
	Reverts   []RevertRow   `ch:"reverts,internal" doc:"Its rows of reverts"`
	Backports []BackportRow `ch:"backports,internal" doc:"Its rows of backports"`
	Lineage   []LineageRow  `ch:"lineage,internal" doc:"Its rows of lineage"`
}

// RefRow is a change's row of `merge_refs`.
type RefRow struct {
	Relation     Relation `ch:"relation" doc:"closes, relates, depends_on, supersedes, reverts, cherry_picks or mentions"`
	TargetRepo   string   `ch:"target_repo" doc:"The target's repository, for local references too. Empty for a number in imported history of unknown origin"`
	TargetNumber Number   `ch:"target_number" doc:"The issue or pull request"`
	TargetSHA    string   `ch:"target_sha" doc:"The commit, as short as it was written"`
	TargetTitle  string   `ch:"target_title" doc:"The title that a revert or cherry-pick quotes"`
}

// CommandRow is a change's row of `merge_commands`.
type CommandRow struct {
	Command string `ch:"command" doc:"The command, without its slash"`
	Args    string `ch:"args" doc:"The rest of the line"`
}

// FileRow is a change's row of `merge_files`.
type FileRow struct {
	Path      string  `ch:"path" doc:"The path; the new one after a rename"`
	Additions *uint32 `ch:"additions" doc:"Lines added; NULL for a binary file"`
	Deletions *uint32 `ch:"deletions" doc:"Lines removed; NULL for a binary file"`
}

// LandingRow is a change's row of `landings`.
type LandingRow struct {
	SHA         string `ch:"sha" doc:"The commit"`
	Branch      string `ch:"branch" doc:"The first loaded branch that holds the commit; empty if only a tag does"`
	Mainline    bool   `ch:"mainline" doc:"On the first-parent line of that branch or tag"`
	CommittedAt Time   `ch:"committed_at" doc:"The commit's time"`
}

// RevertRow is a revert's row of `reverts`.
type RevertRow struct {
	IsPartial bool       `ch:"is_partial" doc:"It undoes only some of the change's commits, or its title says so"`
	PR        Number     `ch:"reverted_pr" doc:"The number of the change that it undoes. For a re-land that is the revert"`
	SHA       string     `ch:"reverted_sha" doc:"That change's commit"`
	ID        OptionalID `ch:"reverted_change_id" doc:"That change's change_id; NULL if it was not found"`
	MergedAt  Time       `ch:"reverted_merged_at" doc:"When that change landed"`
	Title     string     `ch:"reverted_title" doc:"That change's title"`
	Author    string     `ch:"reverted_author" doc:"That change's author"`
	FirstTag  string     `ch:"reverted_first_tag" doc:"That change's first release"`
}

// BackportRow is a copy's row of `backports`.
type BackportRow struct {
	SHA              string     `ch:"sha" doc:"The commit that landed the copy"`
	Branch           string     `ch:"branch" doc:"The branch that the copy landed on; empty if only a tag holds it"`
	MergedAt         Time       `ch:"merged_at" doc:"When the copy landed"`
	OriginalPR       Number     `ch:"original_pr" doc:"The number of the change that it copies"`
	OriginalSHA      string     `ch:"original_sha" doc:"That change's commit"`
	OriginalID       OptionalID `ch:"original_change_id" doc:"That change's change_id; NULL if it was not found"`
	OriginalMergedAt Time       `ch:"original_merged_at" doc:"When that change landed"`
	OriginalTitle    string     `ch:"original_title" doc:"That change's title"`
	OriginalAuthor   string     `ch:"original_author" doc:"That change's author"`
}

// LineageRow is a change's row of `lineage`.
type LineageRow struct {
	Event        LineageEvent `ch:"event" doc:"landed, reverted, partly reverted, relanded or backported"`
	ByPR         Number       `ch:"by_pr" doc:"The number of the change that did it"`
	BySHA        string       `ch:"by_sha" doc:"The commit that did it"`
	Branch       string       `ch:"branch" doc:"The branch of that commit; empty if only a tag holds it"`
	HappenedAt   Time         `ch:"happened_at" doc:"The time of that commit"`
	Position     Number       `ch:"position" doc:"That commit's place on its first-parent line, which orders commits of the same second"`
	EarliestTags []string     `ch:"earliest_tags" doc:"The first release that contains that commit on each line of releases, up to the oldest 64"`
	HeldFrom     Number       `ch:"held_from" doc:"Set where earliest_tags is cut short: every release whose base is at least this contains the commit too"`
	ByID         uint64       `ch:"by_change_id" doc:"The change_id of the change that did it"`
}

// LineageEvent is what a commit did to a change.
type LineageEvent string

// The events.
const (
	Landed         LineageEvent = "landed"
	Reverted       LineageEvent = "reverted"
	PartlyReverted LineageEvent = "partly reverted"
	Relanded       LineageEvent = "relanded"
	Backported     LineageEvent = "backported"
)

type removedChange struct {
	Repo      string  `ch:"repo" doc:"The repository that it was in"`
	ID        uint64  `ch:"change_id" doc:"The change_id that it had"`
	RemovedAt Instant `ch:"removed_at" doc:"When it left, by the database's clock"`
}

type batch struct {
	Repo          string   `ch:"repo" doc:"The repository"`
	PRs           []uint32 `ch:"prs" doc:"The members, in the order written"`
	Size          uint32   `ch:"size" doc:"How many were tested"`
	Landed        uint32   `ch:"landed" doc:"How many of them are in merges"`
	Branch        string   `ch:"branch" doc:"The branch that they landed on"`
	Dialect       string   `ch:"dialect" doc:"The queue's convention"`
	FirstMergedAt Time     `ch:"first_merged_at" doc:"When the first member landed"`
	MergedAt      Time     `ch:"merged_at" doc:"When the last member landed"`
}
