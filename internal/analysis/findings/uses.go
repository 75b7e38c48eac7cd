package findings

import (
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/waits"
)

// uses is what happened at each place, between start-up and the end of MPI.
type uses struct {
	calls   map[waits.Place]*calls
	samples map[waits.Place]*samples
	threads []threadUse
	// early is the main threads' time before they start MPI.
	early byStack
}

// A purpose is what a call spends its time on, besides waiting.
type purpose uint8

const (
	otherCalls purpose = iota
	smallMessages
	smallCollectives
	largeTransfers
	emptyPolls
	purposes
)

// smallBytes is about where a message's bytes begin to cost more than its latency.
const smallBytes = 8 << 10

type calls struct {
	busy, waited, lateReceiver time.Duration
	work                       [purposes]time.Duration
	// count is of calls. started counts the messages and collectives that they start, which have so many bytes.
	count, started, bytes int64
	// polled is the time of polls that find nothing, and spun its part in loops that do nothing else.
	polled, spun time.Duration
	typical
}

// samples are those outside MPI. Their time leaves out waiting in the OpenMP runtime, of which locked is for a lock.
type samples struct {
	count                       int64
	cpu, sleep, waitCPU, locked time.Duration
	typical
}

type threadUse struct {
	// ready is the time on a core or waiting for one, wherever it was spent.
	ready, waitCPU, useful time.Duration
	inTeam                 bool
}

// typical keeps the event at which a sum last doubled. That is one from well into the run, and more likely a long one.
type typical struct {
	mark     time.Duration
	instance experiment.Span
}

func (t *typical) hear(sum, start, end time.Duration) {
	if sum > 2*t.mark {
		t.mark, t.instance = sum, experiment.Span{Start: start, End: end}
	}
}

var used = &run.Analysis[*uses]{Scoped: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[*uses]) {
	u, span := &uses{map[waits.Place]*calls{}, map[waits.Place]*samples{}, make([]threadUse, len(r.Threads)), byStack{}}, r.Scope().Span()
	// working is, by rank, the wanted time since its first call and before its last. Its children have none.
	working := make([]*experiment.Span, len(r.Ranks))
	tails := newTails(r)
	return replay.Listener{Samples: true, Paired: func(e *replay.Event) {
		rank := r.Threads[e.Thread].Rank.Index
		own, tail := &working[rank], tails[rank]
		switch {
		case e.Kind == experiment.Unrecorded:
		case e.Kind == experiment.Sample:
			switch thread := r.Threads[e.Thread]; {
			case r.StartsMPI(e.Stack) || r.EndsMPI(e.Stack):
			case *own != nil:
				s := heardSample{e.Sample(), placeOfEvent(e), **own, replay.Function(r.Experiment, e.Stack) != ""}
				if tail != nil && s.End > tail.start {
					tail.samples = append(tail.samples, s)
				} else {
					u.hearSample(&s)
				}
			case thread == thread.Rank.Main() && !thread.Rank.Beside:
				u.early[e.Stack] += e.Sample().Elapsed()
			}
		case e.Outside && r.StartsMPI(e.Stack):
			// Declared computing is sampled in its middle, so a simulated rank's first sample seems to reach back into start-up.
			if *own = &span; r.Manifest.Settings.Simulated == nil {
				*own = &experiment.Span{Start: max(span.Start, e.End), End: span.End}
			}
		case e.Outside:
			*own = &experiment.Span{Start: math.MaxInt64, End: math.MaxInt64}
		default:
			if u.hearCall(e, span); *own == nil {
				*own = &span
			}
		}
		if tail != nil && e.Kind != experiment.Sample && e.Kind != experiment.Unrecorded {
			tail.advance(e.End, u.hearSample)
		}
	}}, run.Result(u)
}}

type heardSample struct {
	replay.Sample
	place  waits.Place
	wanted experiment.Span
	inMPI  bool
}

// A tail is a rank's samples since its latest call. The run length ends with the last, however long the job then hung.
type tail struct {
	start   time.Duration
	samples []heardSample
}

// newTails returns one for each rank that did not finish.
func newTails(r *run.Run) []*tail {
	tails := make([]*tail, len(r.Ranks))
	for _, rank := range r.Ranks {
		if r.Fate(rank.Process) != experiment.Finished {
			tails[rank.Index] = &tail{}
		}
	}
	return tails
}

func (t *tail) advance(to time.Duration, hear func(*heardSample)) {
	for i := range t.samples {
		hear(&t.samples[i])
	}
	t.start, t.samples = max(t.start, to), t.samples[:0]
}

func placeOfEvent(e *replay.Event) waits.Place { return waits.Place{Thread: e.Thread, Stack: e.Stack} }

func at[T any](places map[waits.Place]*T, place waits.Place) *T {
	own := places[place]
	if own == nil {
		own = new(T)
		places[place] = own
	}
	return own
}

func (u *uses) hearSample(s *heardSample) {
	thread := &u.threads[s.place.Thread]
	wanted := func(d time.Duration) time.Duration { return run.Within(s.wanted, s.Start(), s.End, d) }
	thread.ready, thread.waitCPU = thread.ready+wanted(s.CPU+s.WaitCPU), thread.waitCPU+wanted(s.WaitCPU)
	if thread.inTeam = thread.inTeam || s.Leader != 0; s.inMPI || wanted(s.Elapsed()) == 0 {
		return
	}
	own := at(u.samples, s.place)
	switch own.count++; {
	case s.Locked:
		own.locked += wanted(s.Elapsed())
	case !s.Waits:
		own.cpu, own.waitCPU, thread.useful = own.cpu+wanted(s.CPU), own.waitCPU+wanted(s.WaitCPU), thread.useful+wanted(s.CPU)
		if s.Awaited == 0 {
			own.sleep += wanted(s.Sleep)
		}
	}
	own.hear(own.cpu+own.waitCPU+own.sleep+own.locked, s.Start(), s.End)
}

func (u *uses) hearCall(e *replay.Event, span experiment.Span) {
	if e.End < span.Start || e.Start >= span.End {
		return
	}
	own, busy, waited := at(u.calls, placeOfEvent(e)), run.Within(span, e.Start, e.End, e.Busy), time.Duration(0)
	if e.Wait != nil {
		waited = min(run.Within(span, e.Start, e.Wait.Until, e.Wait.Length()), busy)
		own.lateReceiver += replay.Prorate(e.Wait.LateReceiver, waited, e.Wait.Length())
	}
	own.count, own.busy, own.waited = own.count+e.Count, own.busy+busy, own.waited+waited
	own.work[own.addOps(e)] += busy - waited
	if e.Kind == experiment.Polls {
		if own.polled += busy; replay.Spins(e.Busy, e.End-e.Start) {
			own.spun += busy
		}
	}
	own.hear(own.busy, e.Start, e.End)
}

// addOps counts what a call starts, and returns its purpose.
func (c *calls) addOps(e *replay.Event) (p purpose) {
	if e.Kind == experiment.Polls {
		return emptyPolls
	}
	for i := range e.Ops {
		op := &e.Ops[i]
		bytes, own := op.Bytes, smallMessages
		switch {
		case op.InMessage():
			if send, size := op.Send(); send.Sent.Exists() {
				bytes = size
			}
		case op.CollectiveID() != 0:
			own = smallCollectives
		case op.Kind != experiment.OpPut && op.Kind != experiment.OpGet:
			continue
		}
		if op.Sends() || op.Kind == experiment.OpCollective || op.Kind == experiment.OpPut || op.Kind == experiment.OpGet {
			c.started, c.bytes = c.started+1, c.bytes+bytes
		}
		if bytes > smallBytes {
			own = largeTransfers
		}
		p = max(p, own)
	}
	return p
}
