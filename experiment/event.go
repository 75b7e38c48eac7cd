package experiment

import "time"

// Rank is a rank of the world communicator.
type Rank int32

// NoRank is a wildcard peer, an absent root, or a process outside the job's world.
const NoRank Rank = -1

// AnyTag is the tag of a receive posted with a wildcard.
const AnyTag = -1

// StackID names a call stack within one experiment, across its processes. Zero is the empty stack.
type StackID uint32

// CommID names a communicator within one experiment; its members agree on it. Zero is none.
type CommID uint32

// RequestID links the operation that ends a request to the one that started it. It is
// unique within a rank of one process, across threads. Zero is no request.
type RequestID uint64

// EventKind says what an Event stands for.
type EventKind uint8

// The kinds of event.
const (
	// Call is one finished MPI call.
	Call EventKind = iota + 1
	// Polls is a run of unsuccessful polls from one stack.
	Polls
	// Sample is a clock sample, taken at Start. It stands for the time before that: Busy on a core, and what its Ops add.
	Sample
	// Unrecorded carries operations that happened outside any recorded call. They keep
	// matching right and count towards no metric.
	Unrecorded
)

// Event is one thing that a thread did. Times count from the start of the experiment.
type Event struct {
	Kind EventKind
	// Stack ends in the MPI function, for calls and for samples taken inside one.
	Stack      StackID
	Start, End time.Duration
	// Count is the number of MPI calls that the event stands for. A call whose callback calls MPI
	// comes in stretches, and all but the last have a Count of zero.
	Count int64
	// Busy is the time inside those calls, or the CPU time that a sample stands for. It is by the
	// process's own clock, so where hosts' clocks drift, a call's differs slightly from End less Start.
	Busy time.Duration
	// Ops is what the call did, or more of a sample. It is valid until the next event is read.
	Ops []Op
}

// OpKind says what an Op stands for.
type OpKind uint8

// The kinds of operation.
const (
	// OpSend starts a send. With no Request, it also completed within the call.
	OpSend OpKind = iota + 1
	// OpPost posts a receive; Peer and Tag may be wildcards.
	OpPost
	// OpMatch is a matched probe, which takes its message as a posted receive would.
	OpMatch
	// OpProbe saw a message and left it.
	OpProbe
	// OpReceive completes a receive. With no Request, the same call posted it.
	OpReceive
	// OpDone completes a send or a collective.
	OpDone
	// OpCancelled ends a request that moved no message.
	OpCancelled
	// OpFreed gives up an active request.
	OpFreed
	// OpFailed ends a request with an error. With a Peer, it consumed that peer's message.
	OpFailed
	// OpCollective starts a collective; Peer is its root. With no Request, it is blocking.
	OpCollective
	// OpInnerSend is a message sent inside the collective of Request, or of this call.
	OpInnerSend
	// OpInnerReceive is a message received likewise.
	OpInnerReceive
	// OpPut is data that a one-sided call sent to Peer, in the window Comm. Format 1 has neither.
	OpPut
	// OpGet is data that a one-sided call fetched.
	OpGet
	// OpWrite is data written to the file Comm, which format 1 lacks.
	OpWrite
	// OpRead is data read from a file.
	OpRead
	// OpSkippedSends stands for Count sends that passed while recording was paused.
	OpSkippedSends
	// OpSkippedReceives stands likewise for receives.
	OpSkippedReceives
	// OpSkippedCollectives stands likewise for collectives.
	OpSkippedCollectives
	// OpReading is the Value of a performance Variable, as seen at this call. Comm is zero
	// unless the variable is bound to a communicator.
	OpReading
	// OpInactive starts a gap in a Variable's series, which lasts until its next reading.
	OpInactive
	// OpBuffered says that the send of Request, which this call starts, goes through the program's buffer.
	OpBuffered
	// OpPartitioned says that Request, which this call starts, is partitioned. It matches the one with the same
	// Count, which numbers from 1 the rank's partitioned requests in that direction with that communicator, peer and tag.
	OpPartitioned
	// OpReady marks partitions of the send of Request as ready.
	OpReady
	// OpSleep is Count nanoseconds for which a sample's thread was blocked. If it waited for another
	// thread of its process to end, Tag is the number of that.
	OpSleep
	// OpWaitCPU is Count nanoseconds for which it was ready to run, and had no core.
	OpWaitCPU
	// OpOMPWork says that a sample's thread is of the OpenMP team that thread Tag leads, and not waiting in the
	// runtime. Value is how many of the team wait at that instant, for each one that works.
	OpOMPWork
	// OpOMPWait says that it is of that team, and waiting in the runtime. Value is 1 if it waits for a lock, or to
	// enter a critical, atomic or ordered section.
	OpOMPWait
	// OpUse says that the call works on the file Comm, or completes a request that does.
	OpUse
	// OpSignal tells Peer of a step in an epoch of the window Comm. Tag is TagPosted or TagCompleted. It is no message.
	OpSignal
	// OpTakeSignal needs Peer's next such signal, and uses it up.
	OpTakeSignal
	// OpPeekSignal may have needed that signal, and leaves it.
	OpPeekSignal
)

// The tags of signals.
const (
	// TagPosted goes from a target's MPI_Win_post to the calls of an origin's access epoch.
	TagPosted = iota
	// TagCompleted goes from an origin's MPI_Win_complete to the call that ends a target's exposure epoch.
	TagCompleted
)

// Pattern says which ranks a member of a collective needs before it can finish.
type Pattern uint8

// The patterns of collectives.
const (
	AllToAll Pattern = iota
	RootToAll
	AllToRoot
	Prefix
	Neighbours
	// Bystander needs nobody: a fellow of the root on an intercommunicator.
	Bystander
)

// Op is one operation of an MPI call.
type Op struct {
	Kind    OpKind
	Pattern Pattern
	// Variable is a key of the process's Variables.
	Variable VariableID
	Comm     CommID
	Peer     Rank
	Tag      int32
	Bytes    int64
	Request  RequestID
	// Time is when a message inside a collective was seen.
	Time time.Duration
	// Count is how many operations were skipped, unless the kind says otherwise.
	Count int64
	// Value is what a variable read; an array of values is summed.
	Value float64
}

// Payload returns the bytes that the rank gives to an OpCollective. It holds from format 2 on; see Process.Format.
func (op *Op) Payload() int64 {
	if op.Pattern == RootToAll {
		return op.Count
	}
	return op.Bytes
}
