package mpi

import (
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

// Scan gives each rank the [Reduce] of the ranks up to and including itself.
func Scan[T any](comm *Comm, in, out []T, op func(a, b T) T) error {
	comm.engine.Scan(sim.Slice[T](in), sim.Slice[T](out), sim.Elementwise(op))
	return nil
}

// Exscan gives each rank the [Reduce] of the ranks below it. Rank 0's out is left as it is.
func Exscan[T any](comm *Comm, in, out []T, op func(a, b T) T) error {
	comm.engine.Exscan(sim.Slice[T](in), sim.Slice[T](out), sim.Elementwise(op))
	return nil
}

// ReduceScatter is a [Reduce] whose result is dealt out in rank order, counts[r] elements to rank r.
// Every rank gives the same counts.
func ReduceScatter[T any](comm *Comm, in, out []T, counts []int, op func(a, b T) T) error {
	comm.engine.ReduceScatter(sim.Slice[T](in), sim.Slice[T](out), counts, sim.Elementwise(op))
	return nil
}

// Gather puts each rank's in, all of one length, into the root's out in rank order. Other ranks' out is ignored.
func Gather[T any](comm *Comm, in, out []T, root int) error {
	comm.engine.Gather(sim.Slice[T](in), sim.Slice[T](out), root)
	return nil
}

// Gatherv is a [Gather] of counts[r] elements from rank r. Only the root's counts are looked at.
func Gatherv[T any](comm *Comm, in, out []T, counts []int, root int) error {
	comm.engine.Gatherv(sim.Slice[T](in), sim.Slice[T](out), counts, root)
	return nil
}

// Scatter deals the root's in out in rank order, an equal block to each rank's out. Other ranks' in is ignored.
func Scatter[T any](comm *Comm, in, out []T, root int) error {
	comm.engine.Scatter(sim.Slice[T](in), sim.Slice[T](out), root)
	return nil
}

// Scatterv is a [Scatter] of counts[r] elements to rank r. Only the root's counts are looked at.
func Scatterv[T any](comm *Comm, in []T, counts []int, out []T, root int) error {
	comm.engine.Scatterv(sim.Slice[T](in), counts, sim.Slice[T](out), root)
	return nil
}

// Allgather is a [Gather] into every rank's out.
func Allgather[T any](comm *Comm, in, out []T) error {
	comm.engine.Allgather(sim.Slice[T](in), sim.Slice[T](out))
	return nil
}

// Allgatherv is a [Gatherv] into every rank's out. Every rank gives the same counts.
func Allgatherv[T any](comm *Comm, in, out []T, counts []int) error {
	comm.engine.Allgatherv(sim.Slice[T](in), sim.Slice[T](out), counts)
	return nil
}

// Alltoall cuts in and out into an equal block for each rank. Block r of in goes to rank r, and block r of
// out comes from it. The two may be the same slice.
func Alltoall[T any](comm *Comm, in, out []T) error {
	comm.engine.Alltoall(sim.Slice[T](in), sim.Slice[T](out))
	return nil
}

// Alltoallv is an [Alltoall] that sends inCounts[r] elements to rank r, and receives outCounts[r] from it.
func Alltoallv[T any](comm *Comm, in []T, inCounts []int, out []T, outCounts []int) error {
	comm.engine.Alltoallv(sim.Slice[T](in), inCounts, sim.Slice[T](out), outCounts)
	return nil
}

// Ibarrier starts a [Barrier], which goes on while the rank computes. Every rank must start its collectives
// in the same order, and a non-blocking one does not match a blocking one.
func Ibarrier(comm *Comm) *Request {
	return (*Request)(comm.engine.Ibarrier())
}

// Ibcast starts a [Bcast], as [Ibarrier] does a barrier. Leave data alone until the request completes.
func Ibcast[T any](comm *Comm, data []T, root int) *Request {
	return (*Request)(comm.engine.Ibcast(sim.Slice[T](data), root))
}

// Iallreduce starts an [Allreduce], as [Ibarrier] does a barrier. Leave out alone until the request completes.
func Iallreduce[T any](comm *Comm, in, out []T, op func(a, b T) T) *Request {
	return (*Request)(comm.engine.Iallreduce(sim.Slice[T](in), sim.Slice[T](out), sim.Elementwise(op)))
}
