package perfetto

import (
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// stateForms names the track and the argument of each way not to compute. They overlap, as their metrics do.
var stateForms = [...]struct{ title, argument string }{
	{"blocked", "sleep_ns"}, {"waiting for a core", "waitcpu_ns"}, {"OpenMP wait", "ompwait_ns"},
}

// state is one such track, and its last slice, which is held while the next sample may go on with it.
type state struct {
	track              trackID
	stack              experiment.StackID
	start, end, amount time.Duration
}

// writeSample gives an instant only to time on a core, since Perfetto counts instants in its flame graphs.
func (r *runWriter) writeSample(t *thread, e *replay.Event) {
	s := e.Sample()
	amounts := [len(stateForms)]time.Duration{s.Sleep, s.WaitCPU}
	if s.Waits {
		amounts[2] = s.Elapsed()
	}
	ends := [len(stateForms)]time.Duration{s.End, s.End - s.Sleep, s.End}
	for which, amount := range amounts {
		if amount > 0 {
			r.extendState(t, which, state{stack: e.Stack, start: max(ends[which]-amount, r.origin), end: max(ends[which], r.origin), amount: amount})
		}
	}
	if s.CPU == 0 && s.Elapsed() > 0 {
		return
	}
	if t.samples == 0 {
		t.samples = r.track(t.group.track, t.order(samplesPlace), t.title("samples"))
	}
	event := r.argument(r.withStack(typeInstant, t.samples, e.Stack), eventAnnotations, "cpu_ns", int64(s.CPU))
	if s.Leader != 0 && !s.Waits {
		event = r.argument(event, eventAnnotations, "ompwork_ns", int64(s.Elapsed()))
	}
	r.emit(e.Start, event)
}

// extendState joins slices of one stack that all but touch. Slices on a track must not overlap.
func (r *runWriter) extendState(t *thread, which int, next state) {
	if t.states == nil {
		t.states = new([len(stateForms)]state)
	}
	last := &t.states[which]
	switch {
	case last.track == 0:
		next.track = r.track(t.group.track, t.order(samplesPlace+1+uint16(which)), t.title(stateForms[which].title))
	case last.stack == next.stack && next.start-last.end <= next.amount/20:
		last.end, last.amount = max(last.end, next.end), last.amount+next.amount
		return
	default:
		r.writeState(which, last)
		next.track, next.start, next.end = last.track, max(next.start, last.end), max(next.end, last.end)
	}
	*last = next
}

func (r *runWriter) writeState(which int, s *state) {
	r.emit(s.start, r.argument(r.withStack(typeSliceBegin, s.track, s.stack), eventAnnotations, stateForms[which].argument, int64(s.amount)))
	r.emit(s.end, r.begin(typeSliceEnd, s.track))
}

func (r *runWriter) endStates(t *thread) {
	for which := range stateForms {
		if t.states != nil && t.states[which].track != 0 {
			r.writeState(which, &t.states[which])
		}
	}
}
