package kafka

import (
	"context"
	"fmt"

	"github.com/mergehouse/mergehouse/schemas"
)

// Publisher is the events topic as a [pipeline.Sink].
type Publisher struct {
	topic    topicWriter
	refusals refuser
}

// Publisher returns a writer of events.
func (c *Cluster) Publisher() *Publisher {
	return &Publisher{topicWriter{c, c.events}, refuser{stage: "source"}}
}

// DeadLetters returns how many events it has replaced with dead letters, because they did not fit in the topic.
func (p *Publisher) DeadLetters() int { return int(p.refusals.count.Load()) }

// Write implements [pipeline.Sink].
func (p *Publisher) Write(ctx context.Context, events []schemas.Event) error {
	limit, err := p.topic.cluster.limit(ctx, p.topic.topic)
	if err != nil {
		return err
	}
	messages := make([]outgoing, 0, len(events))
	add := func(event *schemas.Event) error {
		value, err := schemas.EncodeEvent(event)
		if err == nil {
			err = limit.check(outgoing{event.Repo, value})
		}
		if err == nil {
			messages = append(messages, outgoing{event.Repo, value})
		}
		return err
	}
	for i := range events {
		if err = add(&events[i]); err != nil {
			err = cutToFit(p.refusals.deadLetter(&events[i], err), add)
		}
		if err != nil {
			return fmt.Errorf("encode an event of %s: %w", events[i].Repo, err)
		}
	}
	return p.topic.Write(ctx, messages)
}
