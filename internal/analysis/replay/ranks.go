package replay

import (
	"cmp"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
)

// Rank is one rank's share of a process: all of it, except in a simulated job.
type Rank struct {
	Process *experiment.Process
	// Index is its place in Replay.Ranks.
	Index   int
	Number  experiment.Rank
	Threads []*Thread
	// Beside is set for a rank's child process, and for one of the experiment's Others.
	Beside bool
	// Shift is added to the times of its events, so that they compare with other hosts'. Those in Process and in streams lack it.
	Shift time.Duration
	// Damaged is set once some of its events could not be read.
	Damaged bool

	// callers counts the threads that called MPI.
	callers int
	// backlogs are its threads', in a play that pairs.
	backlogs []backlog
}

// Thread is one thread of a rank.
type Thread struct {
	Rank *Rank
	// Index is its place in Replay.Threads, and Number counts the rank's threads from 1.
	Index  int32
	Number int
	// Calls and Samples are its streams. Either may be nil.
	Calls, Samples *experiment.Stream

	// The rest is written by the readers, so listeners leave it alone until the play is over.

	// Life is known once its calls have been played.
	Life Life
	// Stacks are those that it has had, by Event.Site.
	Stacks []experiment.StackID
	// sites is a hash table of one more than each site. Every event looks into it, so it is no map.
	sites []int32
}

// IsFirst reports whether the thread is the one with which its process began.
func (t *Thread) IsFirst() bool {
	if stream := cmp.Or(t.Samples, t.Calls); stream.TID != 0 {
		return stream.TID == stream.Process.PID
	}
	return t.Number == 1
}

// Life is when a thread made its recorded calls.
type Life struct {
	Called bool
	// First is the start of its first call, and Last the end of its last.
	First, Last time.Duration
	// Init is its first call that starts MPI. Finalize is its last call, if that ends MPI.
	Init, Finalize         experiment.Span
	Initialised, Finalised bool
}

// Working returns the time from the end of start-up to the beginning of the end.
func (l *Life) Working() experiment.Span {
	span := experiment.Span{Start: l.First, End: l.Last}
	if l.Initialised {
		span.Start = l.Init.End
	}
	if l.Finalised {
		span.End = l.Finalize.Start
	}
	return span
}

// Site returns the place of a stack in Stacks, and adds it if it is new.
func (t *Thread) Site(stack experiment.StackID) int32 {
	if 2*len(t.Stacks) >= len(t.sites) {
		t.growSites()
	}
	slot := t.slotOf(stack)
	if *slot == 0 {
		t.Stacks = append(t.Stacks, stack)
		*slot = int32(len(t.Stacks))
	}
	return *slot - 1
}

func (t *Thread) slotOf(stack experiment.StackID) *int32 {
	for at := uint64(stack) * 0x9e3779b97f4a7c15 >> 32; ; at++ {
		if slot := &t.sites[at&uint64(len(t.sites)-1)]; *slot == 0 || t.Stacks[*slot-1] == stack {
			return slot
		}
	}
}

func (t *Thread) growSites() {
	t.sites = make([]int32, max(2*len(t.sites), 16))
	for site, stack := range t.Stacks {
		*t.slotOf(stack) = int32(site + 1)
	}
}

// New prepares to replay an experiment. It reads no events.
func New(e *experiment.Experiment) *Replay {
	r := &Replay{Experiment: e, roles: make([]role, e.StackCount())}
	for _, process := range e.Processes {
		r.addProcess(process, false)
		for _, child := range process.Children {
			r.addProcess(child, true)
		}
	}
	for _, process := range e.Others {
		r.addProcess(process, true)
	}
	for stack := range r.roles {
		r.roles[stack] = roleOf(Function(e, experiment.StackID(stack)))
		r.exchanges = r.exchanges || r.roles[stack]&exchanging != 0
	}
	return r
}

func (r *Replay) addProcess(process *experiment.Process, beside bool) {
	var rank *Rank
	var thread *Thread
	for _, stream := range process.Streams {
		if rank == nil || rank.Number != stream.Rank {
			rank = &Rank{Process: process, Index: len(r.Ranks), Number: stream.Rank, Beside: beside}
			r.Ranks = append(r.Ranks, rank)
		}
		if thread == nil || thread.Rank != rank || thread.Number != stream.Thread {
			thread = &Thread{Rank: rank, Index: int32(len(r.Threads)), Number: stream.Thread}
			r.Threads, rank.Threads = append(r.Threads, thread), append(rank.Threads, thread)
		}
		if stream.Samples {
			thread.Samples = stream
		} else {
			thread.Calls, rank.callers = stream, rank.callers+1
		}
	}
}

// Main returns the thread that started MPI, or else the first that called it, or nil. Its calls must have been played.
func (r *Rank) Main() (main *Thread) {
	for _, t := range r.Threads {
		if t.Life.Initialised {
			return t
		} else if main == nil && t.Life.Called {
			main = t
		}
	}
	return main
}

// Paused returns for how long recording was off between two times.
func (r *Rank) Paused(from, to time.Duration) (paused time.Duration) {
	for _, pause := range r.Process.Pauses {
		end := to
		if pause.End != 0 {
			end = min(pause.End+r.Shift, to)
		}
		paused += max(end-max(pause.Start+r.Shift, from), 0)
	}
	return paused
}

// Unheard returns, as Listener.Paired hears one of the rank's events, a time before which none of its calls that are still to be heard began.
func (r *Rank) Unheard(e *Event) time.Duration {
	earliest := e.End
	for i := range r.backlogs {
		if first := r.backlogs[i].first; first != nil && first.Thread != e.Thread {
			earliest = min(earliest, first.Start)
		}
	}
	return earliest
}

// Function returns the MPI function that a stack ends in, or "".
func Function(e *experiment.Experiment, stack experiment.StackID) string {
	if leaf := e.Leaf(stack); len(leaf) > 0 && leaf[0].MPI {
		return leaf[0].Function
	}
	return ""
}

// A role is what the name of an MPI function says and its records do not.
type role uint8

const (
	starting role = 1 << iota
	finishing
	// endingPolls can bring a loop of unsuccessful polls to its end.
	endingPolls
	buffering
	// exchanging posts a receive whose status need not give its size.
	exchanging
	// sparse is a collective in which a member may exchange nothing with some others.
	sparse
	// onShared is a call on a window or a file.
	onShared
)

func roleOf(function string) role {
	name, _ := strings.CutPrefix(strings.TrimSuffix(function, "_c"), "MPI_")
	switch {
	case name == "Init", name == "Init_thread", name == "Session_init":
		return starting
	case name == "Finalize", name == "Session_finalize":
		return finishing
	case strings.HasPrefix(name, "Test"), strings.HasPrefix(name, "Wait"), name == "Iprobe", name == "Improbe":
		return endingPolls
	case name == "Win_test", name == "Win_wait":
		return endingPolls | onShared
	case name == "Bsend", name == "Ibsend":
		return buffering
	case strings.HasPrefix(name, "Isendrecv"):
		return exchanging
	case strings.HasSuffix(name, "lltoallv"), strings.HasSuffix(name, "lltoallw"):
		return sparse
	case strings.HasPrefix(name, "Win_"), strings.HasPrefix(name, "File_"):
		return sparse | onShared
	}
	return 0
}

// StartsMPI reports whether a stack ends in MPI_Init or one of its kin.
func (r *Replay) StartsMPI(stack experiment.StackID) bool { return r.roles[stack]&starting != 0 }

// EndsMPI is likewise for MPI_Finalize.
func (r *Replay) EndsMPI(stack experiment.StackID) bool { return r.roles[stack]&finishing != 0 }

// EndsPolls reports whether a stack ends in a function that can bring a loop of unsuccessful polls to its end.
func (r *Replay) EndsPolls(stack experiment.StackID) bool { return r.roles[stack]&endingPolls != 0 }
