// Halo is the simulator's benchmark: a ring of ranks swaps edges with both neighbours, and sums a
// number over all ranks, at every step. ../halo.c does the same in C.
package main

import (
	"flag"
	"fmt"
	"syscall"
	"time"

	"github.com/waitall/waitall/mpi"
)

const edge = 16 // values in a message

func main() {
	steps := flag.Int("steps", 100, "exchanges to make")
	flag.Parse()
	began := time.Now()
	mpi.Main(func(world *mpi.Comm) error { return exchange(world, *steps) })
	fmt.Println("seconds", time.Since(began).Seconds())
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		fmt.Println("peak_kib", usage.Maxrss)
	}
}

func exchange(world *mpi.Comm, steps int) error {
	rank, size := world.Rank(), world.Size()
	left, right := (rank+size-1)%size, (rank+1)%size
	mine, fromLeft, fromRight := make([]float64, edge), make([]float64, edge), make([]float64, edge)
	sum := make([]float64, 1)
	for step := range steps {
		mine[0] = float64(step)
		_, err := mpi.Waitall(
			mpi.Irecv(world, fromLeft, left, 0), mpi.Irecv(world, fromRight, right, 1),
			mpi.Isend(world, mine, right, 0), mpi.Isend(world, mine, left, 1))
		if err != nil {
			return err
		}
		mine[0] = fromLeft[0] + fromRight[0]
		if err := mpi.Allreduce(world, mine[:1], sum, mpi.Sum); err != nil {
			return err
		}
		if sum[0] != float64(2*step*size) {
			return fmt.Errorf("step %d summed to %v", step, sum[0])
		}
	}
	return nil
}
