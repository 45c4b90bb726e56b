package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The memory that each kind of process keeps to, unless its data needs more.
const (
	parseMemory = 190 << 20
	sinkMemory  = 400 << 20
	loadMemory  = 850 << 20
)

// limitMemory has the collector work harder near a limit, unless the environment
// tunes it. The limit rises with what is live, so that a very long history is not choked.
func limitMemory(limit int64) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(300)
	debug.SetMemoryLimit(limit)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for range time.Tick(100 * time.Millisecond) {
			metrics.Read(live)
			debug.SetMemoryLimit(max(limit, int64(live[0].Value.Uint64())*5/4))
		}
	}()
}
