package mpi

import "github.com/waitall/waitall/internal/sim"

const (
	// AnySource lets a receive take a message from any rank.
	AnySource = sim.Any
	// AnyTag lets a receive take a message with any tag. Other tags are from 0 to 2³¹-1.
	AnyTag = sim.Any
	// ProcNull is a peer with which a send or a receive does nothing, and completes at once.
	ProcNull = sim.ProcNull
)

// ErrTruncated is wrapped by the error of a receive whose message did not fit. The buffer holds its start.
var ErrTruncated = sim.ErrTruncated

// Status describes a received message. For a send or an inactive request it is AnySource, AnyTag and 0.
type Status struct {
	Source    int // the rank that sent it
	Tag       int
	Count     int  // elements received, or after a probe those of the message
	Cancelled bool // [Cancel] withdrew the operation
}

// Request is a send or a receive under way. It is active until a call of the Wait or Test family
// completes it. Those calls pass over requests that are inactive or nil.
type Request sim.Request

// Send sends data to a rank, and returns when data may be reused: at once for up to 64 KiB, and
// otherwise when its receive has been posted and the message has arrived.
func Send[T any](comm *Comm, data []T, to, tag int) error {
	comm.engine.Send(sim.Standard, sim.Slice[T](data), to, tag)
	return nil
}

// Recv waits for a message and copies it to the start of data. Of the messages that it could take from
// one rank, it takes the one sent first.
func Recv[T any](comm *Comm, data []T, from, tag int) (Status, error) {
	status, err := comm.engine.Recv(sim.Slice[T](data), from, tag)
	return Status(status), err
}

// Isend starts a [Send]. Leave data unchanged until the request is complete.
func Isend[T any](comm *Comm, data []T, to, tag int) *Request {
	return (*Request)(comm.engine.Isend(sim.Standard, sim.Slice[T](data), to, tag))
}

// Irecv starts a [Recv]. Leave data alone until the request is complete.
func Irecv[T any](comm *Comm, data []T, from, tag int) *Request {
	return (*Request)(comm.engine.Irecv(sim.Slice[T](data), from, tag))
}

// Ssend is a [Send] that returns only when the message has been received, whatever its size.
func Ssend[T any](comm *Comm, data []T, to, tag int) error {
	comm.engine.Send(sim.Synchronous, sim.Slice[T](data), to, tag)
	return nil
}

// Bsend is a [Send] that copies the message and returns at once, whatever its size. There is no buffer to attach.
func Bsend[T any](comm *Comm, data []T, to, tag int) error {
	comm.engine.Send(sim.Buffered, sim.Slice[T](data), to, tag)
	return nil
}

// Issend starts an [Ssend]. Leave data unchanged until the request is complete.
func Issend[T any](comm *Comm, data []T, to, tag int) *Request {
	return (*Request)(comm.engine.Isend(sim.Synchronous, sim.Slice[T](data), to, tag))
}

// Ibsend starts a [Bsend].
func Ibsend[T any](comm *Comm, data []T, to, tag int) *Request {
	return (*Request)(comm.engine.Isend(sim.Buffered, sim.Slice[T](data), to, tag))
}

// Sendrecv does a [Send] and a [Recv] at once, so that a ring of them cannot deadlock. The slices must not overlap.
func Sendrecv[S, R any](comm *Comm, send []S, to, sendTag int, receive []R, from, receiveTag int) (Status, error) {
	status, err := comm.engine.Sendrecv(sim.Slice[S](send), to, sendTag, sim.Slice[R](receive), from, receiveTag)
	return Status(status), err
}

// SendrecvReplace is a [Sendrecv] that sends data and receives into it.
func SendrecvReplace[T any](comm *Comm, data []T, to, sendTag, from, receiveTag int) (Status, error) {
	status, err := comm.engine.SendrecvReplace(sim.Slice[T](data), to, sendTag, from, receiveTag)
	return Status(status), err
}
