-- Which commits a forge's word can give a number. "(#N)" is also typed by hand,
-- for an issue, so it yields too.
SELECT * EXCEPT claim,
    is_commit AND (number = 0 OR dialect = 'squash') AND NOT confirmed AS claimable,
    toUInt32(bitShiftRight(claim, 96)) AS claimant,
    toUInt8(least(toUInt32(bitShiftRight(claim, 64)), 255)) AS claimed_commits,
    -- A rebase makes its commits after the pull request was opened. If the tip could
    -- be a squash instead, only commits made in the same moment can be its fellows.
    toUInt32(greatest(0, if(startsWith(committer, 'GitHub') OR toUInt16(claim) = title_hash,
        committed_at - 10, least(committed_at - 10, toUInt32(bitShiftRight(claim, 32)))))) AS claimed_since,
    cityHash64(committer) % 16777216 AS committer_hash
FROM fold_2_commits
