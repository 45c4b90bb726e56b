(
    -- Sums, because they do not depend on the order of the rows. A background merge
    -- that drops a replaced row changes them too, which only costs one more fold.
    SELECT current_name(repo, repo_id) AS name, count() AS observations,
        cityHash64(repo, repo_id, count(), sum(cityHash64(as_of, parser, digest))) AS stored, toUInt64(0) AS taken, toDateTime64(0, 6, 'UTC') AS taken_at
    FROM stored_observations GROUP BY repo, repo_id
    UNION ALL
    SELECT current_name(repo, 0), 0, cityHash64(repo, max(as_of)), 0, toDateTime64(0, 6, 'UTC') FROM stored_sweeps GROUP BY repo
    UNION ALL
    SELECT current_name(repo, 0), 0, cityHash64(repo), 0, toDateTime64(0, 6, 'UTC') FROM stored_names GROUP BY repo
    UNION ALL
    SELECT toString(repo), 0, 0, fingerprint, taken_at FROM snapshot WHERE kind = 'receipt'
) GROUP BY name
