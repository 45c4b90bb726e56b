(
    SELECT *, if(mainline, ifNull(intDiv(merged_at - lagInFrame(merged_at) OVER (
        PARTITION BY repo, branch, mainline ORDER BY merged_at, change_id ROWS 1 PRECEDING), 3600), 0), 0) AS idle_hours
    FROM merges WHERE repo IN ($repos)
) AS changes
LEFT JOIN (
    SELECT change_id, minIf(happened_at, event = 'revert') AS reverted_at,
        groupArrayIf((event, branch, happened_at, original_at), event = 'backport') AS backports
    FROM (
        -- A cherry-pick of several changes is one backport, as late as the oldest of them.
        SELECT effect.1 AS event, effect.2 AS change_id, effect.3 AS branch, min(effect.4) AS happened_at, min(effect.5) AS original_at
        FROM $linked ARRAY JOIN arrayConcat(
            arrayMap(l -> ('revert', l.2.change_id, '', change.merged_at, NULL),
                arrayFilter(l -> l.1 = 'reverts' AND change.is_revert AND NOT change.is_reland, links)),
            arrayMap(c -> ('backport', change.change_id, c.3, c.4, if(c.1.1 = '', NULL, c.1.2.merged_at)), $copies)) AS effect
        WHERE repo IN ($repos) GROUP BY event, change_id, branch
    ) GROUP BY change_id
) AS effects USING (change_id)
ARRAY JOIN arrayPushFront(backports, ('change', branch, merged_at, NULL)) AS landing
