-- Decides which change each live observation belongs to. Every step looks only at
-- the set of stored rows, never at their order of arrival, and every window is
-- within one repository, so a filter on repo reaches the table's index.

named AS (
    SELECT toString(o.repo) AS repo, * EXCEPT repo, version
    FROM stored_observations AS o FINAL WHERE NOT has(renames.1, o.repo)
    UNION ALL
    SELECT current_name(o.repo, o.repo_id) AS repo, * EXCEPT repo, version
    FROM stored_observations AS o FINAL WHERE has(renames.1, o.repo)
),

-- 1. By commit. Keep the newest reading of each commit, git's before any other's,
--    and learn which pull request a forge says that it landed.
by_commit AS (
    SELECT *, kind = 1 AS is_commit, kind = 2 AS is_pull,
        version + bitShiftLeft(toUInt128(source = 'git'), 127) AS precedence,
        maxIf(precedence, is_commit) OVER same_commit AS newest,
        groupUniqArrayIf(source, is_commit AND NOT retracted) OVER same_commit AS commit_sources,
        groupArrayIf((number, commits, created_at, title_hash), is_pull AND NOT retracted) OVER same_commit AS claims
    FROM named
    WHERE source != 'git' OR NOT is_swept(repo, as_of)
    WINDOW same_commit AS (PARTITION BY repo, cityHash64(if(is_pull AND other_sha != '', other_sha, key)))
),

-- 2. Along each branch. A forge names only the last commit of a rebase merge, so
--    the claim is carried back over as many commits as the pull request had.
by_branch AS (
    SELECT * EXCEPT (claims, newest, precedence),
        is_commit AND has(claims.1, number) AND number_repo = '' AS confirmed,
        -- "(#N)" is also typed by hand, for an issue, so the forge's word outranks it.
        is_commit AND (number = 0 OR dialect = 'squash') AND NOT confirmed AS claimable,
        if(claimable, arrayMin(claims.1), 0) AS claimed_by,
        arrayFilter(c -> c.1 = claimed_by, claims) AS claim,
        argMinIf(
            (claimed_by, if(parents = 1, arrayMax(claim.2), 0), position, committed_at, cityHash64(committer), arrayMax(claim.3),
                startsWith(committer, 'GitHub') OR has(claim.4, title_hash)),
            (position, cityHash64(key)), mainline AND (claimed_by > 0 OR NOT claimable OR parents != 1)
        ) OVER (PARTITION BY repo, branch ORDER BY position DESC) AS tip,
        -- A tip that could be a squash takes only commits made in the same moment.
        claimable AND mainline AND position > 0 AND parents = 1 AND tip.3 - position BETWEEN 1 AND tip.2 - 1
            AND cityHash64(committer) = tip.5
            AND (tip.4 - committed_at BETWEEN 0 AND 10 OR (NOT tip.7 AND committed_at >= tip.6)) AS rebased,
        if(claimed_by = 0 AND rebased, tip.1, claimed_by) AS claimed_number,
        if(claimed_number > 0, claimed_number, number) AS pr
    FROM by_commit
    WHERE dialect != '' AND (NOT is_commit OR precedence = newest)
),

-- 3. By number. Of the unrelated changes that share a number, at most one is the
--    forge's pull request: the one with its commit, else its title, else its dates.
by_number AS (
    SELECT * EXCEPT (tip, claim),
        if(number_repo = '' OR claimed_number > 0 OR current_name(number_repo, 0) = repo, '', number_repo) AS other_repo,
        maxIf((as_of, title_hash), is_pull AND title_length > 0) OVER same_number AS pull_title,
        maxIf(created_at, is_pull) OVER same_number AS pull_created,
        maxIf(merged_at, is_pull) OVER same_number AS pull_merged,
        multiIf(
            NOT is_commit OR claimed_number > 0 OR other_repo != '' OR forge != 'github', 0,
            confirmed, 3,
            pull_title.1 > 0 AND title_hash = pull_title.2, 2,
            pull_merged > 0 AND committed_at BETWEEN least(pull_merged - 86400, if(pull_created > 0, pull_created, pull_merged)) AND pull_merged + 86400, 1,
            0) AS likeness
    FROM by_branch
    WINDOW same_number AS (PARTITION BY repo, if(pr > 0, pr, cityHash64(key)))
),

placed AS (
    SELECT *,
        maxIf((likeness, mainline, fingerprint), likeness > 0) OVER (PARTITION BY repo, if(pr > 0, pr, cityHash64(key))) AS likest,
        multiIf(
            is_pull OR claimed_number > 0, 0,
            pr = 0, if(twin != 0, twin, cityHash64(key)),
            other_repo = '' AND forge = 'github' AND (fingerprint = 0 OR fingerprint = likest.3), 0,
            cityHash64(forge, other_repo, fingerprint)) AS identity,
        -- Among commits the default branch's last landing speaks for the change; among
        -- a forge's reports, the latest. The hash makes the order total.
        bitShiftLeft(toUInt128(if(is_pull,
            as_of + bitShiftLeft(toUInt64(1), 62),
            bitShiftLeft(toUInt64(NOT off_default), 61) + bitShiftLeft(toUInt64(mainline), 60) + bitShiftLeft(toUInt64(committed_at), 28) + position % 268435456
        )), 64) + cityHash64(key, source, digest) AS rank,
        rank + bitShiftLeft(toUInt128(note_state != 'unknown'), 127) AS text_rank
    FROM by_number
)
