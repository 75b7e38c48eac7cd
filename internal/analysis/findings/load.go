package findings

import (
	"math"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// Load is how one job's ranks spent the time between MPI_Init and MPI_Finalize.
type Load struct {
	// Length runs from the first return of MPI_Init to the last call of MPI_Finalize, less pauses.
	Length time.Duration
	// StartUp is the longest time that a rank spent in MPI_Init.
	StartUp time.Duration
	// Useful is the time outside MPI of each recorded rank's main thread.
	Useful map[experiment.Rank]time.Duration
}

// Spread returns the mean and the maximum of the ranks' useful time.
func (l Load) Spread() (mean, most time.Duration) {
	var sum time.Duration
	for _, useful := range l.Useful {
		sum, most = sum+useful, max(most, useful)
	}
	return sum / time.Duration(len(l.Useful)), most
}

// LoadsWithin returns the load of each job that recorded a call, in order, for a span of time.
// The span cuts the calls and gaps that cross its ends.
func LoadsWithin(t *trace.Trace, from, until time.Duration) []Load {
	var loads []Load
	for _, threads := range mainThreads(t) {
		if len(threads) > 0 {
			loads = append(loads, loadOf(t.Experiment, threads, from, until))
		}
	}
	return loads
}

// mainThreads returns, by job, each rank's thread that initialised MPI, or else its first with calls.
func mainThreads(t *trace.Trace) [][]*trace.Thread {
	jobs := make([][]*trace.Thread, len(t.Experiment.Jobs))
	for _, thread := range t.Threads {
		if len(thread.Calls) == 0 {
			continue
		}
		job := thread.Process.Job
		if last := len(jobs[job]) - 1; last < 0 || jobs[job][last].Rank != thread.Rank {
			jobs[job] = append(jobs[job], thread)
		} else if isInit(t.Experiment, thread.Calls[0].Stack) {
			jobs[job][last] = thread
		}
	}
	return jobs
}

func loadOf(e *experiment.Experiment, threads []*trace.Thread, since, until time.Duration) Load {
	load := Load{Useful: map[experiment.Rank]time.Duration{}}
	var first, last, leastPaused time.Duration
	for i, thread := range threads {
		calls := thread.Calls
		from, to := calls[0].Start, calls[len(calls)-1].End
		if isInit(e, calls[0].Stack) {
			from, load.StartUp, calls = calls[0].End, max(load.StartUp, calls[0].Busy), calls[1:]
		}
		if n := len(calls); n > 0 && mpiName(e, calls[n-1].Stack) == "MPI_Finalize" {
			to, calls = calls[n-1].Start, calls[:n-1]
		}
		from, to = min(max(from, since), until), min(max(to, since), until)
		paused := pausedWithin(thread.Process, from, to)
		useful := to - from - paused
		for _, call := range calls {
			useful -= busyWithin(call, from, to)
		}
		load.Useful[thread.Rank] = max(useful, 0)
		if i == 0 {
			first, last, leastPaused = from, to, paused
		}
		first, last, leastPaused = min(first, from), max(last, to), min(leastPaused, paused)
	}
	load.Length = last - first - leastPaused
	return load
}

// busyWithin spreads a run of polls evenly over its length.
func busyWithin(call trace.Call, from, to time.Duration) time.Duration {
	length, within := call.End-call.Start, min(call.End, to)-max(call.Start, from)
	switch {
	case within >= length:
		return call.Busy
	case within <= 0:
		return 0
	}
	return time.Duration(math.Round(float64(call.Busy) * float64(within) / float64(length)))
}

func pausedWithin(p *experiment.Process, from, to time.Duration) (paused time.Duration) {
	for _, pause := range p.Pauses {
		end := to
		if pause.End != 0 {
			end = min(pause.End, to)
		}
		paused += max(end-max(pause.Start, from), 0)
	}
	return paused
}

// mpiName returns the MPI function that a stack ends in, if any.
func mpiName(e *experiment.Experiment, stack experiment.StackID) string {
	if stack == 0 {
		return ""
	}
	if leaf := e.Leaf(stack); len(leaf) > 0 && leaf[0].MPI {
		return leaf[0].Function
	}
	return ""
}

func isInit(e *experiment.Experiment, stack experiment.StackID) bool {
	return strings.HasPrefix(mpiName(e, stack), "MPI_Init")
}
