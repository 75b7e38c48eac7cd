// Package status finds where each thread of each rank is, or was when its log ended.
package status

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// State is what a thread is doing.
type State uint8

// The states. The last two are of ranks without a log.
const (
	Finished State = iota
	InCall
	Polling
	Outside
	Paused
	Stopped
	Missing
	Unmeasured
)

// Timed reports whether a thread in the state has a Length.
func (s State) Timed() bool { return s == InCall || s == Polling || s == Outside }

// pollPatience is how long after its last poll a thread still counts as polling.
const pollPatience = time.Second

// Thread is the status of a thread that called MPI, or of a rank that has none.
type Thread struct {
	Job, Number int
	Rank        experiment.Rank
	// Process is nil for a rank without a log.
	Process *experiment.Process
	Fate    experiment.Fate
	State   State
	// Stack is that of the current call, or else of the last; Sampled is where the thread computed since.
	Stack, Sampled experiment.StackID
	// Call has the arguments of the current call. HasPeer and HasTag tell a wildcard from an argument that it lacks.
	Call            *experiment.Unfinished
	HasPeer, HasTag bool
	Length          time.Duration
	// Open has the starts of the rank's active requests, if the thread may be waiting for them.
	Open []experiment.Op
}

// Of returns the threads in order of job, rank and number, and the experiment that their stacks are of:
// one that is not sealed is opened anew, since the job may have moved on.
func Of(ctx context.Context, r *run.Run) (_ *experiment.Experiment, threads []Thread, _ error) {
	now := time.Now() // No later than the logs are read, so that no length is too long.
	if !r.Sealed {
		e, err := experiment.Open(r.Path)
		if err != nil {
			return nil, nil, err
		}
		r = run.New(e)
	}
	ends, err := Ends.Of(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	present := map[[2]int]bool{}
	for _, p := range r.Processes {
		threads = ends[p].appendThreads(threads, r.Experiment, now)
	}
	for _, t := range threads {
		present[[2]int{t.Job, int(t.Rank)}] = true
	}
	for job := range r.Jobs {
		for rank := range experiment.Rank(r.Jobs[job].Size) {
			if _, unmeasured := slices.BinarySearch(r.Jobs[job].Unmeasured, rank); unmeasured {
				threads = append(threads, Thread{Job: job, Rank: rank, State: Unmeasured})
			} else if !present[[2]int{job, int(rank)}] {
				threads = append(threads, Thread{Job: job, Rank: rank, State: Missing})
			}
		}
	}
	slices.SortStableFunc(threads, func(a, b Thread) int {
		return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Number, b.Number))
	})
	return r.Experiment, threads, nil
}

func (p *processEnd) appendThreads(threads []Thread, e *experiment.Experiment, now time.Time) []Thread {
	until := p.End
	for _, rank := range p.ranks {
		until = max(until, rank.latest)
	}
	if p.fate == experiment.Running {
		if at, ok := p.TimeOf(now); ok {
			until = max(until, at)
		}
	}
	for _, rank := range p.ranks {
		for _, end := range rank.threads {
			t := Thread{Job: p.Job, Rank: rank.number, Number: end.number, Process: p.Process, Fate: p.fate, Stack: end.stack}
			t.settle(e, end, until)
			if t.State == Polling || t.State == InCall && strings.HasPrefix(replay.Function(e, t.Stack), "MPI_Wait") {
				t.Open = rank.open
			}
			threads = append(threads, t)
		}
	}
	return threads
}

// settle decides the state from the end of the thread's events, and the last time that its process is known to have lived.
func (t *Thread) settle(e *experiment.Experiment, end *threadEnd, until time.Duration) {
	pauses := t.Process.Pauses
	switch call := end.unfinished; {
	case t.Fate == experiment.Finished:
		t.State = Finished
	case t.Fate == experiment.Stopped:
		t.State = Stopped
	case call != nil && slices.Contains(end.polled, call.Stack):
		t.State, t.Stack, t.Length = Polling, call.Stack, until-end.pollStart
	case call != nil:
		t.State, t.Stack, t.Call, t.Length = InCall, call.Stack, call, until-call.Start
		// Logs store a wildcard and an absent argument alike, so the function tells which it is.
		name := strings.ToLower(replay.Function(e, call.Stack))
		wildcards := call.Comm != 0 && (strings.Contains(name, "recv") || strings.Contains(name, "probe"))
		t.HasPeer = wildcards || call.Peer != experiment.NoRank
		t.HasTag = wildcards || t.HasPeer && call.Tag != experiment.AnyTag
	case len(pauses) > 0 && pauses[len(pauses)-1].End == 0:
		t.State = Paused
	case len(end.polled) > 0 && until-end.at < pollPatience:
		t.State, t.Length = Polling, end.at-end.pollStart
	default:
		t.State, t.Length = Outside, until-end.at
		if end.sampledAt > end.at && replay.Function(e, end.sampled) == "" {
			t.Sampled = end.sampled
		}
	}
}
