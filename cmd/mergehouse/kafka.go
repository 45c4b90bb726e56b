package main

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/kafka"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

// kafkaPatience is how long a command that is no worker waits for the cluster.
const kafkaPatience = 10 * time.Second

type kafkaOptions struct {
	config       kafka.Config
	passwordFile string
	// publisher is set once a source has opened the events topic.
	publisher *kafka.Publisher
}

func (o *kafkaOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.config.Brokers, "kafka", nil, "Kafka `BROKERS`, as host:port,host:port")
	flags.StringVar(&o.config.TopicPrefix, "topic-prefix", "mergehouse", "`NAME` that begins every Kafka topic and group")
	flags.StringVar(&o.config.Compression, "kafka-compression", kafka.DefaultCompression, "`CODEC` of what is written to Kafka: none, gzip, snappy, lz4 or zstd")
	flags.IntVar(&o.config.MaxMessageBytes, "kafka-max-message-bytes", 0, "size limit of the topics in `BYTES`, for a cluster that does not tell it")
	flags.BoolVar(&o.config.TLS, "kafka-tls", false, "reach Kafka through TLS")
	flags.StringVar(&o.config.CAFile, "kafka-ca", "", "PEM `FILE` of the authority that signed Kafka's certificate (implies TLS)")
	flags.StringVar(&o.config.CertFile, "kafka-cert", "", "PEM `FILE` of the client certificate, for mutual TLS")
	flags.StringVar(&o.config.KeyFile, "kafka-key", "", "PEM `FILE` of that certificate's key")
	flags.StringVar(&o.config.SASL, "kafka-sasl", "", "`MECHANISM`: plain, scram-sha-256, scram-sha-512, oauthbearer or aws-msk-iam")
	flags.StringVar(&o.config.User, "kafka-user", "", "SASL user `NAME`, or OAuth client id")
	flags.StringVar(&o.passwordFile, "kafka-password-file", "", "`FILE` that holds the SASL password or OAuth client secret (default: MERGEHOUSE_KAFKA_PASSWORD)")
	flags.StringVar(&o.config.TokenURL, "kafka-token-url", "", "OAuth token endpoint's `URL`, for oauthbearer")
	flags.StringSliceVar(&o.config.Scopes, "kafka-scope", nil, "OAuth `SCOPES` to ask that endpoint for")
	flags.StringVar(&o.config.TokenFile, "kafka-token-file", "", "`FILE` that holds a current token, for oauthbearer")
	flags.StringSliceVar(&o.config.Extensions, "kafka-sasl-extension", nil, "`KEY=VALUE` to send with the token")
}

func (o *kafkaOptions) enabled() bool { return len(o.config.Brokers) > 0 }

// missingTopics says what a command does about topics that do not exist.
type missingTopics bool

const (
	createTopics  missingTopics = true
	requireTopics missingTopics = false
)

// openKafka waits for the cluster and its topics.
func (a *app) openKafka(ctx context.Context, patience time.Duration, missing missingTopics) (*kafka.Cluster, error) {
	config := a.kafka.config
	var err error
	if config.Password, err = readSecret("MERGEHOUSE_KAFKA_PASSWORD", a.kafka.passwordFile); err != nil {
		return nil, usageErrorf("--kafka-password-file: %w", err)
	}
	cluster, err := kafka.New(config, patience)
	if err != nil {
		return nil, usageErrorf("%w", err)
	}
	a.onClose(cluster.Close)
	if missing == createTopics {
		return cluster, cluster.CreateTopics(ctx)
	}
	return cluster, cluster.RequireTopics(ctx)
}

// openForWorker lets a worker start before the sources. A drain that finds no
// topics has the wrong prefix, and must not report that all is through.
func (a *app) openForWorker(ctx context.Context, options kafka.WorkerOptions) (*kafka.Cluster, error) {
	if options.Drain {
		return a.openKafka(ctx, workerPatience(options), requireTopics)
	}
	return a.openKafka(ctx, workerPatience(options), createTopics)
}

// openPublisher returns the events topic and the cursors that live beside it.
func (a *app) openPublisher(ctx context.Context, patience time.Duration) (pipeline.Sink[schemas.Event], pipeline.CursorStore, error) {
	cluster, err := a.openKafka(ctx, patience, createTopics)
	if err != nil {
		return nil, nil, err
	}
	a.kafka.publisher = cluster.Publisher()
	return a.kafka.publisher, cluster.CursorStore(), nil
}

// totals adds to a load's totals the events that were too large for the events topic.
func (a *app) totals(tally *pipeline.Tally) pipeline.Totals {
	totals := tally.Totals()
	if a.kafka.publisher != nil {
		totals.DeadLetters += a.kafka.publisher.DeadLetters()
	}
	return totals
}

// kafkaCursors returns the cursors that sources would resume from, and writes nothing.
func (a *app) kafkaCursors(ctx context.Context) ([]pipeline.Cursor, error) {
	cluster, err := a.openKafka(ctx, time.Nanosecond, requireTopics)
	if err != nil {
		return nil, err
	}
	return cluster.CursorStore().Peek(ctx)
}

// consumerLag is how far one consumer group is behind on one topic.
type consumerLag struct {
	Stage    string
	Messages int64
}

// consumerLags reports the backlog of the parse and sink groups, for `status`.
func (a *app) consumerLags(ctx context.Context, store *clickhouse.Store) ([]consumerLag, error) {
	cluster, err := a.openKafka(ctx, kafkaPatience, requireTopics)
	if err != nil {
		return nil, err
	}
	parse, sink, err := cluster.Lags(ctx, store.ID())
	if err != nil {
		return nil, err
	}
	unstored, err := cluster.Unstored(ctx, store.ID(), store)
	return []consumerLag{{"parse", parse}, {"sink", sink + unstored}}, err
}
