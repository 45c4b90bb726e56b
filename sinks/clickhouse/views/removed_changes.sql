SELECT repo, id AS change_id, updated_at AS removed_at FROM stored_merges FINAL WHERE is_removed
