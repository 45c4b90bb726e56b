-- Along each branch: a forge names only the last commit of a rebase merge, so its
-- claim is carried back over as many commits as the pull request had.
SELECT * EXCEPT (tip, uses_gerrit, claimable, claimant, claimed_commits, claimed_since, committer_hash),
    multiIf(
        NOT claimable, 0,
        claimant > 0, claimant,
        position > 0 AND parents = 1
            AND toUInt32(bitShiftRight(tip, 96)) - position < toUInt8(bitShiftRight(tip, 56))
            AND toUInt32(bitShiftRight(tip, 32)) % 16777216 = committer_hash
            AND committed_at >= toUInt32(tip), toUInt32(bitShiftRight(tip, 64)),
        0) AS claimed_number
FROM (
    SELECT *,
        -- The nearest later commit that is claimed or cannot be: its position (32 bits),
        -- claimant (32), commits (8), committer (24) and the earliest time that it claims (32).
        minIf(
            bitShiftLeft(toUInt128(bitShiftLeft(toUInt64(position), 32) + claimant), 64)
                + bitShiftLeft(toUInt64(if(claimable AND parents = 1, claimed_commits, 0)), 56) + bitShiftLeft(toUInt64(committer_hash), 32) + claimed_since,
            position > 0 AND (claimant > 0 OR NOT claimable OR parents != 1)
        ) OVER along_branch AS tip,
        max(mainline AND dialect = 'gerrit' AND (parents > 1 OR number > 0)) OVER along_branch AS uses_gerrit
    FROM fold_3_claims
    WINDOW along_branch AS (PARTITION BY cityHash64(repo, branch), repo ORDER BY position DESC)
)
-- Off the mainline, which sorts first, a Change-Id makes a change only where Gerrit
-- does the merging. Elsewhere it is left by a contributor's hook.
WHERE mainline OR number > 0 OR dialect != 'gerrit' OR uses_gerrit
