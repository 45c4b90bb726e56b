package main

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
)

// app holds the settings that commands share, and what they have opened.
type app struct {
	dataDir       string
	clickhouseDSN string
	configPath    string
	metricsListen string
	logFormat     string
	logLevel      string
	kafka         kafkaOptions
	github        githubOptions
	load          sourceSpec // the options of sources on the command line
	config        config

	// started is set once the command line has been accepted.
	started bool
	// ready is what /readyz reports: a worker sets it once it has reached its servers.
	ready   atomic.Bool
	closers []func()
	// settle completes the finished tables. It is nil unless this command writes to ClickHouse itself.
	settle func(context.Context) error
}

// stoppedBy reports whether err is only the doing of the signal that ended ctx. Before
// it is ready a worker holds nothing, and a cut connection may be reported in any words.
func (a *app) stoppedBy(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() != nil && (!a.ready.Load() || errors.Is(err, context.Canceled))
}

// onClose runs release when the command ends, in reverse order of the calls.
func (a *app) onClose(release func()) { a.closers = append(a.closers, release) }

func (a *app) close() {
	for _, release := range slices.Backward(a.closers) {
		release()
	}
}
