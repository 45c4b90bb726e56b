package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
)

const (
	// newPartitions divides evenly among 1, 2, 3, 4, 6 or 12 workers.
	newPartitions = 12
	maxReplicas   = 3
)

// RequireTopics waits for the cluster, and fails if any of the topics is missing.
func (c *Cluster) RequireTopics(ctx context.Context) error {
	var missing []string
	err := c.retry(ctx, "topics", func() (err error) {
		missing, _, err = c.missingTopics(ctx)
		return err
	})
	if len(missing) > 0 {
		return fmt.Errorf("kafka at %s has no topic %s; check --topic-prefix, or publish first with `mergehouse backfill --kafka ...`",
			strings.Join(c.config.Brokers, ","), strings.Join(missing, " or "))
	}
	return err
}

func (c *Cluster) missingTopics(ctx context.Context) (missing []string, brokers int, err error) {
	cluster, err := c.client.Metadata(ctx, &kafkago.MetadataRequest{Topics: c.transport.MetadataTopics})
	if err != nil {
		return nil, 0, err
	}
	for _, topic := range cluster.Topics {
		if errors.Is(topic.Error, kafkago.UnknownTopicOrPartition) {
			missing = append(missing, topic.Name)
		} else if topic.Error != nil {
			return nil, 0, fmt.Errorf("topic %s: %w", topic.Name, topic.Error)
		}
	}
	return missing, len(cluster.Brokers), nil
}

// CreateTopics waits for the cluster and creates the topics that are missing.
// It leaves alone those that exist, so it needs no right to create them then.
func (c *Cluster) CreateTopics(ctx context.Context) error {
	return c.retry(ctx, "topics", func() error {
		missing, brokers, err := c.missingTopics(ctx)
		if len(missing) == 0 {
			return err
		}
		// A cluster tells its cap only by refusing what is over it. Every cluster takes its own default.
		wanted := cmp.Or(c.config.MaxMessageBytes, topicMessageBytes)
		for _, messageBytes := range slices.Compact([]int{wanted, min(wanted, hostedMessageBytes), 0}) {
			err = c.create(ctx, missing, brokers, messageBytes)
			if !errors.Is(err, kafkago.PolicyViolation) && !errors.Is(err, kafkago.InvalidConfiguration) {
				break
			}
		}
		if err == nil {
			c.awaitLeaders(ctx)
		}
		return err
	})
}

// create leaves the topics' sizes to the broker if messageBytes is 0.
func (c *Cluster) create(ctx context.Context, topics []string, brokers, messageBytes int) error {
	var request kafkago.CreateTopicsRequest
	for _, topic := range topics {
		request.Topics = append(request.Topics, c.topicConfig(topic, brokers, messageBytes))
	}
	created, err := c.client.CreateTopics(ctx, &request)
	if err != nil {
		return err
	}
	for _, topic := range topics {
		if refusal := created.Errors[topic]; refusal == nil {
			slog.Info("created topic", "topic", topic)
		} else if !errors.Is(refusal, kafkago.TopicAlreadyExists) {
			err = fmt.Errorf("create topic %s: %w", topic, refusal)
		}
	}
	return err
}

// awaitLeaders gives new topics a moment to come up, so that a first start is
// neither slow nor full of warnings.
func (c *Cluster) awaitLeaders(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_ = every(ctx, pollEvery, func() error {
		c.transport.CloseIdleConnections() // the only way to drop cached metadata
		for _, topic := range c.transport.MetadataTopics {
			if ends, _ := c.ends(ctx, topic); ends == nil {
				return nil
			}
		}
		// A new cluster makes its own offsets topic when it is first asked about a group.
		if reply, _ := c.client.OffsetFetch(ctx, &kafkago.OffsetFetchRequest{GroupID: c.parseGroup()}); reply != nil {
			if code, _ := errors.AsType[kafkago.Error](reply.Error); code.Temporary() {
				return nil
			}
		}
		return errDone
	})
}

func (c *Cluster) topicConfig(topic string, brokers, messageBytes int) kafkago.TopicConfig {
	replicas := min(brokers, maxReplicas)
	config := kafkago.TopicConfig{Topic: topic, NumPartitions: newPartitions, ReplicationFactor: replicas}
	set := func(name, value string) {
		config.ConfigEntries = append(config.ConfigEntries, kafkago.ConfigEntry{ConfigName: name, ConfigValue: value})
	}
	if messageBytes > 0 {
		set("max.message.bytes", strconv.Itoa(messageBytes))
	}
	set("min.insync.replicas", strconv.Itoa(max(1, replicas-1)))
	if topic != c.cursors {
		set("cleanup.policy", "delete") // compaction would keep one event a repository
		return config
	}
	config.NumPartitions = 1
	set("cleanup.policy", "compact")
	if messageBytes > 0 {
		// The open segment is never compacted, and every source reads it at its start.
		set("segment.bytes", strconv.Itoa(2*topicMessageBytes))
		set("segment.ms", "3600000")
	}
	return config
}

// partitions returns a topic's partitions in order, from the metadata cache.
func (c *Cluster) partitions(ctx context.Context, topic string) ([]kafkago.Partition, error) {
	cluster, err := c.client.Metadata(ctx, &kafkago.MetadataRequest{Topics: []string{topic}})
	if err != nil {
		return nil, err
	}
	if err := cluster.Topics[0].Error; err != nil {
		return nil, fmt.Errorf("topic %s: %w", topic, err)
	}
	return cluster.Topics[0].Partitions, nil
}

// offsets maps partitions to a place in each.
type offsets map[int]int64

func (o offsets) partitions() []int { return slices.Sorted(maps.Keys(o)) }

// bounds returns the first (kafkago.FirstOffset) or the next (kafkago.LastOffset)
// offset of the given partitions. The next one lies past any open transaction, so
// that lags and drains count what it holds back.
func (c *Cluster) bounds(ctx context.Context, topic string, partitions []int, which int64) (offsets, error) {
	return c.listOffsets(ctx, topic, partitions, which, kafkago.ReadUncommitted)
}

func (c *Cluster) listOffsets(ctx context.Context, topic string, partitions []int, which int64, isolation kafkago.IsolationLevel) (offsets, error) {
	found := offsets{}
	// The library opens a connection for each partition of a call.
	for some := range slices.Chunk(partitions, 4) {
		var asks []kafkago.OffsetRequest
		for _, partition := range some {
			asks = append(asks, kafkago.OffsetRequest{Partition: partition, Timestamp: which})
		}
		reply, err := c.client.ListOffsets(ctx, &kafkago.ListOffsetsRequest{Topics: map[string][]kafkago.OffsetRequest{topic: asks}, IsolationLevel: isolation})
		if err != nil {
			return nil, err
		}
		for _, partition := range reply.Topics[topic] {
			if partition.Error != nil {
				return nil, fmt.Errorf("%s/%d: %w", topic, partition.Partition, partition.Error)
			}
			found[partition.Partition] = max(partition.FirstOffset, partition.LastOffset) // the other is -1
		}
	}
	return found, nil
}

// ends returns the next offset of every partition of a topic.
func (c *Cluster) ends(ctx context.Context, topic string) (offsets, error) {
	partitions, err := c.partitions(ctx, topic)
	if err != nil {
		return nil, err
	}
	ids := make([]int, len(partitions))
	for i := range partitions {
		ids[i] = partitions[i].ID
	}
	return c.bounds(ctx, topic, ids, kafkago.LastOffset)
}
