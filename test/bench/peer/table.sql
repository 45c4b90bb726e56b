CREATE TABLE peer.changes (
    repo LowCardinality(String), sha String, merged_at DateTime, pr UInt32, title String, author String, message String,
    batch Array(UInt32), release_note String, closes Array(UInt32), refs Array(UInt32),
    sigs Array(String), kinds Array(String), areas Array(String),
    mentions Array(String), reverts Array(String), trailers Array(String)
) ENGINE = ReplacingMergeTree ORDER BY (repo, sha)
