// Package breakdown puts every instant of each rank's main thread and OpenMP threads into one of a few parts.
//
// Start-up and the time in MPI are exact. Sleep, waiting for a core and waiting in the OpenMP runtime come from the
// samples outside MPI. Computing is the rest of the thread's life.
package breakdown

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Part is a way to spend time.
type Part int

// The parts, in the order of reports.
const (
	StartUp Part = iota
	Compute
	Sleep
	WaitCPU
	OMPWait
	MPIWait
	MPIWork
	parts
)

func (p Part) String() string {
	return [parts]string{"startup", "compute", "sleep", "waitcpu", "ompwait", "mpiwait", "mpiwork"}[p]
}

// Times is time by Part.
type Times [parts]time.Duration

// Add adds other times.
func (t *Times) Add(other Times) {
	for part := range t {
		t[part] += other[part]
	}
}

// Total returns the sum of the parts.
func (t *Times) Total() (total time.Duration) {
	for _, length := range t {
		total += length
	}
	return total
}

// Thread is how a thread spent its life.
type Thread struct {
	*replay.Thread
	Times
	// Span is when it lived.
	Span experiment.Span
}

// Whole gives the threads that a breakdown covers, in order.
var Whole = &run.Analysis[[]Thread]{Listen: func(r *run.Run) (replay.Listener, run.Finish[[]Thread]) {
	return listen(r, math.MinInt64, math.MaxInt64)
}}

// Selected is Whole for the scope's span of time.
var Selected = &run.Analysis[[]Thread]{Scoped: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[[]Thread]) {
	return listen(r, r.Scope().From, cmp.Or(r.Scope().Until, math.MaxInt64))
}}

// heard is what a thread's events say.
type heard struct {
	// Times lacks StartUp, and its Compute is the CPU time of the samples.
	Times
	inTeam bool
	// seen runs from what its first event stands for to its last, if any.
	seen experiment.Span
	any  bool
}

type listener struct {
	*run.Run
	from, until time.Duration
	threads     []heard
	// started is, by rank, when it left MPI_Init.
	started []time.Duration
}

func listen(r *run.Run, from, until time.Duration) (replay.Listener, run.Finish[[]Thread]) {
	l := &listener{r, from, until, make([]heard, len(r.Threads)), make([]time.Duration, len(r.Ranks))}
	return replay.Listener{Samples: true, Paired: l.hear}, l.finish
}

func (l *listener) hear(e *replay.Event) {
	own, rank := &l.threads[e.Thread], l.Threads[e.Thread].Rank
	from, start, end := max(l.from, l.started[rank.Index]), e.Start, e.End
	switch {
	case e.Kind == experiment.Unrecorded:
		return
	case e.Kind == experiment.Sample:
		s := e.Sample()
		start, end, own.inTeam = s.Start(), s.End, own.inTeam || s.Leader != 0
		if replay.Function(l.Experiment, e.Stack) == "" {
			own.addSample(s, min(end, l.until)-max(start, from))
		}
	case e.Outside && l.StartsMPI(e.Stack):
		l.started[rank.Index] = e.End
		for _, thread := range rank.Threads {
			l.threads[thread.Index].Times = Times{}
		}
	default:
		before, by := e.BusyUntil(max(from, e.Start)), e.BusyUntil(min(l.until, e.End))
		var waited time.Duration
		if e.Wait != nil {
			waited = max(min(e.Wait.Length(), by)-before, 0)
		}
		own.Times[MPIWait] += waited
		own.Times[MPIWork] += max(by-before, 0) - waited
	}
	if !own.any {
		own.any, own.seen.Start = true, start
	}
	own.seen = experiment.Span{Start: min(own.seen.Start, start), End: max(own.seen.End, end)}
}

// addSample adds a sample, of whose time so much is wanted.
func (h *heard) addSample(s replay.Sample, wanted time.Duration) {
	if s.Waits {
		h.Times[OMPWait] += replay.Prorate(s.Elapsed(), wanted, s.Elapsed())
		return
	}
	h.Times[Compute] += replay.Prorate(s.CPU, wanted, s.Elapsed())
	h.Times[Sleep] += replay.Prorate(s.Sleep, wanted, s.Elapsed())
	h.Times[WaitCPU] += replay.Prorate(s.WaitCPU, wanted, s.Elapsed())
}

func (l *listener) finish(context.Context) (threads []Thread, _ error) {
	for _, rank := range l.Ranks {
		if rank.Beside {
			continue
		}
		main := rank.Main()
		for _, thread := range rank.Threads {
			if thread == main || main == nil && thread.IsFirst() || l.threads[thread.Index].inTeam {
				threads = append(threads, l.divide(thread))
			}
		}
	}
	return threads, nil
}

func (l *listener) divide(thread *replay.Thread) Thread {
	own, rank := &l.threads[thread.Index], thread.Rank
	life := own.seen
	if process := rank.Process; l.Manifest.Settings.Simulated == nil && thread.IsFirst() {
		life = experiment.Span{Start: process.Start + rank.Shift, End: max(life.End, process.End+rank.Shift)}
	}
	if thread.Calls != nil && thread.Calls.Unfinished != nil { // Else a hang would count as computing.
		life.End = thread.Calls.Unfinished.Start + rank.Shift
	}
	within := func(start, end time.Duration) time.Duration {
		start, end = max(start, life.Start, l.from), min(end, life.End, l.until)
		return max(end-start-rank.Paused(start, end), 0)
	}
	times, started := own.Times, l.started[rank.Index]
	times[StartUp] = within(math.MinInt64, started)
	// Samples may claim more than the time outside MPI. Waiting for a core gives way first, since a sample
	// carries all of that since the one before, even from MPI calls in between.
	outside, claimed := max(within(started, math.MaxInt64)-times[MPIWait]-times[MPIWork], 0), times[Compute]+times[Sleep]+times[OMPWait]
	times[WaitCPU] = min(times[WaitCPU], max(outside-claimed, 0))
	times[Sleep], times[OMPWait] = replay.Prorate(times[Sleep], outside, claimed), replay.Prorate(times[OMPWait], outside, claimed)
	times[Compute] = outside - times[WaitCPU] - times[Sleep] - times[OMPWait]
	return Thread{thread, times, life}
}
