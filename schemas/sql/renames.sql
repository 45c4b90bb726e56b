-- Rows are stored under the name that their source knew, and get today's name
-- when read. `renames` lists only the names that have to change.
(
    SELECT (groupArray(old_name), groupArray(concat(old_name, '#', toString(id))), groupArray(new_name))
    FROM (
        -- Git knows no ids, so its rows (id 0) follow the name's latest holder.
        SELECT old_name, arrayJoin(if(holds_name, [repo_id, 0], [repo_id])) AS id,
            -- A repository whose last known name has passed to another is kept apart.
            argMax(if(holds_name, old_name, concat(old_name, '~', toString(repo_id))), (seen_at, old_name))
                OVER (PARTITION BY extract(old_name, '^[^/]*\\.[^/]*'), repo_id) AS new_name
        FROM (
            SELECT repo AS old_name, repo_id, max(named_at) AS seen_at,
                repo_id = argMax(repo_id, (seen_at, repo_id)) OVER (PARTITION BY repo) AS holds_name
            FROM stored_names
            GROUP BY repo, repo_id
        )
    )
    WHERE new_name != old_name
) AS renames,
((name, id) -> transform(concat(name, '#', toString(id)), renames.2, renames.3, toString(name))) AS current_name,

-- A complete git scan voids what earlier scans stored.
(
    SELECT (groupArray(name), groupArray(scan))
    FROM (SELECT current_name(repo, 0) AS name, max(as_of) AS scan FROM stored_sweeps GROUP BY name)
) AS sweeps,
((name, scan) -> scan < transform(name, sweeps.1, sweeps.2, toUInt64(0))) AS is_swept
