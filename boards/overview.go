package boards

const (
	noLeadTime = "Needs merge commits or a GitHub source: a squash hides its first commit."
	noReverts  = "No change in this selection was reverted."
)

func overview() Board {
	return Board{"overview", "Overview", "How much lands, how fast, how large, and how much is undone.", []Panel{
		{Title: "Changes", Kind: Figure, Missing: noChanges,
			Description: "Pull requests, and first-parent commits that name none.",
			SQL:         "SELECT nullIf(count(), 0) FROM changes"},
		{Title: "First commit to merge", Kind: Figure, Unit: Seconds, Missing: noLeadTime,
			Description: "The median, where history shows the first commit.",
			SQL:         medianOf("lead_seconds")},
		{Title: "Open to merge", Kind: Figure, Unit: Seconds, Missing: needsAPI,
			Description: "The median for pull requests.",
			SQL:         medianOf("open_seconds")},
		{Title: "Lines changed", Kind: Figure, Missing: needsSize,
			Description: "The median of lines added plus lines removed.",
			SQL:         medianOf("lines")},
		{Title: "Reverted", Kind: Figure, Unit: Share, Missing: noDates,
			Description: "The share of changes that a later one names and undoes.",
			SQL:         "SELECT avgOrNull(revert_seconds IS NOT NULL) FROM changes WHERE merged_at > 0"},

		{Title: "Changes merged", Kind: Timeline, Axis: "Changes", Missing: noDates,
			Description: "Other commits reached a branch without naming a pull request.",
			SQL:         overTime(`countIf(pr > 0) AS "Pull requests", countIf(pr = 0) AS "Other commits"`, "true")},
		{Title: "Time from first commit to merge", Kind: Trend, Unit: Seconds, Missing: noLeadTime,
			Description: "From the author date of a change's earliest commit.",
			SQL:         spreadOf("lead_seconds")},
		{Title: "Time from opening to merge", Kind: Trend, Unit: Seconds, Missing: needsAPI,
			Description: "For pull requests, by when they merged.",
			SQL:         spreadOf("open_seconds")},
		{Title: "Size of changes", Kind: Histogram, Axis: "Changes", Categories: "Lines added and removed", Missing: needsSize,
			Description: "How many changes there are of each size.",
			SQL: `SELECT ['0–9', '10–29', '30–99', '100–499', '500–999', '1,000+'][class] AS "Lines", total AS "Changes" FROM (
SELECT 1 + (lines >= 10) + (lines >= 30) + (lines >= 100) + (lines >= 500) + (lines >= 1000) AS known, assumeNotNull(known) AS class, count() AS total
FROM changes WHERE lines IS NOT NULL GROUP BY known ORDER BY class WITH FILL) ORDER BY class`},
		{Title: "Reverts", Kind: Timeline, Axis: "Reverts", Missing: "No dated change in this selection is a revert.",
			Description: "Changes that undo another. Re-lands do not count.",
			SQL:         overTime(`count() AS "Reverts"`, "is_revert")},
		{Title: "Latest changes", Kind: Table, Missing: noChanges,
			Description: "The last ten to land.",
			SQL:         listOf("changes", "merged_at DESC", `person AS "Author"`)},
		{Title: "Latest reverted changes", Kind: Table, Duration: "Reverted after", Missing: noReverts,
			Description: "The last ten that were undone, and how long each lasted.",
			SQL:         listOf("changes WHERE revert_seconds IS NOT NULL", "merged_at DESC", `revert_seconds AS "Reverted after"`)},
	}}
}
