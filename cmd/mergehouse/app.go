package main

import (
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
}

// onClose runs release when the command ends, in reverse order of the calls.
func (a *app) onClose(release func()) { a.closers = append(a.closers, release) }

func (a *app) close() {
	for _, release := range slices.Backward(a.closers) {
		release()
	}
}
