package mpi

import "github.com/waitall/waitall/internal/sim"

// Undefined is the index that [Waitany] and [Testany] return when they complete no request,
// and the color with which a rank stays out of a [Comm.Split].
const Undefined = sim.Undefined

// Wait waits for a request to complete.
func Wait(request *Request) (Status, error) {
	_, _, status, err := completeOne(sim.Completion{Function: "MPI_Wait", Quorum: sim.AllOf}, request)
	return status, err
}

// Waitall waits for all the requests, and returns a status for each.
func Waitall(requests ...*Request) ([]Status, error) {
	_, statuses, err := completeAll(sim.Completion{Function: "MPI_Waitall", Quorum: sim.AllOf}, requests)
	return statuses, err
}

// Waitany completes the request that finishes first, and returns its index, or Undefined if none is active.
func Waitany(requests ...*Request) (int, Status, error) {
	_, index, status, err := completeOne(sim.Completion{Function: "MPI_Waitany", Quorum: sim.OneOf}, requests...)
	return index, status, err
}

// Waitsome waits for at least one request, completes all that have finished, and returns their indices
// and statuses. It returns none if none is active.
func Waitsome(requests ...*Request) ([]int, []Status, error) {
	_, indices, statuses, err := completeSome(sim.Completion{Function: "MPI_Waitsome", Quorum: sim.SomeOf}, requests)
	return indices, statuses, err
}

// Test is a [Wait] that reports false instead of waiting. Like the rest of its family, it takes 100 ns of
// virtual time when it finds nothing, so that a loop around it ends.
func Test(request *Request) (bool, Status, error) {
	done, _, status, err := completeOne(sim.Completion{Function: "MPI_Test", Quorum: sim.AllOf, Polls: true}, request)
	return done, status, err
}

// Testall is a [Waitall] that reports false instead of waiting, and then completes none of the requests.
func Testall(requests ...*Request) (bool, []Status, error) {
	return completeAll(sim.Completion{Function: "MPI_Testall", Quorum: sim.AllOf, Polls: true}, requests)
}

// Testany is a [Waitany] that reports false instead of waiting.
func Testany(requests ...*Request) (bool, int, Status, error) {
	return completeOne(sim.Completion{Function: "MPI_Testany", Quorum: sim.OneOf, Polls: true}, requests...)
}

// Testsome is a [Waitsome] that reports false instead of waiting. True with no indices means that none is active.
func Testsome(requests ...*Request) (bool, []int, []Status, error) {
	return completeSome(sim.Completion{Function: "MPI_Testsome", Quorum: sim.SomeOf, Polls: true}, requests)
}

func completeOne(call sim.Completion, requests ...*Request) (done bool, index int, status Status, err error) {
	index, status = Undefined, Status{Source: AnySource, Tag: AnyTag}
	done, err = complete(call, requests, func(i int, s sim.Status) { index, status = i, Status(s) })
	return done, index, status, err
}

func completeAll(call sim.Completion, requests []*Request) (done bool, statuses []Status, err error) {
	done, err = complete(call, requests, func(i int, s sim.Status) {
		if statuses == nil {
			statuses = make([]Status, len(requests))
		}
		statuses[i] = Status(s)
	})
	return done, statuses, err
}

func completeSome(call sim.Completion, requests []*Request) (done bool, indices []int, statuses []Status, err error) {
	done, err = complete(call, requests, func(i int, s sim.Status) {
		indices, statuses = append(indices, i), append(statuses, Status(s))
	})
	return done, indices, statuses, err
}

func complete(call sim.Completion, requests []*Request, report func(int, sim.Status)) (bool, error) {
	inner := make([]*sim.Request, 0, 16) // on the stack, for the usual few
	for _, request := range requests {
		inner = append(inner, (*sim.Request)(request))
	}
	return call.Complete(inner, report)
}
