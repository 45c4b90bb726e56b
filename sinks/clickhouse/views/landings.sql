SELECT repo, pr, by_sha AS sha, id AS change_id, branch, mainline, happened_at AS committed_at FROM stored_lineage FINAL WHERE is_landing
