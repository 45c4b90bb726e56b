(
    SELECT *, if(mainline, ifNull(intDiv(merged_at - lagInFrame(merged_at) OVER (
        PARTITION BY repo, branch, mainline ORDER BY merged_at, change_id ROWS 1 PRECEDING), 3600), 0), 0) AS idle_hours
    FROM merges WHERE repo IN ($repos)
) AS changes
LEFT JOIN (
    SELECT assumeNotNull(reverted_change_id) AS change_id, min(merged_at) AS reverted_at
    FROM reverts WHERE repo IN ($repos) AND NOT is_reland AND reverted_change_id IS NOT NULL GROUP BY change_id
) AS reverted USING (change_id)
LEFT JOIN (
    -- A cherry-pick of several changes is one backport, as late as the oldest of them.
    SELECT change_id, groupArray(('backport', branch, copied_at, original_at)) AS copies
    FROM (
        SELECT change_id, branch, max(merged_at) AS copied_at, min(original_merged_at) AS original_at
        FROM backports WHERE repo IN ($repos) GROUP BY change_id, branch
    ) GROUP BY change_id
) AS copied USING (change_id)
ARRAY JOIN arrayPushFront(copies, ('change', branch, merged_at, NULL)) AS landing
