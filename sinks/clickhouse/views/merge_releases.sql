-- An event is in each release whose history reaches one of the event's earliest
-- tags, or its held_from on the default branch, which is line 1.
SELECT repo, pr, sha, change_id, tag, tagged_at, toBool(last.1 != 'reverted') AS has_change, last.1 AS event, last.2 AS by_pr, last.3 AS by_sha, last.4 AS branch
FROM (
    SELECT e.repo AS repo, e.pr AS pr, e.sha AS sha, e.change_id AS change_id, ifNull(later.tag, '') AS tag, any(later.tagged_at) AS tagged_at,
        argMax((e.event, e.by_pr, e.by_sha, e.branch), (ifNull(toUInt32(e.happened_at), 0), ifNull(e.position, 0), e.by_sha)) AS last
    FROM (
        SELECT repo, pr, sha, id AS change_id, event, by_pr, by_sha, branch, happened_at, position, held_from,
            arrayJoin(if(empty(earliest_tags) OR held_from > 0, arrayPushBack(earliest_tags, ''), earliest_tags)) AS earliest
        FROM stored_lineage FINAL WHERE NOT is_removed
    ) AS e
    LEFT JOIN (SELECT repo, tag, line, depth FROM stored_releases FINAL WHERE NOT is_removed) AS first ON first.repo = e.repo AND first.tag = e.earliest
    LEFT JOIN (
        SELECT repo, tag, tagged_at, history.line AS line, history.depth AS depth FROM stored_releases FINAL ARRAY JOIN history WHERE NOT is_removed
    ) AS later ON later.repo = e.repo AND later.line = if(e.earliest = '' AND e.held_from > 0, 1, ifNull(first.line, 0))
        AND later.depth >= ifNull(if(e.earliest = '', e.held_from, first.depth), 0)
    GROUP BY repo, pr, sha, change_id, tag, if(tag = '', e.branch, '')
)
