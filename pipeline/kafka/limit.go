package kafka

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/mergehouse/mergehouse/schemas"
)

const (
	// maxBatchBytes leaves room for the parser, which may repeat an event's text.
	maxBatchBytes = 4 * schemas.MaxEventBytes
	// topicMessageBytes adds room for framing. New topics ask for it.
	topicMessageBytes = maxBatchBytes + 1<<20
	// hostedMessageBytes is the most that Confluent Cloud grants.
	hostedMessageBytes = 8 << 20
	// minMessageBytes holds a dead letter with no payload whose texts are cut to
	// letterTextBytes, even if JSON makes six bytes of each.
	minMessageBytes = 64 << 10
	letterTextBytes = 1 << 10
)

// sizeLimit is the largest record batch that a topic takes. It is measured after compression.
type sizeLimit struct {
	topic string
	bytes int
	// codec is the batch's when it is measured. It is none unless the broker is known to keep ours.
	codec kafkago.Compression
}

// room is how many bytes of messages fit in a batch even if compression enlarges them.
func (l sizeLimit) room() int { return l.bytes - l.bytes/64 }

// check fails if a message does not fit even in a batch of its own.
func (l sizeLimit) check(message outgoing) error {
	if message.Size() <= l.room() {
		return nil
	}
	if l.codec != 0 {
		const slack = 256 // the batch that is sent has another timestamp
		batch := protocol.RecordSet{Version: 2, Attributes: protocol.Attributes(l.codec), Records: recordsOf([]outgoing{message})}
		if size, err := batch.WriteTo(io.Discard); err == nil && int(size)+slack <= l.bytes {
			return nil
		}
	}
	return fmt.Errorf("a message of %d bytes does not fit in %s, whose max.message.bytes is %d", len(message.value), l.topic, l.bytes)
}

// limit returns a topic's limit, which it learns once.
func (c *Cluster) limit(ctx context.Context, topic string) (limit sizeLimit, err error) {
	if known, found := c.limits.Load(topic); found {
		return known.(sizeLimit), nil
	}
	if c.config.MaxMessageBytes > 0 {
		return sizeLimit{topic: topic, bytes: c.config.MaxMessageBytes}, nil
	}
	err = c.retry(ctx, "topics", func() (err error) {
		limit, err = c.describeLimit(ctx, topic)
		return err
	})
	switch {
	case errors.Is(err, kafkago.TopicAuthorizationFailed):
		// Read and Write are enough to run. A batch that proves too large stops the command.
		slog.Warn("cannot read the topic's size limit; allow DescribeConfigs or set --kafka-max-message-bytes", "topic", topic, "assuming", limit.bytes)
	case err != nil:
		return limit, err
	case limit.bytes < minMessageBytes:
		return limit, fmt.Errorf("topic %s takes only %d bytes at a time; set its max.message.bytes to at least %d", topic, limit.bytes, minMessageBytes)
	}
	c.limits.Store(topic, limit)
	return limit, nil
}

// describeLimit reads the settings in force, be they the topic's own or the broker's defaults.
func (c *Cluster) describeLimit(ctx context.Context, topic string) (sizeLimit, error) {
	limit := sizeLimit{topic: topic, bytes: topicMessageBytes}
	reply, err := c.client.DescribeConfigs(ctx, &kafkago.DescribeConfigsRequest{Resources: []kafkago.DescribeConfigRequestResource{{
		ResourceType: kafkago.ResourceTypeTopic, ResourceName: topic, ConfigNames: []string{"max.message.bytes", "segment.bytes", "compression.type"},
	}}})
	if err != nil {
		return limit, fmt.Errorf("read the size limit of %s (if this lasts, set --kafka-max-message-bytes): %w", topic, err)
	}
	for _, resource := range reply.Resources {
		if resource.Error != nil {
			return limit, fmt.Errorf("read the size limit of %s: %w", topic, resource.Error)
		}
		for _, entry := range resource.ConfigEntries {
			switch entry.ConfigName {
			case "max.message.bytes", "segment.bytes": // a batch cannot span segments
				if bytes, err := strconv.Atoi(entry.ConfigValue); err == nil {
					limit.bytes = min(limit.bytes, bytes)
				}
			case "compression.type":
				if entry.ConfigValue == "producer" {
					limit.codec = c.codec
				}
			}
		}
	}
	return limit, nil
}

// cutToFit calls encode with less and less of a dead letter's payload, until it succeeds.
// The letter's Size still tells how long the whole was.
func cutToFit(event schemas.Event, encode func(*schemas.Event) error) error {
	letter := *event.DeadLetter
	letter.Size = max(letter.Size, int64(len(letter.Payload)))
	// Another program's dead letter may carry any field at any length.
	event = schemas.Event{Format: event.Format, Kind: event.Kind, Source: event.Source, Repo: event.Repo, DeadLetter: &letter}
	for _, text := range []*string{&event.Source, &event.Repo, &letter.Origin, &letter.Reason} {
		*text = strings.ToValidUTF8((*text)[:min(len(*text), letterTextBytes)], "")
	}
	for {
		if err := encode(&event); err == nil || len(letter.Payload) == 0 {
			return err
		}
		letter.Payload = letter.Payload[:len(letter.Payload)/2]
	}
}
