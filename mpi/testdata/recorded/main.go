// Recorded has rank 1 burn CPU and then send, while rank 0 polls for it.
package main

import (
	"fmt"
	"syscall"
	"time"

	"github.com/waitall/waitall/mpi"
)

var sink int

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// burn prints the CPU time and the elapsed time that it took, in nanoseconds.
func burn() {
	before, began := cpuTime(), time.Now()
	for cpuTime() < before+400*time.Millisecond {
		for i := range 1_000_000 {
			sink += i
		}
	}
	fmt.Println(int64(cpuTime()-before), int64(time.Since(began)))
}

func finish(requests ...*mpi.Request) { _, _ = mpi.Waitall(requests...) }

func body(world *mpi.Comm) error {
	if world.Rank() == 0 {
		request := mpi.Irecv(world, make([]int32, 9), mpi.AnySource, mpi.AnyTag)
		for range 100 {
			_, _, _ = mpi.Test(request)
		}
		finish(request)
	} else {
		world.Compute(time.Hour)
		burn()
		_ = mpi.Send(world, make([]int32, 3), 0, 7)
		finish()
	}
	return mpi.Bcast(world, make([]byte, 5), 0)
}

func main() { mpi.Main(body) }
