package waiting

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// pathWalker goes back in time, on one thread after another, charging each instant once.
type pathWalker struct {
	*trace.Trace
	waits []Wait
	// followed marks the waits that the path has left by. None is followed twice, so that clocks
	// that disagree cannot send it round in circles.
	followed []bool
	// The walker fills spent or, if that is nil, legs.
	spent map[Place]time.Duration
	legs  []Leg

	thread     int32
	now, start time.Duration
}

// CriticalPath returns the time spent at each place on the chain of work that set each job's length.
// It adds up to the time from a job's first MPI_Init, or else its first call, to the end of its last
// call. The waits are those of Find.
func CriticalPath(t *trace.Trace, waits []Wait) map[Place]time.Duration {
	w := pathWalker{Trace: t, waits: waits, spent: map[Place]time.Duration{}}
	w.walk()
	return w.spent
}

// Leg is a stretch of the critical path on one of a trace's threads.
type Leg struct {
	Thread     int32
	Start, End time.Duration
}

// CriticalLegs returns the path that CriticalPath adds up, with each job's legs together and in order of time.
func CriticalLegs(t *trace.Trace, waits []Wait) []Leg {
	w := pathWalker{Trace: t, waits: waits}
	w.walk()
	slices.Reverse(w.legs)
	return w.legs
}

func (w *pathWalker) walk() {
	t := w.Trace
	w.followed = make([]bool, len(w.waits))
	initialising := stacksEndingIn(t, func(name string) bool { return strings.HasPrefix(name, "MPI_Init") })
	for first, end := 0, 0; first < len(t.Threads); first = end {
		for end < len(t.Threads) && t.Threads[end].Process.Job == t.Threads[first].Process.Job {
			end++
		}
		w.beginJob(int32(first), int32(end), initialising)
		for w.now > w.start {
			w.step()
		}
	}
}

// beginJob finds when a job, whose threads are those from first to end, started, and where it ended.
func (w *pathWalker) beginJob(first, end int32, initialising []bool) {
	w.now, w.start = 0, 0
	found, initialised := false, false
	for thread := first; thread < end; thread++ {
		for _, call := range w.Threads[thread].Calls {
			if call.Stack == 0 {
				continue
			}
			if !found || call.End > w.now {
				w.thread, w.now = thread, call.End
			}
			if isInit := initialising[call.Stack]; !found || isInit && !initialised || isInit == initialised && call.Start < w.start {
				w.start, initialised = call.Start, isInit
			}
			found = true
		}
	}
}

// step goes back over one call, one series of polls or one gap.
func (w *pathWalker) step() {
	calls := w.Threads[w.thread].Calls
	last := sort.Search(len(calls), func(i int) bool { return calls[i].Start >= w.now }) - 1
	if last < 0 {
		w.leaveThread()
		return
	}
	first, end := last, calls[last].End
	for first > 0 && calls[first].Polls && calls[first-1].Polls {
		first--
		end = max(end, calls[first].End)
	}
	w.chargeBackTo(end, nil)

	wait := w.lastWait(int32(first), int32(last))
	if wait < 0 {
		w.chargeBackTo(calls[first].Start, calls[first:last+1])
		return
	}
	w.chargeBackTo(w.waits[wait].Until, calls[first:last+1])
	w.followed[wait] = true
	w.thread = w.waits[wait].Cause.Thread
}

// leaveThread goes back over the time before a thread's first call. Before its first sample too, the
// thread is taken not to have existed, and the path moves to the one that called MPI first on its rank.
func (w *pathWalker) leaveThread() {
	own, eldest := w.Threads[w.thread], w.thread
	for _, direction := range [...]int32{-1, 1} {
		for i := w.thread + direction; i >= 0 && int(i) < len(w.Threads); i += direction {
			other := w.Threads[i]
			if other.Process != own.Process || other.Rank != own.Rank {
				break
			}
			if len(other.Calls) > 0 && other.Calls[0].Start < w.Threads[eldest].Calls[0].Start {
				eldest = i
			}
		}
	}
	switch {
	case eldest == w.thread:
		w.chargeBackTo(w.start, nil)
	case len(own.Samples) > 0:
		w.chargeBackTo(own.Samples[0].Time-own.Samples[0].CPU, nil)
	}
	w.thread = eldest
}

// lastWait returns the index of the wait that ended last among some of the thread's calls, or -1.
func (w *pathWalker) lastWait(first, last int32) int {
	chosen := -1
	i := sort.Search(len(w.waits), func(i int) bool {
		ref := w.waits[i].Call
		return ref.Thread > w.thread || ref.Thread == w.thread && ref.Call >= first
	})
	for ; i < len(w.waits) && w.waits[i].Call.Thread == w.thread && w.waits[i].Call.Call <= last; i++ {
		if chosen < 0 || w.waits[i].Until > w.waits[chosen].Until {
			chosen = i
		}
	}
	if chosen >= 0 && w.followed[chosen] {
		return -1
	}
	return chosen
}

// chargeBackTo charges the time back to a moment: to the calls as far as they were busy, and the
// rest to the code outside MPI.
func (w *pathWalker) chargeBackTo(moment time.Duration, calls []trace.Call) {
	moment = max(moment, w.start)
	if moment >= w.now {
		return
	}
	if w.spent == nil {
		w.extendLegTo(moment)
		return
	}
	left := w.now - moment
	for i := range calls {
		if call := &calls[i]; call.Stack != 0 {
			inside := min(left, busyUntil(call, w.now)-busyUntil(call, moment))
			w.charge(call.Stack, inside)
			left -= inside
		}
	}
	splitAmount(w.Trace, w.thread, moment, w.now, left, w.charge)
	w.now = moment
}

func (w *pathWalker) extendLegTo(moment time.Duration) {
	if len(w.legs) == 0 || w.legs[len(w.legs)-1].Thread != w.thread {
		w.legs = append(w.legs, Leg{Thread: w.thread, End: w.now})
	}
	w.legs[len(w.legs)-1].Start, w.now = moment, moment
}

func (w *pathWalker) charge(stack experiment.StackID, length time.Duration) {
	if length > 0 {
		w.spent[Place{w.thread, stack}] += length
	}
}
