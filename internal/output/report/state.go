package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
)

// The states of a thread.
const (
	stateFinished   = "finished"
	stateInCall     = "in a call"
	statePolling    = "polling"
	stateOutside    = "outside MPI"
	statePaused     = "recording paused"
	stateStopped    = "recording stopped"
	stateMissing    = "missing"
	stateUnmeasured = "not measured"
)

// pollPatience is how long after its last poll a thread still counts as polling.
const pollPatience = time.Second

// threadState is where one thread of one rank is, or was when its log ended.
type threadState struct {
	job, thread int
	rank        experiment.Rank
	// process is nil for a missing rank.
	process *experiment.Process
	fate    experiment.Fate
	state   string
	// stack is that of the current call, or else of the last; sampled is where the thread computed since.
	stack, sampled experiment.StackID
	// call has the arguments of the current call.
	call   *experiment.Unfinished
	length time.Duration
	open   []experiment.Op
}

// trail is the end of one thread's events.
type trail struct {
	unfinished     *experiment.Unfinished
	stack, sampled experiment.StackID
	end, sampledAt time.Duration
	// polled holds the stacks of the polls since the last other call, which began at pollStart.
	polled    map[experiment.StackID]bool
	pollStart time.Duration
}

// rankTrails is what one reading of a rank's streams leaves.
type rankTrails struct {
	threads map[int]*trail
	started map[experiment.RequestID]experiment.Op
	// ended holds requests whose start is in a stream not yet read.
	ended  map[experiment.RequestID]bool
	latest time.Duration
}

func newRankTrails() *rankTrails {
	return &rankTrails{
		threads: map[int]*trail{}, started: map[experiment.RequestID]experiment.Op{}, ended: map[experiment.RequestID]bool{},
	}
}

func (r *rankTrails) read(stream *experiment.Stream) {
	t := r.threads[stream.Thread]
	if t == nil && !stream.Samples {
		t = &trail{unfinished: stream.Unfinished, polled: map[experiment.StackID]bool{}, end: stream.Process.Start}
		r.threads[stream.Thread] = t
	}
	if stream.Unfinished != nil {
		r.latest = max(r.latest, stream.Unfinished.Start)
	}
	for cursor := stream.Events(); cursor.Next(); {
		event := cursor.Event()
		r.latest = max(r.latest, event.End)
		for _, op := range event.Ops {
			r.follow(op)
		}
		if t != nil { // Threads that never called MPI are left out.
			t.add(event)
		}
	}
}

func (t *trail) add(event *experiment.Event) {
	switch event.Kind {
	case experiment.Sample:
		t.sampled, t.sampledAt = event.Stack, event.Start
		return
	case experiment.Unrecorded:
		return
	case experiment.Call:
		clear(t.polled)
	case experiment.Polls:
		if len(t.polled) == 0 || event.Start < t.pollStart {
			t.pollStart = event.Start
		}
		t.polled[event.Stack] = true
	}
	if event.End >= t.end {
		t.stack, t.end = event.Stack, event.End
	}
}

func (r *rankTrails) follow(op experiment.Op) {
	if op.Request == 0 {
		return
	}
	switch op.Kind {
	case experiment.OpSend, experiment.OpPost, experiment.OpMatch, experiment.OpCollective:
		if !r.ended[op.Request] {
			r.started[op.Request] = op
		}
	case experiment.OpReceive, experiment.OpDone, experiment.OpCancelled, experiment.OpFreed, experiment.OpFailed:
		if _, ok := r.started[op.Request]; !ok {
			r.ended[op.Request] = true
		}
		delete(r.started, op.Request)
	default:
	}
}

// threadStates returns the state of every rank's threads at a moment just before e was opened.
func threadStates(e *experiment.Experiment, now time.Time) []threadState {
	var states []threadState
	present := map[[2]int]bool{}
	for _, p := range e.Processes {
		for _, s := range processStates(e, p, now) {
			states, present[[2]int{s.job, int(s.rank)}] = append(states, s), true
		}
	}
	for job := range e.Jobs {
		for rank := range e.Jobs[job].Size {
			if _, unmeasured := slices.BinarySearch(e.Jobs[job].Unmeasured, experiment.Rank(rank)); unmeasured {
				states = append(states, threadState{job: job, rank: experiment.Rank(rank), state: stateUnmeasured})
			} else if !present[[2]int{job, rank}] {
				states = append(states, threadState{job: job, rank: experiment.Rank(rank), state: stateMissing})
			}
		}
	}
	slices.SortStableFunc(states, func(a, b threadState) int {
		return cmp.Or(cmp.Compare(a.job, b.job), cmp.Compare(a.rank, b.rank), cmp.Compare(a.thread, b.thread))
	})
	return states
}

func processStates(e *experiment.Experiment, p *experiment.Process, now time.Time) []threadState {
	fate := e.Fate(p)
	ranks := map[experiment.Rank]*rankTrails{p.Rank: newRankTrails()}
	until := p.End
	for _, stream := range p.Streams {
		if ranks[stream.Rank] == nil {
			ranks[stream.Rank] = newRankTrails()
		}
		if fate != experiment.Finished {
			ranks[stream.Rank].read(stream)
			until = max(until, ranks[stream.Rank].latest)
		}
	}
	if fate == experiment.Running {
		if at, ok := p.TimeOf(now); ok {
			until = max(until, at)
		}
	}
	var states []threadState
	for rank, trails := range ranks {
		if len(trails.threads) == 0 {
			trails.threads[1] = &trail{end: p.Start}
		}
		for thread, t := range trails.threads {
			s := threadState{job: p.Job, rank: rank, thread: thread, process: p, fate: fate, stack: t.stack}
			s.settle(e, t, until)
			if s.state == statePolling || s.state == stateInCall && strings.HasPrefix(callName(e, s.stack), "MPI_Wait") {
				for _, id := range slices.Sorted(maps.Keys(trails.started)) {
					s.open = append(s.open, trails.started[id])
				}
			}
			states = append(states, s)
		}
	}
	return states
}

// settle decides the state from the thread's trail, and the last time that its process is known to have lived.
func (s *threadState) settle(e *experiment.Experiment, t *trail, until time.Duration) {
	pauses := s.process.Pauses
	switch call := t.unfinished; {
	case s.fate == experiment.Finished:
		s.state = stateFinished
	case s.fate == experiment.Stopped:
		s.state = stateStopped
	case call != nil && t.polled[call.Stack]:
		s.state, s.stack, s.length = statePolling, call.Stack, until-t.pollStart
	case call != nil:
		s.state, s.stack, s.call, s.length = stateInCall, call.Stack, call, until-call.Start
	case len(pauses) > 0 && pauses[len(pauses)-1].End == 0:
		s.state = statePaused
	case len(t.polled) > 0 && until-t.end < pollPatience:
		s.state, s.length = statePolling, t.end-t.pollStart
	default:
		s.state, s.length = stateOutside, until-t.end
		if t.sampledAt > t.end && callName(e, t.sampled) == "" {
			s.sampled = t.sampled
		}
	}
}

// callName returns the MPI function that a stack ends in, if any.
func callName(e *experiment.Experiment, stack experiment.StackID) string {
	if leaf := e.Leaf(stack); len(leaf) > 0 && leaf[0].MPI {
		return leaf[0].Function
	}
	return ""
}
