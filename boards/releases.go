package boards

const (
	noReleases  = "No tag holds a change of this selection. Tags come from git."
	noNotes     = "Needs descriptions with a release-note block, from a queue's messages or GitHub."
	noBackports = "None found. Load release branches with backfill --branch."

	// A change may be tagged at once, or by a clock that is behind.
	releaseSeconds = "if(released_at >= merged_at AND merged_at > 0, toUInt32(ifNull(released_at - merged_at, 0)), NULL)"
	// Where no description has a release-note block, none is missing.
	takesNotes = "repo IN (SELECT repo FROM changes WHERE note_state IN ('text', 'none', 'empty') GROUP BY repo)"
	lacksNote  = "pr > 0 AND note_state IN ('empty', 'absent')"
)

func releases() Board {
	return Board{"releases", "Releases", "What shipped, how soon, and what its users must be told.", []Panel{
		{Title: "Releases", Kind: Figure, Missing: noReleases,
			Description: "Tags that were the first to hold a change.",
			SQL:         "SELECT nullIf(uniqExact(" + inRepo("first_tag") + "), 0) FROM changes WHERE first_tag != ''"},
		{Title: "Merge to release", Kind: Figure, Unit: Seconds, Missing: noReleases,
			Description: "The median wait for a first tag.",
			SQL:         medianOf(releaseSeconds)},
		{Title: "Not yet released", Kind: Figure, Missing: "No repository in this selection has a tag.",
			Description: "Changes that no tag holds, in repositories that have tags.",
			SQL:         `SELECT sumOrNull(first_tag = '') FROM changes WHERE merged_at > 0 AND repo IN (SELECT repo FROM of_repos WHERE first_tag != '' GROUP BY repo)`},
		{Title: "Need action", Kind: Figure, Missing: noNotes,
			Description: "Changes that ask users to act, or are marked as breaking.",
			SQL:         "SELECT sumOrNull(action_required) FROM changes WHERE action_required OR note_state IN ('text', 'none', 'empty')"},
		{Title: "Backports", Kind: Figure, Missing: noBackports,
			Description: "Cherry-picks, and changes that landed on a second branch.",
			SQL:         "SELECT nullIf(count(), 0) FROM copies"},

		{Title: "Time from merge to release", Kind: Trend, Unit: Seconds, Missing: noReleases,
			Description: "By when a change merged. Those still waiting do not count.",
			SQL:         spreadOf(releaseSeconds)},
		{Title: "Release notes", Kind: Timeline, Axis: "Pull requests", Missing: noNotes,
			Description: "In repositories that use them, where the description is known.",
			SQL: overTime(`countIf(note_state = 'text') AS "Written", countIf(note_state = 'none') AS "Not needed", countIf(`+lacksNote+`) AS "Missing"`,
				"pr > 0 AND note_state != 'unknown' AND "+takesNotes)},
		{Title: "Latest releases", Kind: Table, Duration: "Longest wait", Missing: noReleases,
			Description: "The selected changes that each was the first to hold, and the longest that one waited.",
			SQL: `SELECT toString(toDate(max(released_at))) AS "Released", concat(any(repo), ' ', any(first_tag)) AS "Release", count() AS "Changes",
    nullIf(countIf(note_state = 'text'), 0) AS "Notes", countIf(is_revert) AS "Reverts", max(` + releaseSeconds + `) AS "Longest wait"
FROM changes WHERE first_tag != '' GROUP BY ` + inRepo("first_tag") + ` ORDER BY max(released_at) DESC, "Release" DESC LIMIT 10`},
		{Title: "Backports by branch", Kind: Table, Duration: "Delay", Missing: noBackports,
			Description: "The ten branches that had one last, with the median delay after the original.",
			SQL: `SELECT toString(toDate(max(merged_at))) AS "Latest", concat(repo, ' ', if(branch = '', '(only in a tag)', branch)) AS "Branch", count() AS "Backports",
    quantileExact(0.5)(backport_seconds) AS "Delay"
FROM copies GROUP BY repo, branch ORDER BY max(merged_at) DESC, repo, branch LIMIT 10`},
		{Title: "Changes that need action", Kind: Table, Missing: "No known description asks users to act.",
			Description: "The last ten that ask users to act, or are marked as breaking.",
			SQL:         listOf("changes WHERE action_required", "merged_at DESC", `first_tag AS "Release"`)},
		{Title: "Pull requests without a note", Kind: Table, Missing: "None, or no description here has a release-note block.",
			Description: "The last ten whose note is empty or absent, in repositories that use notes.",
			SQL:         listOf("changes WHERE "+lacksNote+" AND "+takesNotes, "merged_at DESC", `person AS "Author"`)},
	}}
}
