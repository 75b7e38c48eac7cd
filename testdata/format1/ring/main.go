// Ring does on the simulated runtime what ring.c does.
package main

import (
	"time"

	"github.com/waitall/waitall/mpi"
)

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		out, in, size := make([]float64, 100), make([]float64, 100), world.Size()
		for step := range 3 {
			if _, err := mpi.Sendrecv(world, out, (world.Rank()+1)%size, step, in, (world.Rank()+size-1)%size, step); err != nil {
				return err
			}
		}
		world.Compute(50 * time.Millisecond)
		return mpi.Allreduce(world, out[:1], in[:1], func(a, b float64) float64 { return a + b })
	})
}
