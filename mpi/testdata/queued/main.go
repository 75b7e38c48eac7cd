// Command queued leaves five messages queued on rank 1, whose queue length is then inactive for a call.
package main

import (
	"errors"
	"time"

	"github.com/waitall/waitall/mpi"
)

func main() { mpi.MainDeclared(body) }

func body(world *mpi.Comm) (err error) {
	const messages = 5
	if world.Rank() == 0 {
		for range messages {
			err = errors.Join(err, mpi.Send(world, []int{1}, 1, 0))
		}
		return errors.Join(err, mpi.Barrier(world), mpi.Barrier(world), mpi.Bcast(world, []int{1}, 0))
	}
	queue, err := world.VariableIndex("unexpected_queue_length")
	world.Compute(time.Second)
	err = errors.Join(err, mpi.Barrier(world),
		world.DeactivateVariable(queue), mpi.Barrier(world),
		world.ReactivateVariable(queue), mpi.Bcast(world, []int{0}, 0))
	for range messages {
		_, failure := mpi.Recv(world, []int{0}, 0, 0)
		err = errors.Join(err, failure)
	}
	return err
}
