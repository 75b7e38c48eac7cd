// Payloads gives bytes to collectives on three ranks.
package main

import (
	"errors"

	"github.com/waitall/waitall/mpi"
)

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		part, all, counts := make([]byte, 5), make([]byte, 15), []int{1, 2, 4}
		_, err := mpi.Wait(mpi.Ibcast(world, part, 2))
		return errors.Join(err,
			mpi.Bcast(world, part, 1),
			mpi.Scatter(world, all, part, 0),
			mpi.Scatterv(world, all[:7], counts, part[:counts[world.Rank()]], 1),
			mpi.Gather(world, part, all, 2),
			mpi.Alltoall(world, all, all))
	})
}
