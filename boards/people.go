package boards

const (
	noAuthors   = "No change in this selection names its author."
	noReviewers = "Needs GitHub's API, or messages that name reviewers, as Reviewed-by does."
	// byAuthor has a row for each author, with their total.
	byAuthor = "(SELECT count() AS total FROM changes GROUP BY person_id HAVING person_id != 0)"
	// runningTotals is one row: what the busiest author wrote, the two busiest and so on, and what everyone did.
	runningTotals = "(SELECT arrayCumSum(arrayReverseSort(groupArray(total))) AS running, sum(total) AS everyone FROM " + byAuthor + ")"
	// mailProviders are domains that say nothing of an employer.
	mailProviders = `('', 'gmail.com', 'googlemail.com', 'users.noreply.github.com', 'users.noreply.gitlab.com', 'outlook.com', 'hotmail.com', 'live.com',
    'yahoo.com', 'icloud.com', 'me.com', 'mac.com', 'protonmail.com', 'proton.me', 'pm.me', 'fastmail.com', 'hey.com', 'gmx.de', 'gmx.net', 'web.de',
    'yandex.ru', 'mail.ru', 'qq.com', '163.com', '126.com', 'foxmail.com')`
)

func people() Board {
	return Board{"people", "People", "Who writes and reviews the changes.", []Panel{
		{Title: "Authors", Kind: Figure, Missing: noAuthors,
			Description: "Everyone who wrote a change.",
			SQL:         "SELECT nullIf(count(), 0) FROM " + byAuthor},
		{Title: "Write half of all changes", Kind: Figure, Missing: noAuthors,
			Description: "The fewest authors who together wrote half.",
			SQL:         "SELECT nullIf(arrayFirstIndex(n -> 2 * n >= everyone, running), 0) FROM " + runningTotals},
		{Title: "One-time authors", Kind: Figure, Unit: Share, Missing: noAuthors,
			Description: "The share of authors with a single change.",
			SQL:         "SELECT avgOrNull(total = 1) FROM " + byAuthor},
		{Title: "By bots", Kind: Figure, Unit: Share, Missing: noAuthors,
			Description: "The share of changes that a robot wrote.",
			SQL:         "SELECT avgOrNull(is_bot) FROM changes WHERE person != ''"},
		{Title: "Wait for a review", Kind: Figure, Unit: Seconds, Missing: needsAPI,
			Description: "The median from opening to the first review.",
			SQL:         medianOf("review_seconds")},

		{Title: "Newcomers and returning authors", Kind: Timeline, Axis: "Authors", Missing: noDates,
			Description: "A newcomer has no earlier change in the chosen repositories.",
			// A bit for each period takes a tenth of the time of a group for each author and period.
			SQL: `SELECT toDateTime(period_of(span.1) + toInterval(toUInt8(bar), period), 'UTC') AS time, returning AS "Returning", newcomers AS "Newcomers" FROM (
SELECT bar, countIf(bar != first_bar) AS returning, countIf(bar = first_bar) AS newcomers FROM (
SELECT groupBitOrIf(bitShiftLeft(toUInt128(1), toUInt8(dateDiff(period, span.1, merged_at))), merged_at >= span.1) AS bars,
    if(min(merged_at) < span.1, -1, dateDiff(period, span.1, min(merged_at))) AS first_bar
FROM history WHERE merged_at > 0 AND merged_at <= span.2 GROUP BY person_id HAVING person_id != 0
) ARRAY JOIN bitPositionsToArray(bars) AS bar GROUP BY bar ORDER BY bar WITH FILL) ORDER BY time`},
		{Title: "Concentration", Kind: Histogram, Unit: Share, Axis: "Share of changes", Categories: "Busiest authors", Missing: noAuthors,
			Description: "How much of the work the busiest authors did together.",
			SQL: `SELECT concat('Top ', toString(n)) AS "Authors", running[n] / everyone AS "Share"
FROM ` + runningTotals + ` ARRAY JOIN arrayFilter(n -> n <= length(running), [1, 5, 20, 100, 500]) AS n ORDER BY n`},
		{Title: "Top authors", Kind: Ranking, Missing: noAuthors,
			Description: "By changes written. Whoever merged a change is not its author.",
			SQL:         topOf("person", "Author", "person_id IN (SELECT person_id FROM changes GROUP BY 1 HAVING person_id != 0 ORDER BY count() DESC LIMIT 10 WITH TIES)")},
		{Title: "Companies", Kind: Ranking, Missing: "No author here has a company's address.",
			Description: "By the configured companies, else by e-mail domain, less the large mail providers.",
			SQL:         topOf("company", "Company", "company NOT IN "+mailProviders)},
		{Title: "Top reviewers", Kind: Ranking, Missing: noReviewers,
			Description: "By changes reviewed or approved. Shown where at least 1% of changes name a reviewer.",
			SQL:         topOf("arrayJoin(reviewers)", "Reviewer", "(SELECT avg(notEmpty(reviewers)) FROM changes) >= 0.01")},
		{Title: "Time to first review", Kind: Trend, Unit: Seconds, Missing: needsAPI,
			Description: "From opening to the first review by another person.",
			SQL:         spreadOf("review_seconds")},
	}}
}
