-- By number: what the forge knows of the pull request that has it.
SELECT *,
    maxIf(fingerprint, confirmed) OVER same_number AS confirmed_fingerprint,
    maxIf(bitShiftLeft(intDiv(as_of, 1000000) + 1, 16) + title_hash, is_pull AND title_length > 0) OVER same_number AS pull_title,
    maxIf(created_at, is_pull) OVER same_number AS pull_created,
    maxIf(merged_at, is_pull) OVER same_number AS pull_merged
FROM (SELECT *, if(claimed_number > 0, claimed_number, number) AS pr FROM fold_4_rebases)
WINDOW same_number AS (PARTITION BY if(pr > 0, pr, cityHash64(key)), repo)
