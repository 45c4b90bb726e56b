package kafka

import (
	"context"
	"fmt"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/metrics"
	"github.com/mergehouse/mergehouse/schemas"
)

// Publisher returns the events topic as a sink.
func (c *Cluster) Publisher() pipeline.Sink[schemas.Event] {
	return publisher{topicWriter{c, c.events}}
}

type publisher struct{ topic topicWriter }

func (p publisher) Write(ctx context.Context, events []schemas.Event) error {
	messages := make([]outgoing, len(events))
	for i := range events {
		value, err := schemas.EncodeEvent(&events[i])
		if err != nil {
			metrics.DeadLetters.WithLabelValues("source").Inc()
			letter := schemas.RefuseEvent(&events[i], err)
			value, err = schemas.EncodeEvent(&letter)
		}
		if err != nil {
			return fmt.Errorf("encode an event of %s: %w", events[i].Repo, err)
		}
		messages[i] = outgoing{events[i].Repo, value}
	}
	return p.topic.Write(ctx, messages)
}
