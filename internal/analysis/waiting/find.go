package waiting

import (
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// The kinds of waiting, in the order in which they claim an instant.
const (
	forSender = iota
	forCollective
	forReceiver
	waitKinds
)

// awaited holds, for each kind of waiting, the last call that some call needed, or None.
type awaited [waitKinds]trace.Ref

// waitFinder gathers what each call needed.
type waitFinder struct {
	*trace.Trace
	// slots holds, for each thread and call, one more than its index in needs.
	slots [][]int32
	needs []awaited
	// polling says which stacks end in a function that can end a loop of polls.
	polling []bool
}

// Find returns the waits that are longer than zero, in order of thread and call.
func Find(t *trace.Trace) []Wait {
	f := waitFinder{Trace: t, slots: make([][]int32, len(t.Threads)), polling: stacksEndingIn(t, canEndPolling)}
	for i, thread := range t.Threads {
		f.slots[i] = make([]int32, len(thread.Calls))
	}
	for i := range t.Messages {
		f.noteMessage(&t.Messages[i])
	}
	f.noteCollectives()

	waits := make([]Wait, 0, len(f.needs))
	for thread, slots := range f.slots {
		for call, slot := range slots {
			if slot == 0 {
				continue
			}
			last := trace.Ref{Thread: int32(thread), Call: int32(call)}
			for ref := f.firstAttempt(last); ref.Call <= last.Call; ref.Call++ {
				if wait := f.measure(ref, &f.needs[slot-1]); wait.Length() > 0 {
					waits = append(waits, wait)
				}
			}
		}
	}
	return waits
}

func (f *waitFinder) noteMessage(m *trace.Message) {
	f.need(m.Received, forSender, m.Sent)
	f.need(m.Probed, forSender, m.Sent)
	// A send that ended before its receive was posted was buffered, and waited for nobody.
	if m.SendDone != trace.None && m.Posted != trace.None && f.Call(m.Posted).Start < f.Call(m.SendDone).End {
		f.need(m.SendDone, forReceiver, m.Posted)
	}
}

// need notes that a call could not end before cause began. Either may be None.
func (f *waitFinder) need(ref trace.Ref, kind int, cause trace.Ref) {
	if ref == trace.None || cause == trace.None {
		return
	}
	call := f.Call(ref)
	if call.Stack == 0 || call.Polls || f.Call(cause).Start <= call.Start && !f.endsPolling(ref) {
		return
	}
	slot := &f.slots[ref.Thread][ref.Call]
	if *slot == 0 {
		f.needs = append(f.needs, awaited{trace.None, trace.None, trace.None})
		*slot = int32(len(f.needs))
	}
	last := &f.needs[*slot-1][kind]
	*last = f.later(*last, cause)
}

// later returns the call that began later, and a if they began together. Either may be None.
func (f *waitFinder) later(a, b trace.Ref) trace.Ref {
	if a == trace.None || b != trace.None && f.Call(b).Start > f.Call(a).Start {
		return b
	}
	return a
}

// endsPolling reports whether a call is a successful poll, or a wait, directly after unsuccessful ones.
func (f *waitFinder) endsPolling(ref trace.Ref) bool {
	calls := f.Threads[ref.Thread].Calls
	return ref.Call > 0 && calls[ref.Call-1].Polls && f.polling[calls[ref.Call].Stack]
}

// firstAttempt returns the first of the runs of polls that a call brought to an end, or the call itself.
func (f *waitFinder) firstAttempt(ref trace.Ref) trace.Ref {
	if f.endsPolling(ref) {
		for calls := f.Threads[ref.Thread].Calls; ref.Call > 0 && calls[ref.Call-1].Polls; {
			ref.Call--
		}
	}
	return ref
}

func (f *waitFinder) measure(ref trace.Ref, needs *awaited) Wait {
	call := f.Call(ref)
	var lengths [waitKinds]time.Duration
	var claimed time.Duration
	last := trace.None
	for kind, cause := range needs {
		if cause != trace.None {
			last = f.later(last, cause)
			lengths[kind] = busyUntil(call, f.Call(last).Start) - claimed
			claimed += lengths[kind]
		}
	}
	return Wait{
		Call: ref, Cause: last, Until: min(f.Call(last).Start, call.End),
		LateSender: lengths[forSender], LateReceiver: lengths[forReceiver], Collective: lengths[forCollective],
	}
}

// busyUntil returns a call's time inside MPI before a moment. Polls are taken to be evenly spread.
func busyUntil(call *trace.Call, moment time.Duration) time.Duration {
	return prorate(call.Busy, moment-call.Start, call.End-call.Start)
}

func canEndPolling(name string) bool {
	return strings.HasPrefix(name, "MPI_Test") || strings.HasPrefix(name, "MPI_Wait") ||
		slices.Contains([]string{"MPI_Iprobe", "MPI_Improbe"}, name)
}

// stacksEndingIn says, for each stack, whether its leaf is one of some MPI functions.
func stacksEndingIn(t *trace.Trace, chosen func(function string) bool) []bool {
	ending := make([]bool, t.Experiment.StackCount())
	for id := 1; id < len(ending); id++ {
		leaf := t.Experiment.Leaf(experiment.StackID(id))
		ending[id] = len(leaf) > 0 && leaf[0].MPI && chosen(leaf[0].Function)
	}
	return ending
}
