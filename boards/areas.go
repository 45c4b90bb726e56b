package boards

const (
	noSIGs   = "Needs sig/ labels from GitHub, or /sig commands in descriptions."
	noKinds  = "Needs kind/ labels, /kind commands or Conventional Commits types."
	noAreas  = "Needs area/ labels, /area commands or Conventional Commits scopes."
	noLabels = "Needs sig/, kind/ or area/ labels or commands, or Conventional Commits titles."
)

func areas() Board {
	return Board{"sigs-and-areas", "SIGs and areas", "Where the work goes. A change counts under each of its labels.", []Panel{
		{Title: "Labelled", Kind: Figure, Unit: Share, Missing: noLabels,
			Description: "The share of changes with a SIG, a kind or an area. The other panels see only these.",
			SQL:         "SELECT nullIf(avgOrNull(notEmpty(sigs) OR notEmpty(kinds) OR notEmpty(areas)), 0) FROM changes"},
		{Title: "SIGs", Kind: Figure, Missing: noSIGs,
			Description: "Special interest groups with a change.",
			SQL:         "SELECT nullIf(count(), 0) FROM (SELECT arrayJoin(sigs) FROM changes GROUP BY 1)"},
		{Title: "Across SIGs", Kind: Figure, Unit: Share, Missing: noSIGs,
			Description: "Of the changes with a SIG, the share with several.",
			SQL:         "SELECT avgOrNull(length(sigs) > 1) FROM changes WHERE notEmpty(sigs)"},

		{Title: "Changes by SIG", Kind: Ranking, Missing: noSIGs,
			Description: "The ten busiest.",
			SQL:         topOf("arrayJoin(sigs)", "SIG", "true")},
		{Title: "Changes by area", Kind: Ranking, Missing: noAreas,
			Description: "The ten busiest. A Conventional Commits scope stands in for an area.",
			SQL:         topOf("arrayJoin(areas)", "Area", "true")},
		{Title: "Changes by kind", Kind: Ranking, Missing: noKinds,
			Description: "The ten commonest. A Conventional Commits type stands in for a kind.",
			SQL:         topOf("arrayJoin(kinds)", "Kind", "true")},
		{Title: "Fixes and features", Kind: Timeline, Axis: "Changes", Missing: noKinds,
			Description: "Changes that have a kind. One that is both counts as a fix.",
			SQL: overTime(`countIf(purpose = 'fix') AS "Fixes", countIf(purpose = 'feature') AS "Features", countIf(purpose = 'other') AS "Other kinds"`,
				"purpose != 'unknown'")},
		{Title: "SIGs compared", Kind: Table, Duration: "Time to merge", Missing: noSIGs,
			Description: "The ten busiest, with the median time from first commit to merge.",
			SQL: `SELECT arrayJoin(sigs) AS "SIG", count() AS "Changes", countIf(is_bot) AS "By bots", count(revert_seconds) AS "Reverted",
    quantileExact(0.5)(lead_seconds) AS "Time to merge"
FROM changes GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`},
	}}
}
