package main

import (
	"context"
	"log/slog"
	"os"
	"sync"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
)

// ownerDSN returns --clickhouse, or else starts or joins the embedded engine
// and starts it again should it die before the command ends.
func (a *app) ownerDSN(ctx context.Context) (string, error) {
	if a.clickhouseDSN != "" {
		return a.clickhouseDSN, nil
	}
	embedded, err := a.openEngine(ctx, engine.Ports{})
	if err != nil {
		return "", err
	}
	// An interrupted command still flushes, so supervision outlasts ctx.
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var supervisor sync.WaitGroup
	supervisor.Go(func() {
		if err := embedded.Supervise(ctx); err != nil {
			slog.Error("cannot restart the embedded ClickHouse", "error", err)
		}
	})
	a.onClose(func() {
		stop()
		supervisor.Wait()
	})
	return embedded.Owner().DSN, nil
}

// openEngine holds the embedded engine until the command ends.
func (a *app) openEngine(ctx context.Context, ports engine.Ports) (*engine.Engine, error) {
	options := engine.Options{Ports: ports}
	if isTerminal(os.Stderr) {
		options.Progress = os.Stderr
	}
	embedded, err := engine.Open(ctx, a.dataDir, options)
	if err == nil {
		a.onClose(embedded.Close)
	}
	return embedded, err
}
