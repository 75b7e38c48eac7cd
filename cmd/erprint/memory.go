package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollections has the garbage collector run seldom while little is live, and often near a fixed limit.
// The limit rises with a run that needs more, which it would else stall.
func paceCollections() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(200)
		limitMemory()
	}
}

func limitMemory() {
	const usualLimit = 208 << 20
	read := func(name string) int64 {
		sample := []metrics.Sample{{Name: name + ":bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	// The limit also counts the runtime's own tables, and the gaps between objects.
	overhead := read("/memory/classes/total") - read("/memory/classes/heap/objects") - read("/memory/classes/heap/free") - read("/memory/classes/heap/released")
	live := read("/gc/heap/live")
	debug.SetMemoryLimit(max(usualLimit, overhead+live+live/8))
	runtime.AddCleanup(new(*int), func(struct{}) { limitMemory() }, struct{}{}) // after the next collection
}
