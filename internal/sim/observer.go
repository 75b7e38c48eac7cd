package sim

import "time"

// Call describes an MPI call as it starts.
type Call struct {
	Function  string // its C name
	Comm      int    // its communicator's ID, or 0
	Peer, Tag int    // negative for any or none
}

// OpKind says what an Op stands for. The kinds mirror the records in docs/internals/format.md.
type OpKind uint8

// The kinds of operation. StartSend, Post and Match open a request.
const (
	OpSend OpKind = iota
	OpReceive
	OpStartSend
	OpPost
	OpReceived
	OpDone
	OpFailed
	OpCollective
	OpStartCollective
	OpInnerSend
	OpInnerReceive
	OpMatch
	OpProbe
	OpCancelled
	OpFreed
	OpPayload
)

// Pattern says whom a member of a collective needs, by its number in docs/internals/format.md.
type Pattern uint8

// The patterns of collectives.
const (
	AllToAll Pattern = iota
	RootToAll
	AllToRoot
	Prefix
)

// Op is one thing that a call did.
type Op struct {
	Kind      OpKind
	Pattern   Pattern
	Comm      int
	Peer, Tag int
	Bytes     int64
	Request   uint64        // as Observer.Op returned it, or 0
	At        time.Duration // of a message inside a collective
}

// Observer is told what one rank does. Times are virtual.
type Observer interface {
	// Enter is called on the goroutine that makes the call, so it can take the stack.
	Enter(call Call, at time.Duration)
	// Op adds to the current call, and returns a number for the request that it opens, if any.
	Op(op Op) uint64
	// Leave ends the current call.
	Leave(at time.Duration)
	// LeavePoll ends the current call, a poll that found nothing.
	LeavePoll(at time.Duration)
	// StartComputing and StopComputing bracket the program's own code, on its goroutine.
	StartComputing(at time.Duration)
	StopComputing()
	// Declare is told of declared computing, on the goroutine that declares it.
	Declare(start, length time.Duration)
	// DefineComm is told of a new communicator, for one member only. IDs follow WorldID in order.
	DefineComm(id int, worldRanks []int32)
	// NameComm is told of a communicator's name. The last one counts.
	NameComm(id int, name string)
	// Reading adds a performance variable's value to the current call. Comm is 0 if it is bound to none.
	Reading(index, comm int, value float64)
	// Inactive adds to the current call that a variable has no value until its next Reading.
	Inactive(index int)
}

type unobserved struct{}

func (unobserved) Enter(Call, time.Duration)    {}
func (unobserved) Op(Op) uint64                 { return 0 }
func (unobserved) Leave(time.Duration)          {}
func (unobserved) LeavePoll(time.Duration)      {}
func (unobserved) StartComputing(time.Duration) {}
func (unobserved) Declare(_, _ time.Duration)   {}
func (unobserved) DefineComm(int, []int32)      {}
func (unobserved) NameComm(int, string)         {}
func (unobserved) Reading(_, _ int, _ float64)  {}
func (unobserved) Inactive(int)                 {}
func (unobserved) StopComputing()               {}
