package mpi

import "github.com/waitall/waitall/internal/sim"

// SendInit returns an inactive request that does an [Isend] of what data then holds at each [Start].
func SendInit[T any](comm *Comm, data []T, to, tag int) *Request {
	return (*Request)(comm.engine.SendInit(sim.Standard, sim.Slice[T](data), to, tag))
}

// SsendInit is a [SendInit] for an [Issend].
func SsendInit[T any](comm *Comm, data []T, to, tag int) *Request {
	return (*Request)(comm.engine.SendInit(sim.Synchronous, sim.Slice[T](data), to, tag))
}

// BsendInit is a [SendInit] for an [Ibsend].
func BsendInit[T any](comm *Comm, data []T, to, tag int) *Request {
	return (*Request)(comm.engine.SendInit(sim.Buffered, sim.Slice[T](data), to, tag))
}

// RecvInit returns an inactive request that does an [Irecv] at each [Start].
func RecvInit[T any](comm *Comm, data []T, from, tag int) *Request {
	return (*Request)(comm.engine.RecvInit(sim.Slice[T](data), from, tag))
}

// Start activates a persistent request, one from [SendInit] or its kin. Once completed it can be started again.
func Start(request *Request) error { return sim.Start("MPI_Start", (*sim.Request)(request)) }

// Startall does a [Start] of each request, in order.
func Startall(requests ...*Request) error {
	inner := make([]*sim.Request, len(requests))
	for i, request := range requests {
		inner[i] = (*sim.Request)(request)
	}
	return sim.Start("MPI_Startall", inner...)
}

// Cancel withdraws a send or a receive, unless it has been matched. The request must still be completed
// or freed, and its [Status] tells whether it was cancelled.
func Cancel(request *Request) error { return sim.Cancel((*sim.Request)(request)) }

// Free gives up the request of a send or a receive. An operation under way goes on, but cannot be waited for.
func Free(request *Request) error { return sim.Free((*sim.Request)(request)) }
