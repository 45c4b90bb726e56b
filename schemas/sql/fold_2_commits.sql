-- By commit: keep its newest reading, and learn which pull request a forge says
-- that it landed. Window functions are many times faster on numbers than on
-- tuples, so here and below several facts travel in the bits of one number.
SELECT * EXCEPT (newest, precedence, claimants),
    has(claimants, number) AND is_commit AND other_repo = '' AS confirmed
FROM (
    SELECT *,
        maxIf(precedence, is_commit) OVER same_commit AS newest,
        groupUniqArrayIf(source, is_commit AND NOT retracted) OVER same_commit AS commit_sources,
        groupArrayIf(number, is_pull AND NOT retracted) OVER same_commit AS claimants,
        -- Number, commits, opening time and title, 32 bits each.
        maxIf(bitShiftLeft(toUInt128(bitShiftLeft(toUInt64(number), 32) + commits), 64) + bitShiftLeft(toUInt64(created_at), 32) + title_hash,
            is_pull AND NOT retracted) OVER same_commit AS claim
    FROM fold_1_live
    WINDOW same_commit AS (PARTITION BY cityHash64(if(is_pull AND other_sha != '', other_sha, key)), repo)
)
WHERE dialect != '' AND (NOT is_commit OR precedence = newest)
