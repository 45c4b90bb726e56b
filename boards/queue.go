package boards

import (
	"fmt"
	"strings"
)

const (
	noQueue   = "No change here came through a merge queue."
	noBatches = "Needs a queue that names its batches, such as bors or the Kubernetes submit queue."
	// batchLabel names a group of changes by its `size`, which stops at 10.
	batchLabel = `multiIf(size = 1, 'Alone', size = 10, '10+', toString(size)) AS "Batch size"`
)

func queue() Board {
	// Pauses on release branches mean nothing.
	onBusiestBranch := inRepo("branch") + " IN (SELECT " + inRepo("branch") + " FROM changes GROUP BY 1 ORDER BY count() DESC, 1 LIMIT 1 BY any(repo))"
	// The pause may have begun outside the selection.
	afterPauses := `changes JOIN (
SELECT change_id, intDiv(merged_at - lagInFrame(merged_at, 1, merged_at) OVER (PARTITION BY ` + inRepo("branch") + ` ORDER BY merged_at, change_id ROWS 1 PRECEDING), 3600) AS idle_hours
FROM of_repos WHERE mainline AND merged_at > 0 AND ` + onBusiestBranch + ` QUALIFY idle_hours > 0) AS pauses USING change_id`
	var hours []string
	for hour := range 24 {
		hours = append(hours, fmt.Sprintf(`sumIf(total, of_week = day * 24 + %d) AS "%02[1]d"`, hour))
	}
	return Board{"merge-queue", "Merge queue", "How changes are batched, and when they land.", []Panel{
		{Title: "Through a queue", Kind: Figure, Missing: noQueue,
			Description: "Changes that a merge queue landed.",
			SQL:         "SELECT nullIf(count(), 0) FROM changes WHERE is_queued"},
		{Title: "Merged alone", Kind: Figure, Unit: Share, Missing: noBatches,
			Description: "The share that the queue tested with no other.",
			SQL:         "SELECT avgOrNull(batch_size = 1) FROM changes WHERE batch_size > 0"},
		{Title: "Largest batch", Kind: Figure, Missing: noBatches,
			Description: "The most pull requests tested together.",
			SQL:         "SELECT nullIf(max(batch_size), 0) FROM changes"},
		{Title: "Time in queue", Kind: Figure, Unit: Seconds, Missing: "Needs GitHub's merge queue and its API.",
			Description: "The median from entering the queue to the merge.",
			SQL:         medianOf("queue_seconds")},

		{Title: "Alone and in batches", Kind: Timeline, Axis: "Changes", Missing: noBatches,
			Description: "How the queue tested the changes that it landed.",
			SQL:         overTime(`countIf(batch_size = 1) AS "Alone", countIf(batch_size > 1) AS "In a batch"`, "batch_size > 0")},
		{Title: "Batch sizes", Kind: Histogram, Axis: "Changes", Categories: "Batch size", Missing: noBatches,
			Description: "Changes by the size of the batch that they were tested in.",
			SQL: "SELECT " + batchLabel + `, total AS "Changes" FROM (
SELECT least(batch_size, 10) AS size, count() AS total FROM changes WHERE batch_size > 0 GROUP BY size ORDER BY size WITH FILL) ORDER BY size`},
		{Title: "Reverts by batch size", Kind: Histogram, Unit: Share, Axis: "Later reverted", Categories: "Batch size", Missing: noBatches,
			Description: "Whether changes tested together are undone more often.",
			SQL: "SELECT " + batchLabel + `, avg(revert_seconds IS NOT NULL) AS "Reverted"
FROM changes WHERE batch_size > 0 AND merged_at > 0 GROUP BY least(batch_size, 10) AS size ORDER BY size`},
		// Unix time began on a Thursday, 72 hours into its week.
		{Title: "Hour of the week", Kind: Heatmap, Missing: noDates,
			Description: "When changes land, in UTC, with or without a queue.",
			SQL: `SELECT ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'][day + 1] AS "Day", ` + strings.Join(hours, ", ") + ` FROM (
SELECT toUInt8((intDiv(toUInt32(merged_at), 3600) + 72) % 168) AS of_week, count() AS total
FROM changes WHERE merged_at > 0 GROUP BY of_week
) ARRAY JOIN range(7) AS day GROUP BY day ORDER BY day`},
		{Title: "Longest stalls", Kind: Table, Duration: "Pause", Missing: "No queued change came after a pause of an hour or more.",
			Description: "The queued changes that ended the longest pauses on a repository's busiest branch. History cannot tell a stall from a quiet spell.",
			SQL:         listOf(afterPauses+" WHERE is_queued AND idle_hours > 0", "idle_hours DESC", `idle_hours * 3600 AS "Pause"`)},
	}}
}
