package mpi

import (
	"cmp"

	"github.com/waitall/waitall/internal/sim"
)

// Barrier returns once every rank has called it.
func Barrier(comm *Comm) error {
	comm.engine.Barrier()
	return nil
}

// Bcast copies the root's data into every other rank's, which must be as long.
func Bcast[T any](comm *Comm, data []T, root int) error {
	comm.engine.Bcast(sim.Slice[T](data), root)
	return nil
}

// Reduce combines all ranks' in, element by element, into the root's out, which may be in itself. Other
// ranks' out is ignored. The operation must be associative. It need not commute: a is from lower ranks than b.
func Reduce[T any](comm *Comm, in, out []T, op func(a, b T) T, root int) error {
	comm.engine.Reduce(sim.Slice[T](in), sim.Slice[T](out), sim.Elementwise(op), root)
	return nil
}

// Allreduce is a [Reduce] that gives every rank the same result, to the last bit.
func Allreduce[T any](comm *Comm, in, out []T, op func(a, b T) T) error {
	comm.engine.Allreduce(sim.Slice[T](in), sim.Slice[T](out), sim.Elementwise(op))
	return nil
}

// Number is an element type that has sums and products.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Sum is the operation MPI_SUM.
func Sum[T Number](a, b T) T { return a + b }

// Prod is the operation MPI_PROD.
func Prod[T Number](a, b T) T { return a * b }

// Min is the operation MPI_MIN.
func Min[T cmp.Ordered](a, b T) T { return min(a, b) }

// Max is the operation MPI_MAX.
func Max[T cmp.Ordered](a, b T) T { return max(a, b) }
