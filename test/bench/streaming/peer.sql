CREATE DATABASE peer;

$TABLE;

CREATE TABLE peer.topic (
    repo String,
    commit Tuple(sha String, message String, committed_at DateTime, author Tuple(name String))
) ENGINE = Kafka SETTINGS
    kafka_broker_list = '$BROKERS', kafka_topic_list = '$TOPIC', kafka_group_name = '$GROUP', kafka_format = 'JSONEachRow',
    kafka_num_consumers = $CONSUMERS, kafka_thread_per_consumer = 1, kafka_consumer_reschedule_ms = 10,
    kafka_flush_interval_ms = 250, kafka_poll_timeout_ms = 50,
    date_time_input_format = 'best_effort', input_format_skip_unknown_fields = 1;

CREATE MATERIALIZED VIEW peer.reader TO peer.changes AS
WITH commit.author.name AS author_name
SELECT
    repo,
    commit.sha AS sha,
    commit.committed_at AS merged_at,
    commit.message AS message,
    $FIELDS
FROM peer.topic
WHERE pr > 0
