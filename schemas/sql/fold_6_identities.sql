-- The observations of one change get the same repo, pr and identity. Identity 0 is
-- the repository's own pull request on GitHub. Of the unrelated changes that share its
-- number it takes the one with its commit or, failing that, with its title or dates.
SELECT *,
    multiIf(
        is_pull OR claimed_number > 0, 0,
        pr = 0, if(twin != 0, twin, cityHash64(key)),
        other_repo = '' AND forge = 'github' AND multiIf(
            fingerprint = 0, 1,
            confirmed_fingerprint != 0, fingerprint = confirmed_fingerprint,
            pull_title > 0 AND toUInt16(pull_title) = title_hash, 1,
            pull_merged > 0 AND committed_at <= pull_merged + 86400
                AND committed_at >= least(pull_merged - 86400, if(pull_created > 0, pull_created, pull_merged))), 0,
        cityHash64(forge, other_repo, fingerprint)) AS identity,
    -- Whose word counts: a forge's latest, then the default branch's last landing.
    -- The hash makes the order total.
    bitShiftLeft(toUInt128(if(is_pull,
        as_of + bitShiftLeft(toUInt64(1), 62),
        bitShiftLeft(toUInt64(2 * (NOT off_default) + mainline), 60) + bitShiftLeft(toUInt64(committed_at), 28) + position % 268435456
    )), 64) + cityHash64(key, source, digest) AS rank,
    rank + bitShiftLeft(toUInt128(note_state != 'unknown'), 127) AS text_rank
FROM fold_5_numbers
