// Package trace holds an experiment's calls in memory, with every send paired with its receive and
// every collective call with its fellows.
package trace

import (
	"sync"
	"time"

	"github.com/waitall/waitall/experiment"
)

// Trace is the matched calls of an experiment. Ranks of different jobs never pair.
type Trace struct {
	Experiment *experiment.Experiment
	// Threads are in order of job, rank and thread number.
	Threads     []*Thread
	Messages    []Message
	Collectives []Collective
	// Loose is what does not pair.
	Loose []Loose
}

// Thread is what one thread of one rank did.
type Thread struct {
	Process *experiment.Process
	Rank    experiment.Rank
	Number  int
	// Calls are in order of their start. Only neighbouring runs of polls overlap.
	Calls []Call
	// Samples are those taken outside MPI calls, in order.
	Samples []Sample
	// Shift was added to these times, as to all of the process, so that messages arrive after they
	// leave. The times in Process lack it.
	Shift time.Duration

	pooling sync.Once
	pools   map[gapKind]*gapPool
}

// Call is an MPI call, or a run of unsuccessful polls.
type Call struct {
	Start, End time.Duration
	// Busy is the time inside MPI: End less Start, except for polls and for drift between hosts' clocks.
	Busy time.Duration
	// Stack is zero for operations outside any recorded call, which count towards no metric.
	Stack experiment.StackID
	Polls bool
}

// Sample is a clock sample.
type Sample struct {
	Time, CPU time.Duration
	Stack     experiment.StackID
}

// Ref names a call by its indexes in Trace.Threads and Thread.Calls.
type Ref struct{ Thread, Call int32 }

// None stands for a call that did not happen, or was not recorded.
var None = Ref{-1, -1}

// Call returns the call that a Ref other than None names.
func (t *Trace) Call(ref Ref) *Call { return &t.Threads[ref.Thread].Calls[ref.Call] }

// Message is a send and its receive. A blocking call fills two roles.
type Message struct {
	// Sent started the send, and SendDone, which may be None, completed it.
	Sent, SendDone Ref
	// Posted posted the receive or was its matched probe. Received, None if the request was freed,
	// failed or left open, completed it.
	Posted, Received Ref
	// Probed is the first probe, matched or not, that saw the message, or None.
	Probed Ref
	Comm   experiment.CommID
	Tag    int32
	Bytes  int64
}

// Collective is one operation of a communicator.
type Collective struct {
	Comm experiment.CommID
	// Parts has the members whose calls were recorded, in the communicator's order; on an
	// intercommunicator, Members before Remote.
	Parts []Part
}

// Part is one rank's share in a collective.
type Part struct {
	// Started and Finished are the same call for a blocking collective. Finished may be None.
	Started, Finished Ref
	Root              experiment.Rank
	Pattern           experiment.Pattern
}

// Loose is an operation that lacks its other half, or disagrees with it.
type Loose struct {
	Call    Ref
	Problem Problem
	Comm    experiment.CommID
	Peer    experiment.Rank
	Tag     int32
	Bytes   int64
}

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
	// MissingMember is a collective that some member, Peer, did not call.
	MissingMember
	// Mismatched is a collective whose members disagree on its pattern or root, or a receive whose
	// size is not that of its send.
	Mismatched
	// OtherHalfPaused is an operation whose other half passed during a pause.
	OtherHalfPaused
)
