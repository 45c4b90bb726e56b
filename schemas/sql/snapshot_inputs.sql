-- What the fold reads, by today's name of each repository. A sum does not depend on the order of
-- the rows. A background merge that drops a replaced row changes it, which only costs one more fold.
SELECT current_name(repo, repo_id) AS name, count() AS observations, cityHash64(repo, repo_id, count(), sum(stored_at)) AS stored
FROM stored_observations WHERE $among GROUP BY repo, repo_id
UNION ALL
SELECT current_name(repo, 0), 0, cityHash64(repo, max(as_of)) FROM stored_sweeps WHERE $among GROUP BY repo
UNION ALL
SELECT current_name(repo, 0), 0, cityHash64(repo) FROM stored_names WHERE $among GROUP BY repo
