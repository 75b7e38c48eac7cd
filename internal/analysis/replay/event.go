package replay

import (
	"time"

	"github.com/waitall/waitall/experiment"
)

// Ref names a call. The zero Ref is none.
type Ref struct {
	// Thread indexes Replay.Threads.
	Thread int32
	// Stack is zero for operations outside any recorded call, which count towards no metric.
	Stack experiment.StackID
	// Number counts the thread's calls and runs of polls from 1, in order of their start. A sample has none.
	Number int64
	Start  time.Duration
}

// Exists reports whether r names a call.
func (r *Ref) Exists() bool { return r.Number != 0 }

// Event is an experiment.Event with what the replay has found out about it.
type Event struct {
	Ref
	End, Busy time.Duration
	Count     int64
	Ops       []Op
	// Site is the place of Stack in the thread's Stacks, for tables by thread and stack.
	Site int32
	Kind experiment.EventKind
	// Kept is set if the event passes the filter. An unrecorded one never does.
	Kept bool
	// Outside is set for a call that starts or ends MPI, and so lies outside Life.Working.
	Outside bool
	// closes is set on the last event of a series of polls and the call that follows them, and on any event alone.
	closes bool
	// sharesStamp is set on a sample with the same Start as the thread's one before.
	sharesStamp bool
	// Wait is nil unless the event waited, and is set for Listener.Paired only.
	Wait *Wait

	// due is the end of the event that closes this one's series.
	due   time.Duration
	next  *Event // of the thread, once entered
	batch *batch
}

// Op is an experiment.Op with what the replay has found out about it.
type Op struct {
	experiment.Op
	// Kept is set if both the operation and its event pass the filter.
	Kept bool
	// Fate is what became of the request that the operation starts.
	Fate Fate

	buffered, roomy bool
	// needs and cause are set as its call leaves; see Half and Share.
	needs bool
	cause int32
	// source and tag are those of the message that a receive took, whatever its wildcards.
	source experiment.Rank
	tag    int32
	link
}

// Sends reports whether the operation starts a message. One that is later cancelled, or fails, is none.
func (op *Op) Sends() bool { return op.Kind == experiment.OpSend && op.Fate != Withdrawn }

// Starts reports whether the operation starts a request.
func (op *Op) Starts() bool { return op.Request != 0 && starts(op.Kind) }

// Ends reports whether the operation ends a request.
func (op *Op) Ends() bool { return op.Request != 0 && ends(op.Kind) }

func starts(kind experiment.OpKind) bool {
	return 1<<kind&(1<<experiment.OpSend|1<<experiment.OpPost|1<<experiment.OpMatch|1<<experiment.OpCollective) != 0
}

func ends(kind experiment.OpKind) bool {
	return 1<<kind&(1<<experiment.OpReceive|1<<experiment.OpDone|1<<experiment.OpCancelled|1<<experiment.OpFreed|1<<experiment.OpFailed) != 0
}

// InMessage reports whether the operation starts, probes or ends a half of a message. Like Send, it is for Listener.Paired.
func (op *Op) InMessage() bool { return op.transfer != nil && !op.isSignal() }

// Send names the send of the operation's message and gives its size, if that has begun.
func (op *Op) Send() (id SendID, bytes int64) {
	if op.transfer == nil {
		return id, 0
	}
	return op.transfer.id(), op.transfer.bytes
}

// CollectiveID returns the ID of the Collective that an OpCollective joins, or zero if its rank is no member. It is for Listener.Paired.
func (op *Op) CollectiveID() int64 {
	if op.collective == nil {
		return 0
	}
	return op.collective.ID
}

// Fate says how a request ended.
type Fate uint8

// The fates of a request.
const (
	// Ended is a request that was completed or freed.
	Ended Fate = iota
	// Open is one that is still active at the end of the log.
	Open
	// Truncated is a receive that took its message and failed.
	Truncated
	// Withdrawn was cancelled or failed, and moved nothing.
	Withdrawn
)

// Wait is the waiting of one call, or of one run of polls.
type Wait struct {
	// Cause is the last call that was needed. The wait lasted Until that began, or its own call ended.
	Cause Ref
	Until time.Duration
	// The three kinds do not overlap. For polls they are the part of Busy before Until.
	LateSender, LateReceiver, Collective time.Duration
}

// Length returns the whole of the wait.
func (w *Wait) Length() time.Duration { return w.LateSender + w.LateReceiver + w.Collective }

// SendID names a send by its call, and its index among the Ops of that.
type SendID struct {
	Sent  Ref
	Index int32
}

// Message is a send and its receive. A blocking call fills two roles.
type Message struct {
	SendID
	// Posted posted the receive or was its matched probe. Received completed it, at Arrived,
	// unless the request was freed, failed or left open.
	Posted, Received Ref
	Arrived          time.Duration
	Comm             experiment.CommID
	Tag              int32
	Bytes            int64
	// SendKept and ReceiveKept say whether the send, and the completion of the receive, pass the filter.
	SendKept, ReceiveKept bool
}

// Collective is one operation of a communicator.
type Collective struct {
	// ID tells it from all others of the play.
	ID   int64
	Comm experiment.CommID
	// Arrivals has the members whose calls were recorded, in no order.
	Arrivals []Arrival
}

// Arrival is the call with which a member began a collective.
type Arrival struct {
	Ref
	Root    experiment.Rank
	Pattern experiment.Pattern
	// place is the member's in the communicator; on an intercommunicator, Members come before Remote.
	place int32
}

// Meeting is the arrival of the last member at a collective that needs them all. Those that are in it then are in step.
type Meeting struct {
	Comm experiment.CommID
	At   time.Duration
}

// Loose is an operation that lacks its other half, or disagrees with it.
type Loose struct {
	// Call is the one that is credited with it: a receive's is its completion, if it has one.
	// Index is that of a send among the Ops of its call.
	Call    Ref
	Index   int32
	Problem Problem
	Comm    experiment.CommID
	Peer    experiment.Rank
	Tag     int32
	Bytes   int64
	// Sends is set if the operation is a send.
	Sends bool
	// Absent has the members that a collective lacks, Peer first.
	Absent []experiment.Rank
}

// NoTag is the Tag of a Loose operation on a window or a file.
const NoTag = experiment.AnyTag - 1

// Problem says what is wrong with a Loose operation.
type Problem uint8

// The problems.
const (
	// NeverReceived is a send that no receive took.
	NeverReceived Problem = iota
	// NeverSent is a completed receive whose send is not in the experiment.
	NeverSent
	// NeverCompleted is a posted receive that was neither completed, cancelled nor freed.
	NeverCompleted
	// MissingMember is a collective that some member did not call.
	MissingMember
	// Mismatched is a collective whose members disagree on its pattern or root, or a receive whose
	// size is not that of its send.
	Mismatched
	// OtherHalfPaused is an operation whose other half passed during a pause.
	OtherHalfPaused
	// SignalNeverTaken and SignalNeverGiven are NeverReceived and NeverSent for a step in a window's epoch.
	SignalNeverTaken
	SignalNeverGiven
)
