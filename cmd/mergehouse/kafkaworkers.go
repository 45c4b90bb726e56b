package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/pipeline/kafka"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

const checkDatabaseEvery = 5 * time.Second

const workerHelp = `

Start more workers to share the load. SIGTERM flushes, commits and exits within ten seconds.
Exit status: 0 stopped or drained, 1 failed, 2 wrong usage, 3 drained with dead letters.`

func (a *app) parseCommand() *cobra.Command {
	return a.workerCommand(&cobra.Command{
		Use:   "parse",
		Short: "Kafka worker: turn events into records",
		Long:  "Reads the events topic and writes the records topic. It needs no database." + workerHelp,
		Example: `  mergehouse parse --kafka localhost:9092 --metrics-listen 127.0.0.1:9101
  mergehouse parse --kafka localhost:9092 --drain`,
	}, a.parseWorker)
}

func (a *app) sinkCommand() *cobra.Command {
	return a.workerCommand(&cobra.Command{
		Use:   "sink",
		Short: "Kafka worker: store records in ClickHouse",
		Long:  "Reads the records topic into ClickHouse. A new or wiped database gets the topic from its start." + workerHelp,
		Example: `  mergehouse sink --kafka localhost:9092 --clickhouse clickhouse://localhost:9000
  mergehouse sink --kafka localhost:9092 --drain`,
	}, a.sinkWorker)
}

// worker runs until ctx ends or the topic is drained, and counts what it refused.
type worker func(ctx context.Context, options kafka.WorkerOptions) (deadLetters int64, err error)

func (a *app) workerCommand(command *cobra.Command, work worker) *cobra.Command {
	options := kafka.WorkerOptions{Ready: func() { a.ready.Store(true) }}
	flags := command.Flags()
	flags.BoolVar(&options.Drain, "drain", false, "exit once all that was published before the start is through")
	flags.BoolVar(&options.SkipLost, "skip-lost", false, "with --drain, go on past messages that retention has deleted")
	flags.DurationVar(&options.SessionTimeout, "session-timeout", 10*time.Second, "how long a worker that has died keeps its partitions")
	command.Args = cobra.NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error {
		switch {
		case !a.kafka.enabled():
			return usageErrorf("%s needs --kafka; without Kafka, backfill and follow do its work themselves", command.Name())
		case options.SkipLost && !options.Drain:
			return usageErrorf("--skip-lost needs --drain: a worker that is left running must not skip the next loss too")
		case options.SessionTimeout < time.Second || options.SessionTimeout > time.Hour:
			return usageErrorf("--session-timeout must be from 1s to 1h")
		}
		ctx := command.Context()
		deadLetters, err := work(ctx, options)
		switch stopped := a.stoppedBy(ctx, err); {
		case stopped && options.Drain:
			return errors.New("interrupted; run the same command again to finish")
		case stopped:
			return nil
		case err == nil && options.Drain && deadLetters > 0:
			return exitError{fmt.Errorf("drained with %s; see `mergehouse dead-letters`", count(int(deadLetters), "dead letter")), exitDeadLetters}
		}
		return err
	}
	return command
}

// workerPatience lets a worker outlast any outage, and a job that should end give up.
func workerPatience(options kafka.WorkerOptions) time.Duration {
	if options.Drain {
		return jobPatience
	}
	return pipeline.Forever
}

func (a *app) parseWorker(ctx context.Context, options kafka.WorkerOptions) (int64, error) {
	limitMemory(parseMemory)
	stage, err := a.parseStage(new(pipeline.Tally))
	if err != nil {
		return 0, err
	}
	cluster, err := a.openForWorker(ctx, options)
	if err != nil {
		return 0, err
	}
	return cluster.Parse(ctx, stage, options)
}

func (a *app) sinkWorker(ctx context.Context, options kafka.WorkerOptions) (int64, error) {
	limitMemory(sinkMemory)
	cluster, err := a.openForWorker(ctx, options)
	if err != nil {
		return 0, err
	}
	store, err := a.awaitStore(ctx, workerPatience(options))
	if err != nil {
		return 0, err
	}
	// Every write checks that the database is still the one that the group is named
	// for. Empty ones keep an idle sink from leaving a new database empty in silence.
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for ; working.Err() == nil; time.Sleep(checkDatabaseEvery) {
			if err := store.Write(working, nil); err != nil && !pipeline.IsTransient(err) {
				stop(err)
			}
		}
	}()
	store.KeepFolding(ctx, clickhouse.Live)
	deadLetters, err := cluster.Sink(working, store, store.ID(), options)
	switch err = cmp.Or(err, context.Cause(working)); {
	case ctx.Err() != nil:
		foldInTime(ctx, store)
	case err == nil:
		// Other sinks of the group may have stored a part of what was drained.
		a.settle = store.SettleAll
		err = a.finishTables(ctx)
	}
	return deadLetters, err
}
