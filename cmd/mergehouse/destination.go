package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/mergehouse/mergehouse/pipeline"
	"github.com/mergehouse/mergehouse/schemas"
	"github.com/mergehouse/mergehouse/sinks/clickhouse"
)

// jobPatience is how long a command that ends by itself waits out an outage.
const jobPatience = 2 * time.Minute

// noRetry is the patience of a step that fails at once.
const noRetry = time.Nanosecond

// openStore connects to ClickHouse and migrates it, or fails at once. It creates no
// database on a server, where the name may be mistyped.
func (a *app) openStore(ctx context.Context) (*clickhouse.Store, error) {
	if a.clickhouseDSN == "" {
		return a.awaitStore(ctx, noRetry)
	}
	store, err := clickhouse.OpenExisting(ctx, a.clickhouseDSN)
	if err == nil {
		a.onClose(store.Close)
	}
	return store, err
}

// awaitStore is for a command that loads: it creates the database, and may start before its server.
func (a *app) awaitStore(ctx context.Context, patience time.Duration) (store *clickhouse.Store, err error) {
	dsn, err := a.ownerDSN(ctx)
	if err != nil {
		return nil, err
	}
	err = pipeline.Retry(ctx, "connect", patience, func() error {
		store, err = clickhouse.Open(ctx, dsn)
		return err
	})
	if err != nil {
		return nil, err
	}
	a.onClose(store.Close)
	return store, nil
}

func (a *app) parseStage(tally *pipeline.Tally) (pipeline.Stage[schemas.Event, schemas.Record], error) {
	parser, err := a.newParser()
	if err != nil {
		return nil, err
	}
	return pipeline.ParseStage(parser, tally), nil
}

// localIntake joins the parser and a sink in this process.
func (a *app) localIntake(ctx context.Context, sink pipeline.Sink[schemas.Record], cursors pipeline.CursorStore, tally *pipeline.Tally, patience time.Duration) (*pipeline.Intake, error) {
	stage, err := a.parseStage(tally)
	if err != nil {
		return nil, err
	}
	batching := pipeline.Live
	if patience != pipeline.Forever {
		batching = pipeline.Bulk
	}
	// The loop outlives an interrupt, to store what was read.
	loop := pipeline.StartBatching(context.WithoutCancel(ctx), "local", stage, sink, patience, batching)
	a.onClose(loop.Close)
	return pipeline.NewIntake(loop, cursors, tally, patience), nil
}

// openIntake returns the way into Kafka or, without --kafka, into ClickHouse.
func (a *app) openIntake(ctx context.Context, tally *pipeline.Tally, patience time.Duration) (intake *pipeline.Intake, err error) {
	switch {
	case a.kafka.enabled():
		intake, err = a.kafkaIntake(ctx, tally, patience)
	case patience == pipeline.Forever:
		var store *clickhouse.Store
		if store, err = a.awaitStore(ctx, patience); err == nil {
			store.KeepFolding(ctx, clickhouse.Live)
			a.onClose(func() { foldInTime(ctx, store) })
			intake, err = a.localIntake(ctx, store, store, tally, patience)
		}
	default:
		var loader *clickhouse.Loader
		if loader, err = a.openLoader(ctx); err == nil {
			a.settle = loader.Settle
			intake, err = a.localIntake(ctx, loader, loader, tally, patience)
		}
	}
	if err != nil {
		return nil, err
	}
	return intake, intake.LoadCursors(ctx)
}

func (a *app) kafkaIntake(ctx context.Context, tally *pipeline.Tally, patience time.Duration) (*pipeline.Intake, error) {
	events, cursors, err := a.openPublisher(ctx, patience)
	if err != nil {
		return nil, err
	}
	loop := pipeline.Start(context.WithoutCancel(ctx), "source", pipeline.Pass[schemas.Event], events, patience)
	a.onClose(loop.Close)
	return pipeline.NewIntake(loop, cursors, tally, patience), nil
}

func (a *app) openLoader(ctx context.Context) (*clickhouse.Loader, error) {
	dsn, err := a.ownerDSN(ctx)
	if err != nil {
		return nil, err
	}
	loader, err := clickhouse.OpenLoader(ctx, dsn, jobPatience)
	if err == nil {
		a.onClose(loader.Close)
	}
	return loader, err
}

// openWriter is openStore for a job that writes to it.
func (a *app) openWriter(ctx context.Context) (*clickhouse.Store, error) {
	store, err := a.openStore(ctx)
	if err == nil {
		store.KeepFolding(ctx, clickhouse.Bulk)
		a.settle = store.Settle
	}
	return store, err
}

// finishTables returns once the tables show all that a job has stored.
func (a *app) finishTables(ctx context.Context) error {
	if a.settle == nil {
		return nil
	}
	return pipeline.Retry(ctx, "fold", jobPatience, func() error { return a.settle(ctx) })
}

// foldInTime is for a worker that was told to stop, and must not take long.
func foldInTime(ctx context.Context, store *clickhouse.Store) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if err := store.Fold(ctx); err != nil {
		slog.Warn("stopped before all was folded; the next writer does the rest", "error", err)
	}
}
