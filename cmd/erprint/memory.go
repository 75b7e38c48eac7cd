package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollections has the garbage collector aim for a heap of a fixed size: it runs seldom while
// little is live, and often near that size. A memory limit would do the same, but stall a run that is beyond it.
func paceCollections() {
	const heapGoal, leastPercent, mostPercent = 190 << 20, 15, 200
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(min(max(int(100*heapGoal/max(live[0].Value.Uint64(), 1))-100, leastPercent), mostPercent))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollections() }, struct{}{}) // after the next collection
}
