package boards

const (
	noAuthors   = "No change in this selection names its author."
	noReviewers = "Needs GitHub's API, or messages that name reviewers, as Reviewed-by does."
	// byAuthor has a row for each author, with their total.
	byAuthor = "(SELECT person, count() AS total FROM changes GROUP BY person HAVING person != '')"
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
			SQL: `SELECT nullIf(countIf(2 * before < everyone), 0) FROM (
SELECT sum(total) OVER (ORDER BY total DESC, person) - total AS before, sum(total) OVER () AS everyone FROM ` + byAuthor + ")"},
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
			Description: "A newcomer's first change in the chosen repositories landed in that period.",
			SQL: `SELECT time, countIf(NOT is_new) AS "Returning", countIf(is_new) AS "Newcomers" FROM (
SELECT time, is_selected, first_at = min(first_at) OVER (PARTITION BY person) AS is_new FROM (
SELECT person, period_of(merged_at) AS time, merged_at BETWEEN span.1 AND span.2 AS is_selected, min(merged_at) AS first_at
FROM history WHERE merged_at > 0 AND person != '' GROUP BY ALL)
) WHERE is_selected` + everyPeriod},
		{Title: "Concentration", Kind: Trend, Unit: Share, Axis: "Share of changes", Missing: noDates,
			Description: "How much of each period's work its busiest authors did.",
			SQL: `SELECT time, toNullable(arraySum(arrayResize(arrayReverseSort(groupArray(total)), 5)) / sum(total)) AS "Top five authors",
    toNullable(max(total) / sum(total)) AS "Top author" FROM (
SELECT period_of(merged_at) AS time, count() AS total FROM changes WHERE merged_at > 0 AND person != '' GROUP BY time, person)` + everyPeriod},
		{Title: "Top authors", Kind: Ranking, Missing: noAuthors,
			Description: "By changes written. Whoever merged a change is not its author.",
			SQL:         topOf("person", "Author", "person != ''")},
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
