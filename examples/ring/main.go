// Ring passes a large block to each rank's right neighbour, and deadlocks.
//
// Every rank sends before it receives, and a large send waits for its receive.
// With -sendrecv one call does both, and the job ends.
//
//	collect -- ring
//	erprint -status
package main

import (
	"flag"

	"github.com/waitall/waitall/mpi"
)

const blockBytes, tag = 1 << 20, 7

func main() {
	together := flag.Bool("sendrecv", false, "send and receive in one call")
	flag.Parse()
	mpi.MainDeclared(func(world *mpi.Comm) error { return pass(world, *together) })
}

func pass(world *mpi.Comm, together bool) error {
	rank, size := world.Rank(), world.Size()
	left, right := (rank+size-1)%size, (rank+1)%size
	block := make([]byte, blockBytes)
	if together {
		_, err := mpi.SendrecvReplace(world, block, right, tag, left, tag)
		return err
	}
	if err := mpi.Send(world, block, right, tag); err != nil {
		return err
	}
	_, err := mpi.Recv(world, block, left, tag)
	return err
}
