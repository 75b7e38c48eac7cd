// Large makes simulated runs that are large in some other way than their number of calls.
package main

import (
	"flag"
	"fmt"

	"github.com/waitall/waitall/mpi"
)

func main() {
	way := flag.String("way", "", "recursion, messages, pairs or posted")
	size := flag.Int("size", 1, "levels of the recursion, or messages")
	flag.Parse()
	mpi.Main(func(world *mpi.Comm) error {
		switch *way {
		case "recursion":
			return recurse(world, *size)
		case "messages":
			return passAround(world, *size/world.Size())
		case "pairs":
			return pairByPair(world)
		case "posted":
			return postAll(world)
		}
		return fmt.Errorf("there is no way called %q", *way)
	})
}

func recurse(world *mpi.Comm, levels int) error {
	if err := mpi.Barrier(world); err != nil || levels == 1 {
		return err
	}
	return recurse(world, levels-1)
}

// shift sends to the rank so far to the right, and receives from the one as far to the left.
func shift(world *mpi.Comm, distance int) error {
	rank, size := world.Rank(), world.Size()
	var out, in [1]float64
	_, err := mpi.Sendrecv(world, out[:], (rank+distance)%size, 0, in[:], (rank+size-distance)%size, 0)
	return err
}

func passAround(world *mpi.Comm, steps int) error {
	for range steps {
		if err := shift(world, 1); err != nil {
			return err
		}
	}
	return nil
}

func pairByPair(world *mpi.Comm) error {
	for distance := 1; distance < world.Size(); distance++ {
		if err := shift(world, distance); err != nil {
			return err
		}
	}
	return nil
}

func postAll(world *mpi.Comm) error {
	rank, size := world.Rank(), world.Size()
	out, in := []float64{1}, make([]float64, size)
	var requests []*mpi.Request
	for distance := 1; distance < size; distance++ {
		requests = append(requests, mpi.Irecv(world, in[distance:][:1], (rank+size-distance)%size, 0))
	}
	for distance := 1; distance < size; distance++ {
		requests = append(requests, mpi.Isend(world, out, (rank+distance)%size, 0))
	}
	_, err := mpi.Waitall(requests...)
	return err
}
