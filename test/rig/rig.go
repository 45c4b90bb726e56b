// Package rig gives tests and benchmarks the real program and real servers.
package rig

import (
	"context"
	"os"
	"time"

	"github.com/mergehouse/mergehouse/sinks/clickhouse/engine"
)

// TB is the part of testing.TB that the rig needs, so that a program can supply its own.
type TB interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// patience bounds waits that end at once unless something is broken.
const patience = 2 * time.Minute

func must(t TB, step string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", step, err)
	}
}

// DataDir returns an empty folder for --data. Use it instead of t.TempDir: the
// embedded engine stops just after its last command, and cleanup waits for that.
func DataDir(t TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "mergehouse-")
	must(t, "make a data directory", err)
	t.Cleanup(func() {
		awaitEngineExit(t, dir)
		must(t, "remove the data directory", os.RemoveAll(dir))
	})
	return dir
}

func awaitEngineExit(t TB, dataDir string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	must(t, "wait for the embedded engine to exit", engine.AwaitExit(ctx, dataDir))
}
