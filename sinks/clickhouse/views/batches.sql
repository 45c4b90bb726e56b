SELECT repo, min(m.batch) AS prs, length(prs) AS size, countIf(m.pr IS NULL OR has(m.batch, m.pr)) AS landed,
    max(m.branch) AS branch, min(m.dialect) AS dialect, min(m.merged_at) AS first_merged_at, max(m.merged_at) AS merged_at
FROM stored_merges AS m FINAL WHERE notEmpty(m.batch) GROUP BY repo, arraySort(m.batch)
