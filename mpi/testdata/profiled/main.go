// Profiled uses Go's CPU profiler from inside a rank.
package main

import (
	"io"
	"runtime/pprof"

	"github.com/waitall/waitall/mpi"
)

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		if world.Rank() != 0 {
			return nil
		}
		defer pprof.StopCPUProfile()
		return pprof.StartCPUProfile(io.Discard)
	})
}
