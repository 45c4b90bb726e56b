package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
)

type kafkaOptions struct {
	brokers []string
}

func (o *kafkaOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.brokers, "kafka", nil, "Kafka `BROKERS`, as host:port,host:port")
}

func (o *kafkaOptions) enabled() bool { return len(o.brokers) > 0 }

func (a *app) kafkaCommands() []*cobra.Command { return nil }

// openPublisher returns the events topic and the cursors that live beside it.
func (a *app) openPublisher(context.Context, time.Duration) (pipeline.Sink[schemas.Event], pipeline.CursorStore, error) {
	return nil, nil, errors.New("the Kafka transport is not built yet")
}

// consumerLag is how far one consumer group is behind on one topic.
type consumerLag struct {
	Stage    string
	Messages int64
}

// consumerLags reports the backlog of the parse and sink groups, for `status`.
func (a *app) consumerLags(context.Context, string) ([]consumerLag, error) {
	return nil, errors.New("the Kafka transport is not built yet")
}
