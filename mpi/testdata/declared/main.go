// Declared declares computing, and sends on a communicator that reverses the world.
package main

import (
	"time"

	"github.com/waitall/waitall/mpi"
)

func main() { mpi.MainDeclared(body) }

func body(world *mpi.Comm) error {
	think(world)
	reversed, err := world.Split(0, -world.Rank())
	if err != nil {
		return err
	}
	if reversed.Rank() == 0 {
		return mpi.Send(reversed, []byte{1}, 1, 0)
	}
	_, err = mpi.Recv(reversed, []byte{0}, 0, 0)
	return err
}

func think(world *mpi.Comm) { world.Compute(time.Duration(world.Rank()+1) * time.Second) }
