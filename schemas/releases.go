package schemas

// Releases has the rows of `releases`.
var Releases = finishedTable[ReleaseRow]("releases", nil)

var releaseViews = []View{
	viewOf(Releases, "releases", "One row per tag.", "*"),
	queryView[mergeRelease]("merge_releases",
		"One row per change and release that it or a backport of it went into, with what was last done to it there. Filter it by repo and change."),
}

// ReleaseRow is a row of [Releases].
type ReleaseRow struct {
	Finished
	Standalone
	Tag      string   `ch:"tag" doc:"The tag's name"`
	SHA      string   `ch:"sha" doc:"The tagged commit"`
	TaggedAt Time     `ch:"tagged_at" doc:"The tag's time, or its commit's if it has none"`
	Parents  []string `ch:"parents" doc:"The nearest tags in its history. Of several tags on one commit, the oldest stands for all, here and in merges"`
	Base     Number   `ch:"base" doc:"The position of the latest commit of the default branch's first-parent line that it contains"`

	// The tags are cut into lines of descent, so that a history of any length is a short list.
	Line    uint64      `ch:"line,internal" doc:"The line of tags that it is on"`
	Depth   uint32      `ch:"depth,internal" doc:"Its place on that line, from 1"`
	History []LineDepth `ch:"history,internal" doc:"How far it contains each line"`
}

// LineDepth is a line of tags, from its start up to a depth.
type LineDepth struct {
	Line  uint64 `ch:"line"`
	Depth uint32 `ch:"depth"`
}

// DefaultBranchLine is the line whose depths are the default branch's positions.
const DefaultBranchLine = 1

type mergeRelease struct {
	Repo      string `ch:"repo" doc:"The repository"`
	PR        Number `ch:"pr" doc:"The number of the change"`
	SHA       string `ch:"sha" doc:"The change's commit, as in merges"`
	ID        uint64 `ch:"change_id" doc:"The change's change_id"`
	Tag       string `ch:"tag" doc:"The release. Empty for what is in no release yet, with a row for each branch"`
	TaggedAt  Time   `ch:"tagged_at" doc:"The release's time"`
	HasChange bool   `ch:"has_change" doc:"The change is in effect there"`
	Event     string `ch:"event" doc:"The last event there: landed, reverted, partly reverted, relanded or backported"`
	ByPR      Number `ch:"by_pr" doc:"The number of the change that did it"`
	BySHA     string `ch:"by_sha" doc:"The commit that did it"`
	Branch    string `ch:"branch" doc:"The branch of that commit; empty if only a tag holds it"`
}
