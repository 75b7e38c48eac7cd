// Communicators does on four simulated ranks what the first loop of communicators.c does.
package main

import (
	"errors"

	"github.com/waitall/waitall/mpi"
)

func main() {
	mpi.Main(func(world *mpi.Comm) error {
		half, splitErr := world.Split(world.Rank()%2, 0)
		ring, dupErr := world.Dup()
		half.SetName([]string{"even", "odd"}[world.Rank()%2])
		ring.SetName([]string{"ring", "not the lowest's"}[min(world.Rank(), 1)])
		err := errors.Join(splitErr, dupErr)
		out, in := make([]byte, 100), make([]byte, 100)
		for range 3 {
			receive, send := mpi.Irecv(ring, in, (world.Rank()+3)%4, 0), mpi.Isend(ring, out, (world.Rank()+1)%4, 0)
			_, receiveErr := mpi.Wait(receive)
			_, sendErr := mpi.Wait(send)
			err = errors.Join(err, receiveErr, sendErr, mpi.Bcast(half, out[:8+world.Rank()%2], 0))
		}
		return err
	})
}
