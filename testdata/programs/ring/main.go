// Ring passes messages to the next rank on the simulated runtime, and makes calls that move none.
package main

import (
	"errors"
	"fmt"

	"github.com/waitall/waitall/mpi"
)

// pass sends messages of 0, 8 and 16 bytes, and completes all three receives at once.
func pass(world *mpi.Comm) error {
	next := (world.Rank() + 1) % world.Size()
	var requests []*mpi.Request
	for length := range 3 {
		requests = append(requests,
			mpi.Irecv(world, make([]float64, 10), mpi.AnySource, length),
			mpi.Isend(world, make([]float64, length), next, length))
	}
	_, err := mpi.Waitall(requests...)
	return err
}

func silent(world *mpi.Comm) error {
	value := []int{world.Rank() + 7}
	_, received := mpi.Recv(world, value, mpi.ProcNull, 0)
	err := errors.Join(received, mpi.Send(world, value, mpi.ProcNull, 0), mpi.Bcast(world, value, 0), mpi.Barrier(world))
	if err == nil && value[0] != 7 {
		return fmt.Errorf("the broadcast gave %d", value[0])
	}
	return err
}

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		return errors.Join(pass(world), silent(world))
	})
}
