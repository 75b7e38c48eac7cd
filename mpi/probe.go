package mpi

import "github.com/waitall/waitall/internal/sim"

// Message is a message that [Mprobe] or [Improbe] has set aside for one [Mrecv] or [Imrecv].
type Message sim.Message

// Probe waits until the message that a [Recv] would take has arrived, and describes it without taking it.
func Probe(comm *Comm, from, tag int) (Status, error) {
	_, status, _ := sim.Probing{Function: "MPI_Probe"}.Probe(comm.engine, from, tag)
	return Status(status), nil
}

// Iprobe is a [Probe] that reports false instead of waiting, which takes as long as a [Test] does.
func Iprobe(comm *Comm, from, tag int) (bool, Status, error) {
	_, status, found := sim.Probing{Function: "MPI_Iprobe", Polls: true}.Probe(comm.engine, from, tag)
	return found, Status(status), nil
}

// Mprobe is a [Probe] that sets the message aside, so that no other receive or probe can find it.
func Mprobe(comm *Comm, from, tag int) (*Message, Status, error) {
	message, status, _ := sim.Probing{Function: "MPI_Mprobe", Matches: true}.Probe(comm.engine, from, tag)
	return (*Message)(message), Status(status), nil
}

// Improbe is an [Mprobe] that reports false instead of waiting.
func Improbe(comm *Comm, from, tag int) (bool, *Message, Status, error) {
	message, status, found := sim.Probing{Function: "MPI_Improbe", Polls: true, Matches: true}.Probe(comm.engine, from, tag)
	return found, (*Message)(message), Status(status), nil
}

// Mrecv is a [Recv] of a message that was set aside, which must not be nil.
func Mrecv[T any](message *Message, data []T) (Status, error) {
	status, err := (*sim.Message)(message).Recv(sim.Slice[T](data))
	return Status(status), err
}

// Imrecv starts an [Mrecv]. Leave data alone until the request is complete.
func Imrecv[T any](message *Message, data []T) *Request {
	return (*Request)((*sim.Message)(message).Irecv(sim.Slice[T](data)))
}
