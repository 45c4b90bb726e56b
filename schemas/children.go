package schemas

// The child tables of [Merges].
var (
	refs      = finishedTable[RefRow]("merge_refs", Merges)
	commands  = finishedTable[CommandRow]("merge_commands", Merges)
	files     = finishedTable[FileRow]("merge_files", Merges)
	reverts   = finishedTable[RevertRow]("reverts", Merges)
	backports = finishedTable[BackportRow]("backports", Merges)
	lineage   = finishedTable[LineageRow]("lineage", Merges)

	changeTables = []*Table{refs, commands, files, reverts, backports, lineage}
)

var changeViews = []View{
	viewOf(refs, "merge_refs", "One row per reference from a change to an issue, a pull request or a commit.", "repo pr sha change_id *"),
	viewOf(commands, "merge_commands", "One row per Prow command in a change's description.", "repo pr sha change_id *"),
	viewOf(files, "merge_files", "One row per path that a change touched. Needs --files.", "repo pr sha change_id *"),
	queryView[landing]("landings", "One row per commit that landed a change. A change may have several, and one commit may land several changes."),
	viewOf(reverts, "reverts", "One row per revert and change that it undoes. One whose target is not found has one row, with NULLs.", "repo pr sha change_id *"),
	viewOf(backports, "backports",
		"One row per cherry-pick and change that it copies, and per further branch that a change itself landed on. One whose original is not found has one row, with NULLs.",
		"repo pr change_id *"),
	viewOf(lineage, "lineage",
		"One row per change and commit that landed, reverted, re-landed or backported it, through chains of up to eight changes.", "repo pr sha change_id *"),
}

// RefRow is a row of `merge_refs`.
type RefRow struct {
	Finished
	SHA          string   `ch:"sha" doc:"The change's commit, as in merges"`
	Relation     Relation `ch:"relation" doc:"closes, relates, depends_on, supersedes, reverts, cherry_picks or mentions"`
	TargetRepo   string   `ch:"target_repo" doc:"The target's repository, for local references too. Empty for a number in imported history of unknown origin"`
	TargetNumber Number   `ch:"target_number" doc:"The issue or pull request"`
	TargetSHA    string   `ch:"target_sha" doc:"The commit, as short as it was written"`
	TargetTitle  string   `ch:"target_title" doc:"The title that a revert or cherry-pick quotes"`
}

// CommandRow is a row of `merge_commands`.
type CommandRow struct {
	Finished
	SHA     string `ch:"sha" doc:"The change's commit, as in merges"`
	Command string `ch:"command" doc:"The command, without its slash"`
	Args    string `ch:"args" doc:"The rest of the line"`
}

// FileRow is a row of `merge_files`.
type FileRow struct {
	Finished
	SHA       string  `ch:"sha" doc:"The change's commit, as in merges"`
	Path      string  `ch:"path" doc:"The path; the new one after a rename"`
	Additions *uint32 `ch:"additions" doc:"Lines added; NULL for a binary file"`
	Deletions *uint32 `ch:"deletions" doc:"Lines removed; NULL for a binary file"`
}

type landing struct {
	Repo        string `ch:"repo" doc:"The repository"`
	PR          Number `ch:"pr" doc:"The number of the change"`
	SHA         string `ch:"sha" doc:"The commit"`
	ID          uint64 `ch:"change_id" doc:"The change's change_id"`
	Branch      string `ch:"branch" doc:"The first loaded branch that holds the commit; empty if only a tag does"`
	Mainline    bool   `ch:"mainline" doc:"On the first-parent line of that branch or tag"`
	CommittedAt Time   `ch:"committed_at" doc:"The commit's time"`
}

// RevertRow is a row of `reverts`.
type RevertRow struct {
	Finished
	SHA              string     `ch:"sha" doc:"The revert's commit, as in merges"`
	Branch           string     `ch:"branch" doc:"The branch that it landed on; empty if only a tag holds it"`
	MergedAt         Time       `ch:"merged_at" doc:"When it landed"`
	Title            string     `ch:"title" doc:"Its title"`
	Author           string     `ch:"author" doc:"Its author"`
	FirstTag         string     `ch:"first_tag" doc:"The first release that contains it; empty if none does yet"`
	IsReland         bool       `ch:"is_reland" doc:"It brings back a change that was reverted"`
	IsPartial        bool       `ch:"is_partial" doc:"It undoes only some of the change's commits, or its title says so"`
	RevertedPR       Number     `ch:"reverted_pr" doc:"The number of the change that it undoes. For a re-land that is the revert"`
	RevertedSHA      string     `ch:"reverted_sha" doc:"That change's commit"`
	RevertedID       OptionalID `ch:"reverted_change_id" doc:"That change's change_id; NULL if it was not found"`
	RevertedMergedAt Time       `ch:"reverted_merged_at" doc:"When that change landed"`
	RevertedTitle    string     `ch:"reverted_title" doc:"That change's title"`
	RevertedAuthor   string     `ch:"reverted_author" doc:"That change's author"`
	RevertedFirstTag string     `ch:"reverted_first_tag" doc:"That change's first release"`
}

// BackportRow is a row of `backports`.
type BackportRow struct {
	Finished
	Title            string     `ch:"title" doc:"The copy's title"`
	Author           string     `ch:"author" doc:"The copy's author"`
	SHA              string     `ch:"sha" doc:"The commit that landed the copy"`
	Branch           string     `ch:"branch" doc:"The branch that the copy landed on; empty if only a tag holds it"`
	MergedAt         Time       `ch:"merged_at" doc:"When the copy landed"`
	OriginalPR       Number     `ch:"original_pr" doc:"The number of the change that it copies"`
	OriginalSHA      string     `ch:"original_sha" doc:"That change's commit"`
	OriginalID       OptionalID `ch:"original_change_id" doc:"That change's change_id; NULL if it was not found"`
	OriginalMergedAt Time       `ch:"original_merged_at" doc:"When that change landed"`
	OriginalTitle    string     `ch:"original_title" doc:"That change's title"`
	OriginalAuthor   string     `ch:"original_author" doc:"That change's author"`
	IsBot            bool       `ch:"is_bot" doc:"The copy's author is a robot"`
}

// LineageRow is a row of `lineage`.
type LineageRow struct {
	Finished
	SHA          string       `ch:"sha" doc:"The change's commit, as in merges"`
	Event        LineageEvent `ch:"event" doc:"landed, reverted, partly reverted, relanded or backported"`
	ByPR         Number       `ch:"by_pr" doc:"The number of the change that did it"`
	BySHA        string       `ch:"by_sha" doc:"The commit that did it"`
	Branch       string       `ch:"branch" doc:"The branch of that commit; empty if only a tag holds it"`
	HappenedAt   Time         `ch:"happened_at" doc:"The time of that commit"`
	Position     Number       `ch:"position" doc:"That commit's place on its first-parent line, which orders commits of the same second"`
	EarliestTags []string     `ch:"earliest_tags" doc:"The first release that contains that commit on each line of releases, up to the oldest 64"`
	HeldFrom     Number       `ch:"held_from" doc:"Set where earliest_tags is cut short: every release whose base is at least this contains the commit too"`
	ByID         uint64       `ch:"by_change_id" doc:"The change_id of the change that did it"`

	IsLanding bool `ch:"is_landing,internal" doc:"The commit is the change's own, and so a row of landings"`
	Mainline  bool `ch:"mainline,internal" doc:"The commit is on a first-parent line"`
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
