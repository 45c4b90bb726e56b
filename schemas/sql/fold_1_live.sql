-- The observations that no later scan has swept, under today's repository names.
-- The two branches let a filter on repo reach the table's index.
SELECT *, kind = 1 AS is_commit, kind = 2 AS is_pull,
    -- Cut out here, so that the steps below need not sort whole messages.
    substring(text, title_start + 1, title_length) AS title,
    is_revert AND match(if(is_revert, text, ''), '(?i)\\b(partial(ly)?|partly) revert|\\brevert\\w* (a |only )?(parts?|portions?|some|most|half) of\\b') AS reverts_part,
    -- An export may have the lines of a change and not its files.
    has_diff AND (changed_files > 0 OR additions + deletions = 0) AS counts_files,
    if(number_repo = '' OR current_name(number_repo, 0) = repo, '', number_repo) AS other_repo,
    -- Git's reading of a commit comes before that of any other source.
    version + bitShiftLeft(toUInt128(source = 'git'), 127) AS precedence
FROM (
    SELECT toString(o.repo) AS repo, * EXCEPT repo, version
    FROM stored_observations AS o FINAL WHERE NOT has(renames.1, o.repo)
    UNION ALL
    SELECT current_name(o.repo, o.repo_id) AS repo, * EXCEPT repo, version
    FROM stored_observations AS o FINAL WHERE has(renames.1, o.repo)
)
WHERE source != 'git' OR NOT is_swept(repo, as_of)
