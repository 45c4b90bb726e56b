package schemas

// Merges has the rows of `merges`.
var Merges = finishedTable[ChangeRow]("merges", nil)

var changeID = Column{Name: "change_id", Type: "UInt64", Source: "id",
	Comment: "Unique to the row, for joins and exports. A pull request keeps it when more is loaded or parsed again, but not when its repository is renamed"}

var mergeViews = []View{
	viewOf(Merges, "merges",
		"One row per change that landed: a pull request, merge request or Gerrit change, or a first-parent commit that names none.", "repo pr sha change_id * updated_at"),
	queryView[removedChange]("removed_changes", "One row per change_id that has left merges, as after a force-push or `forget`. It goes again if the change comes back."),
	queryView[batch]("batches", "One row per set of pull requests that a merge queue tested together."),
}

// ChangeRow is a row of [Merges].
type ChangeRow struct {
	Finished
	Standalone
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
}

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
