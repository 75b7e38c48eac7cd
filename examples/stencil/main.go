// Stencil models a solver on a grid of ranks whose mesh is refined in one corner.
//
// The rank in that corner has four times the cells of any other, so all the rest wait for it at every
// step. With -balanced the same cells are spread evenly. Computing is declared, so runs repeat exactly.
//
//	collect -np 16 -- stencil
//	collect -np 16 -- stencil -balanced
//	erprint diff test.1.er test.2.er
package main

import (
	"flag"
	"fmt"
	"time"

	"github.com/waitall/waitall/mpi"
)

const (
	edge       = 250 // cells along a side of an unrefined tile
	refinement = 4
	cellCost   = 20 * time.Nanosecond
)

func main() {
	balanced := flag.Bool("balanced", false, "give every rank the same number of cells")
	steps := flag.Int("steps", 200, "time steps")
	flag.Parse()
	mpi.MainDeclared(func(world *mpi.Comm) error { return solve(world, *steps, *balanced) })
}

func solve(world *mpi.Comm, steps int, balanced bool) error {
	grid, err := world.Cart(mpi.Dims(world.Size(), 2), []bool{false, false})
	if err != nil {
		return err
	}
	cells := cellsOf(grid.Rank(), grid.Size(), balanced)
	border, ghosts := make([]float64, edge), make([]float64, edge)
	for range steps {
		if err := exchange(grid, border, ghosts); err != nil {
			return err
		}
		relax(grid, cells)
		if err := agreeOnTimeStep(grid); err != nil {
			return err
		}
	}
	if grid.Rank() == 0 {
		fmt.Printf("%d steps in %v\n", steps, grid.Now().Round(time.Millisecond))
	}
	return grid.Free()
}

func cellsOf(rank, size int, balanced bool) int {
	const tile = edge * edge
	switch total := (size - 1 + refinement) * tile; {
	case balanced:
		return total*(rank+1)/size - total*rank/size
	case rank == 0:
		return refinement * tile
	}
	return tile
}

// exchange shifts a border in each of the four directions.
func exchange(grid *mpi.Grid, border, ghosts []float64) error {
	for dimension := range 2 {
		for _, by := range []int{-1, 1} {
			from, to := grid.Shift(dimension, by)
			if _, err := mpi.Waitall(mpi.Irecv(grid.Comm, ghosts, from, 0), mpi.Isend(grid.Comm, border, to, 0)); err != nil {
				return err
			}
		}
	}
	return nil
}

func relax(grid *mpi.Grid, cells int) { grid.Compute(time.Duration(cells) * cellCost) }

func agreeOnTimeStep(grid *mpi.Grid) error {
	step := []float64{1}
	return mpi.Allreduce(grid.Comm, step, step, mpi.Min)
}
