package mpi

import (
	"fmt"
	"slices"
)

// Grid is a communicator whose ranks lie on a Cartesian grid, with the last coordinate varying fastest.
// Pass its Comm to the calls that communicate.
type Grid struct {
	*Comm
	dims     []int
	periodic []bool
}

// Cart is MPI_Cart_create: it makes a grid of the given lengths, whose periodic dimensions wrap around.
// Every rank must call it with the same arguments. Ranks keep their numbers, and those left over get nil.
func (c *Comm) Cart(dims []int, periodic []bool) (*Grid, error) {
	comm := newComm(c.engine.Cart(dims, periodic))
	if comm == nil {
		return nil, nil
	}
	return &Grid{comm, slices.Clone(dims), slices.Clone(periodic)}, nil
}

// Coords returns a rank's coordinates. It panics if the rank is not in the grid.
func (g *Grid) Coords(rank int) []int {
	if rank < 0 || rank >= g.Size() {
		panic(fmt.Sprintf("mpi: Coords given rank %d of a grid of %d", rank, g.Size()))
	}
	coords := make([]int, len(g.dims))
	for i, length := range slices.Backward(g.dims) {
		rank, coords[i] = rank/length, rank%length
	}
	return coords
}

// RankAt returns the rank at the coordinates, or [ProcNull] beyond an edge that does not wrap around.
// It panics unless there is one coordinate for each dimension.
func (g *Grid) RankAt(coords []int) int {
	if len(coords) != len(g.dims) {
		panic(fmt.Sprintf("mpi: RankAt given %d coordinates for %d dimensions", len(coords), len(g.dims)))
	}
	rank := 0
	for i, length := range g.dims {
		wrapped := (coords[i]%length + length) % length
		if wrapped != coords[i] && !g.periodic[i] {
			return ProcNull
		}
		rank = rank*length + wrapped
	}
	return rank
}

// Shift is MPI_Cart_shift: it returns the caller's source and destination when all data moves by some
// steps along a dimension. Either may be [ProcNull]. It panics if the grid has no such dimension.
func (g *Grid) Shift(dimension, by int) (from, to int) {
	if dimension < 0 || dimension >= len(g.dims) {
		panic(fmt.Sprintf("mpi: Shift given dimension %d of a grid that has %d", dimension, len(g.dims)))
	}
	coords := g.Coords(g.Rank())
	here := coords[dimension]
	coords[dimension] = here - by
	from = g.RankAt(coords)
	coords[dimension] = here + by
	return from, g.RankAt(coords)
}

// Dims is MPI_Dims_create: it returns n lengths whose product is ranks, longest first, and each as short
// as those before it allow. It panics if either argument is less than 1.
func Dims(ranks, n int) []int {
	if ranks < 1 || n < 1 {
		panic(fmt.Sprintf("mpi: Dims given %d ranks and %d dimensions", ranks, n))
	}
	return factors(ranks, n, ranks)
}

// factors returns the least n descending factors of product with none above limit, or nil.
func factors(product, n, limit int) []int {
	if product == 1 {
		return slices.Repeat([]int{1}, n)
	}
	for first := 2; n > 0 && first <= min(limit, product); first++ {
		if product%first != 0 {
			continue
		}
		if rest := factors(product/first, n-1, first); rest != nil {
			return append([]int{first}, rest...)
		}
	}
	return nil
}
