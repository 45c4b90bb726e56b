CREATE DATABASE peer;

CREATE TABLE peer.changes (
    repo LowCardinality(String), sha String, merged_at DateTime, pr UInt32, title String, author String, message String,
    batch Array(UInt32), release_note String, closes Array(UInt32), refs Array(UInt32),
    sigs Array(String), kinds Array(String), areas Array(String),
    mentions Array(String), reverts Array(String), trailers Array(String)
) ENGINE = ReplacingMergeTree ORDER BY (repo, sha);

CREATE TABLE peer.topic (
    repo String,
    commit Tuple(sha String, message String, committed_at DateTime, author Tuple(name String))
) ENGINE = Kafka SETTINGS
    kafka_broker_list = '$BROKERS', kafka_topic_list = '$TOPIC', kafka_group_name = '$GROUP', kafka_format = 'JSONEachRow',
    kafka_num_consumers = $CONSUMERS, kafka_thread_per_consumer = 1, kafka_flush_interval_ms = 500, kafka_poll_timeout_ms = 100,
    date_time_input_format = 'best_effort', input_format_skip_unknown_fields = 1;

CREATE MATERIALIZED VIEW peer.reader TO peer.changes AS
SELECT
    repo,
    commit.sha AS sha,
    commit.committed_at AS merged_at,
    commit.message AS message,
    toUInt32OrZero(extract(message, '^(?:Merge(?: pull request)? |(?:Auto|Rollup) merge of |[^\\n]*\\()#([0-9]+)')) AS pr,
    if(startsWith(message, 'Merge pull request'),
        extract(message, '^[^\\n]*\\n+(?:Automatic merge[^\\n]*\\n+)?([^\\n]*)'),
        extract(message, '^[^\\n]*')) AS title,
    if(startsWith(message, 'Merge pull request'),
        extract(message, '^Merge pull request #[0-9]+ from ([^\\s/]+)'),
        commit.author.name) AS author,
    arrayMap(toUInt32OrZero, extractAll(extract(message, 'batch tested with PRs ([0-9, ]+)'), '[0-9]+')) AS batch,
    extract(message, '(?s)```release-note\\s*(.*?)\\s*```') AS release_note,
    arrayMap(toUInt32OrZero, extractAll(message, '(?i)\\b(?:fix(?:e[ds])?|close[ds]?|resolve[ds]?):? *#([0-9]+)')) AS closes,
    arrayMap(toUInt32OrZero, extractAll(message, '#([0-9]+)')) AS refs,
    extractAll(message, '(?m)^/sig +([-\\w]+)') AS sigs,
    extractAll(message, '(?m)^/kind +([-\\w]+)') AS kinds,
    extractAll(message, '(?m)^/area +([-/\\w]+)') AS areas,
    extractAll(message, '(?:^|\\s)@([-/\\w]+)') AS mentions,
    extractAll(message, 'This reverts commit ([a-f0-9]{7,40})') AS reverts,
    extractAll(message, '(?m)^([A-Z][-\\w]+-by: .*)$') AS trailers
FROM peer.topic
WHERE pr > 0
