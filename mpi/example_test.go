package mpi_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/waitall/waitall/mpi"
)

func Example() {
	mpi.Main(func(world *mpi.Comm) error {
		sum := []int{world.Rank()}
		if err := mpi.Allreduce(world, sum, sum, mpi.Sum); err != nil {
			return err
		}
		if world.Rank() == 0 {
			fmt.Println(world.Size(), "ranks add up to", sum[0])
		}
		return nil
	})
	// Output: 4 ranks add up to 6
}

// Two ranks that both send first rely on buffering, which large messages do not get.
func ExampleRun() {
	for _, size := range []int{1 << 10, 1 << 20} {
		err := mpi.Run(mpi.Config{Ranks: 2}, func(world *mpi.Comm) error {
			data, other := make([]byte, size), 1-world.Rank()
			if err := mpi.Send(world, data, other, 0); err != nil {
				return err
			}
			_, err := mpi.Recv(world, data, other, 0)
			return err
		})
		fmt.Println(size, "bytes deadlock:", errors.Is(err, mpi.ErrDeadlock))
	}
	// Output:
	// 1024 bytes deadlock: false
	// 1048576 bytes deadlock: true
}

func ExampleComm_Compute() {
	network := mpi.Config{Ranks: 2, Latency: time.Millisecond, Bandwidth: 1e6, Declared: true}
	err := mpi.Run(network, func(world *mpi.Comm) error {
		data := make([]byte, 5000)
		if world.Rank() == 0 {
			world.Compute(time.Second)
			return mpi.Send(world, data, 1, 0)
		}
		_, err := mpi.Recv(world, data, 0, 0)
		fmt.Println("received at", world.Now())
		return err
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output: received at 1.006s
}

func ExampleComm_Split() {
	mpi.Main(func(world *mpi.Comm) error {
		half, err := world.Split(world.Rank()%2, 0)
		if err != nil {
			return err
		}
		sum := []int{world.Rank()}
		if err := mpi.Reduce(half, sum, sum, mpi.Sum, 0); err != nil {
			return err
		}
		if half.Rank() == 0 {
			fmt.Println("parity", world.Rank(), "adds up to", sum[0])
		}
		return half.Free()
	})
	// Unordered output:
	// parity 0 adds up to 2
	// parity 1 adds up to 4
}

func ExampleGrid_Shift() {
	mpi.Main(func(world *mpi.Comm) error {
		grid, err := world.Cart(mpi.Dims(world.Size(), 2), []bool{true, true})
		if err != nil {
			return err
		}
		from, to := grid.Shift(0, 1)
		got := []int{0}
		_, err = mpi.Waitall(mpi.Irecv(grid.Comm, got, from, 0), mpi.Isend(grid.Comm, []int{grid.Rank()}, to, 0))
		fmt.Println(grid.Coords(grid.Rank()), "hears from", grid.Coords(got[0]))
		return err
	})
	// Unordered output:
	// [0 0] hears from [1 0]
	// [0 1] hears from [1 1]
	// [1 0] hears from [0 0]
	// [1 1] hears from [0 1]
}

func ExampleDims() {
	fmt.Println(mpi.Dims(72, 2), mpi.Dims(16, 3), mpi.Dims(7, 2))
	// Output: [9 8] [4 2 2] [7 1]
}
