// Package whatif predicts a run under changes to its network and its code.
//
// A sweep plays the recorded calls again. Between two calls a thread computes for as long as the changes leave it.
// A call ends when what it needs has come, by a model of the network, and then takes whatever time it took beyond
// the model in the recording. So with no change the recorded run comes back exactly, and the model's errors touch
// only what was changed. For example, with a latency of 1, predicted for 10:
//
//	recorded:   Send at 4;  Recv from 0 to 7;  the model says 5, so 2 is the call's own
//	predicted:  Send at 4;  the model says 14, so Recv ends at 16
//
// Every time is a vector: the recorded one, and one for each scenario. Threads take turns in the order of the first
// scenario, whose messages therefore queue on the links exactly. The others' take the first room that fits.
package whatif

import (
	"context"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/base/queue"
	"github.com/waitall/waitall/internal/base/spill"
)

// times has the recorded time at 0, and then one for each scenario.
type times []time.Duration

const leading = 1

// reach moves each time on to the other's, if that is later.
func (t times) reach(other times) {
	for k, at := range other[:len(t)] {
		t[k] = max(t[k], at)
	}
}

func (t times) fill(at time.Duration) {
	for k := range t {
		t[k] = at
	}
}

// An actor is a thread, or a rank's part in a collective.
type actor struct {
	clock times
	// resume runs it until it must wait, or let an earlier one go first.
	resume func()
	asleep bool
	// forced has it give up the wait that it is in.
	forced bool
}

type sweep struct {
	*Script
	wires     []wire // like times
	computing *computing
	// visit, if set, is told of each call as it ends.
	visit   func(*thread)
	actors  []thread
	ready   queue.Queue[time.Duration, *actor]
	turns   time.Duration
	scratch times
	err     error
	// forced counts the waits for what never came.
	forced int64
	transport
}

type phase uint8

const (
	reading phase = iota
	crossing
	entering
	waiting
	finished
)

type thread struct {
	actor
	cursor
	*replay.Thread
	phase phase
	// began is when its call did, and flown when its one-sided transfers arrive.
	began, flown times
	// pending has the operations that the call has yet to wait for, and communicates is set if it has any.
	pending      spill.Varints
	communicates bool
	// lateness is how much later than recorded its work ends.
	lateness times
	// kept is the share of the balanced functions' time that its latest gap keeps.
	kept float64
	// sleepers are the threads that wait for this one to get on.
	sleepers []*actor
}

func (s *Script) newSweep(scenarios []Scenario, c *computing) *sweep {
	w := &sweep{Script: s, computing: c, actors: make([]thread, len(s.Threads)), wires: []wire{s.wire(Scenario{})}}
	for _, scenario := range scenarios {
		w.wires = append(w.wires, s.wire(scenario))
	}
	w.scratch, w.transport = w.newTimes(), newTransport(len(s.Ranks))
	for i, recorded := range s.Threads {
		if t := &w.actors[i]; len(s.threads[i].written) > 0 {
			*t = thread{cursor: s.newCursor(i), Thread: recorded, began: w.newTimes()}
			t.actor = actor{clock: w.newTimes(), resume: func() { w.advance(t) }, asleep: true}
			w.wake(&t.actor)
		}
	}
	return w
}

func (s *sweep) newTimes() times { return make(times, len(s.wires)) }

// run returns, for each scenario, how much longer the run is than recorded.
func (s *sweep) run(ctx context.Context) (times, error) {
	for n := 0; s.err == nil && (len(s.ready) > 0 || s.force()); n++ {
		if s.ready.Pop().resume(); n%4096 == 0 && s.err == nil {
			s.err = ctx.Err()
		}
	}
	ends, longer := map[int]times{}, s.newTimes()
	for _, rank := range s.Ranks {
		if main := rank.Main(); main != nil && s.err == nil && s.actors[main.Index].lateness != nil {
			end := s.actors[main.Index].lateness
			for k := range end {
				end[k] += main.Life.Working().End
			}
			if ends[rank.Process.Job] == nil {
				ends[rank.Process.Job] = end
			}
			ends[rank.Process.Job].reach(end)
		}
	}
	for _, end := range ends {
		for k := range end {
			longer[k] += end[k] - end[0]
		}
	}
	return longer[leading:], s.err
}

// force ends a standstill, which a log that lacks something can cause. The call that ended first goes on.
func (s *sweep) force() bool {
	var first *thread
	for i := range s.actors {
		if t := &s.actors[i]; t.asleep && (first == nil || t.end < first.end) {
			first = t
		}
	}
	if first != nil {
		first.forced = true
		s.forced++
		s.wake(&first.actor)
	}
	return first != nil
}

func (s *sweep) wake(a *actor) {
	if a != nil && a.asleep {
		a.asleep = false
		s.enqueue(a)
	}
}

func (s *sweep) enqueue(a *actor) {
	s.turns++
	s.ready.Push(a.clock[leading], s.turns, a)
}

// yields reports whether another actor is earlier. This one then waits its turn.
func (s *sweep) yields(a *actor) bool {
	if len(s.ready) == 0 || s.ready[0].Key >= a.clock[leading] {
		return false
	}
	s.enqueue(a)
	return true
}

// gives reports whether an actor that lacks something goes on without it. If not, it sleeps.
func (a *actor) gives() bool {
	a.asleep, a.forced = !a.forced, false
	return !a.asleep
}

func (s *sweep) advance(t *thread) {
	for {
		switch t.phase {
		case reading:
			if !s.read(t) {
				return
			}
		case crossing:
			if !s.cross(t) {
				return
			}
			if t.phase = entering; s.yields(&t.actor) {
				return
			}
		case entering:
			s.enter(t)
		case waiting:
			if !s.await(t) {
				return
			}
			s.leave(t)
		case finished:
			return
		}
	}
}

func (s *sweep) read(t *thread) (more bool) {
	if more, s.err = t.next(&s.store); more {
		t.phase = crossing
		return true
	}
	if t.phase = finished; t.lateness == nil {
		t.noteLateness()
	}
	s.tellWoken(t)
	return false
}

func (t *thread) noteLateness() {
	t.lateness = slices.Clone(t.clock)
	for k := range t.lateness {
		t.lateness[k] -= t.clock[0]
	}
}

func (s *sweep) tellWoken(t *thread) {
	for _, a := range t.sleepers {
		s.wake(a)
	}
	t.sleepers = t.sleepers[:0]
}

// cross takes a thread over the gap before its call, and reports whether it could.
func (s *sweep) cross(t *thread) bool {
	var waker *thread
	if t.waker != 0 {
		waker = &s.actors[t.waker-1]
		if waker.phase != finished && (waker.number == 0 || waker.reached() < t.woken) && !t.gives() {
			waker.sleepers = append(waker.sleepers, &t.actor)
			return false
		}
	}
	gap, lengths := t.start-t.previousEnd, s.scratch
	switch lengths.fill(gap); {
	case t.number == 1:
		t.clock.fill(t.start)
		lengths.fill(0)
		gap = 0
	case s.computing != nil:
		s.err = s.computing.change(t, lengths)
	}
	for k := range t.clock {
		switch {
		case waker == nil:
			t.clock[k] += lengths[k]
		case gap == 0:
			t.clock[k] = max(t.start+waker.shift(k), min(t.clock[k], t.previousEnd))
		default:
			t.clock[k] = max(t.clock[k]+replay.Prorate(lengths[k], gap-t.idle, gap), t.woken+waker.shift(k)+replay.Prorate(lengths[k], t.start-t.woken, gap))
		}
	}
	return true
}

// reached returns the recorded time up to which a thread has been swept.
func (t *thread) reached() time.Duration {
	if t.phase == waiting {
		return t.start
	}
	return t.clock[0]
}

// shift returns how much later than recorded a thread now is.
func (t *thread) shift(k int) time.Duration {
	if t.phase == waiting {
		return t.began[k] - t.began[0]
	}
	return t.clock[k] - t.clock[0]
}

// enter starts what a call starts.
func (s *sweep) enter(t *thread) {
	if t.lateness == nil && t.Life.Finalised && t.start >= t.Life.Finalize.Start {
		t.noteLateness()
	}
	copy(t.began, t.clock)
	t.phase, t.pending, t.communicates = waiting, t.ops, len(t.ops) > 0
	var op scriptOp
	for ops := t.ops; len(ops) > 0; {
		switch op.takeFrom(&ops); op.kind {
		case sends, receives:
			s.startHalf(t.clock, t.Rank.Index, &op)
		case puts:
			s.put(t, op.bytes)
		case joins:
			s.join(t, &op)
		case leaves:
			s.beginLeaving(t, &op)
		case sendsInside, receivesInside:
			s.addInside(t, &op)
		default:
		}
	}
	s.tellWoken(t)
}

// await moves a thread's clock to when all that its call needs has come, and reports whether it has.
func (s *sweep) await(t *thread) bool {
	var op scriptOp
	for len(t.pending) > 0 {
		rest := t.pending
		switch op.takeFrom(&rest); {
		case op.kind <= probes && !s.awaitHalf(&t.actor, &op), op.kind == leaves && !s.awaitCollective(t, &op):
			return false
		}
		t.pending = rest
	}
	if t.flown != nil && s.kinds[t.stack]&flushing != 0 {
		t.clock.reach(t.flown)
	}
	return true
}

// leave adds the call's own time.
func (s *sweep) leave(t *thread) {
	own, free := t.end-t.clock[0], t.communicates && s.kinds[t.stack]&filing == 0
	for k := range t.clock {
		if !free || !s.wires[k].ideal {
			t.clock[k] = max(t.clock[k]+own, t.began[k])
		}
	}
	if t.phase = reading; s.StartsMPI(t.stack) && t.end <= t.Life.Init.End {
		t.clock.fill(t.end) // The run's length counts from here.
	}
	if s.visit != nil {
		s.visit(t)
	}
	s.tellWoken(t)
}
