package otf2

import (
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/metrics"
)

// A location's events must nest and be in order of time, but a stack is known only during a call and at a sample.
// So a thread is a series of stretches, each with one stack. A call's is exact. A sample's is the time that it stands
// for, as far back as the stretch before. Between two stretches, only the callers that they share stay entered:
//
//	heard:    main>halo>MPI_Send from 1 to 2; a sample of main>solve at 5; main>halo>MPI_Recv from 6 to 7
//	written:  main from 1 to 7; halo>MPI_Send from 1 to 2; solve from 2 to 5; halo>MPI_Recv from 6 to 7
//
// Samples inside a call are heard after it, so the end of a stretch is written only when the next is heard.
type thread struct {
	*replay.Thread
	// location is nil unless it is selected.
	*location
	entered *path
	// now is the time up to which all is written or passed over, and until the end of the last stretch.
	now, until time.Duration
	// inCall is set while that is a call, whose last events are in ending, each after its length.
	inCall bool
	ending record
	// unfinished is the call in which its log ends, until that is entered.
	unfinished *experiment.Unfinished

	// heard is the number of its last call so far. Call paused receives something that was sent during a pause.
	heard, paused int64
}

const endless time.Duration = math.MaxInt64

// sampledMetrics overlap, as they do in reports.
var sampledMetrics = [...]metrics.Metric{metrics.TotalCPU, metrics.Sleep, metrics.WaitCPU, metrics.OMPWait}

type attributes struct{ context, polls, busy, unfinished ref }

func (w *writer) defineAttributes() {
	define := func(name string, kind byte, description string) ref {
		return w.define(defAttribute, record{}.refs(w.intern(name)).bytes(kind).refs(w.intern(description)))
	}
	w.attributes = attributes{
		define("context", typeContext, "The stack of a call or a sample, with its source lines"),
		define("polls", typeUint64, "The number of unsuccessful polls that this stands for"),
		define("busy_ns", typeUint64, "The time inside those polls"),
		define("unfinished", typeUint64, "1 for a call that never returned"),
	}
	for i := range w.amounts {
		w.amounts[i] = none
	}
}

// amount returns the class of a sampled metric. One that was not measured is never defined.
func (w *writer) amount(which int) ref {
	if w.amounts[which] == none {
		exponent := int64(-9)
		member := w.define(defMetricMember, record{}.refs(w.intern(sampledMetrics[which].String()), w.intern("The time that a clock sample stands for")).
			bytes(metricOther, metricSinceLast, typeUint64, baseDecimal).number(uint64(exponent)).refs(w.intern("s")))
		w.amounts[which] = w.define(defMetricClass, record{1}.refs(member).bytes(metricAsynchronous, recordedByThread))
	}
	return w.amounts[which]
}

func (r *runWriter) startThread(t *thread, l *location) {
	t.location, t.now, t.until = l, math.MinInt64, math.MinInt64
	if t.Calls != nil {
		t.unfinished = t.Calls.Unfinished
	}
}

func (r *runWriter) hear(e *replay.Event) {
	t := &r.threads[e.Thread]
	j := r.job(t.Rank.Process.Job)
	j.end, t.heard = max(j.end, e.End), max(t.heard, e.Number)
	switch {
	case t.location == nil:
	case e.Kind == experiment.Sample:
		r.writeSample(t, e)
	case e.Kept:
		r.writeCall(t, e)
	case e.Kind != experiment.Unrecorded:
		r.passOver(t, e.Start, e.End)
	}
	r.forgetRequests(t, e)
}

// emit writes an event no earlier than the one before, whatever a damaged log says.
func (r *runWriter) emit(t *thread, at time.Duration, attributes record, kind byte, fields record) {
	if r.event = r.event[:0]; attributes != nil {
		r.event = r.event.framed(markAttributes, attributes)
	}
	r.event, t.now = r.event.event(kind, fields), max(t.now, at, r.origin)
	t.add(t.now-r.origin, r.event)
}

// emitAtEnd adds an event to the end of the call that is being written.
func (t *thread) emitAtEnd(kind byte, fields record) {
	at := len(t.ending)
	t.ending = t.ending.bytes(0).event(kind, fields)
	t.ending[at] = byte(len(t.ending) - at - 1)
}

// endStretch ends the last stretch, as something else begins. A sample's is an estimate, and gives way.
func (r *runWriter) endStretch(t *thread, next time.Duration) {
	if !t.inCall || t.until == endless {
		t.until = min(t.until, next)
	}
	if t.now = max(t.now, t.until); !t.inCall {
		return
	}
	t.inCall = false
	for rest := t.ending; len(rest) > 0; rest = rest[1+rest[0]:] {
		t.add(t.now-r.origin, rest[1:1+rest[0]])
	}
	const mostKept = 256 // Thousands of threads must not each keep room for many.
	if t.ending = t.ending[:0]; cap(t.ending) > mostKept {
		t.ending = nil
	}
	r.leaveFor(t, t.entered.caller)
}

// leaveFor leaves, now, the regions that another path lacks.
func (r *runWriter) leaveFor(t *thread, next *path) {
	var room [16]byte
	for stays := shared(t.entered, next); t.entered != stays; t.entered = t.entered.caller {
		r.emit(t, t.now, nil, eventLeave, record(room[:0]).refs(t.entered.id))
	}
}

// enter goes on from the regions that are entered to a path that begins with them.
func (r *runWriter) enter(t *thread, at time.Duration, p *path, attributes record) {
	if p != t.entered {
		var room [16]byte
		r.enter(t, at, p.caller, nil)
		r.emit(t, at, attributes, eventEnter, record(room[:0]).refs(p.id))
		t.entered = p
	}
}

// passOver leaves a blank for what the user's filter drops.
func (r *runWriter) passOver(t *thread, start, end time.Duration) {
	r.endStretch(t, start)
	r.leaveFor(t, nil)
	t.now = max(t.now, end)
}

type attribute struct {
	id    ref
	value int64
}

// describe appends a list of attributes: a calling context, and some numbers.
func (w *writer) describe(to record, context ref, numbers ...attribute) record {
	to = to.refs(ref(1+len(numbers)), w.attributes.context).bytes(typeContext).refs(context)
	for _, number := range numbers {
		to = to.refs(number.id).bytes(typeUint64).number(uint64(number.value))
	}
	return to
}

func (r *runWriter) enterCall(t *thread, id experiment.StackID, start, end time.Duration, numbers ...attribute) {
	var room [64]byte
	s := r.stack(id)
	r.endStretch(t, start)
	r.leaveFor(t, s.caller)
	r.enter(t, start, s.path, r.describe(room[:0], s.context, numbers...))
	t.inCall, t.until = true, end
}

func (r *runWriter) writeCall(t *thread, call *replay.Event) {
	if call.Kind != experiment.Polls {
		r.enterCall(t, call.Stack, call.Start, call.End)
		r.writeOps(t, call)
		return
	}
	// Runs of polls overlap, and may have computing between the polls. Each gets its time inside MPI, if that is still free.
	r.enterCall(t, call.Stack, call.Start, call.End, attribute{r.attributes.polls, call.Count}, attribute{r.attributes.busy, int64(call.Busy)})
	t.until = min(t.now+call.Busy, call.End)
}

func (r *runWriter) writeSample(t *thread, e *replay.Event) {
	r.enterUnfinished(t, e.Start)
	sample, inCall := e.Sample(), t.inCall && e.Start <= t.until
	if !e.Kept {
		if !inCall {
			r.passOver(t, e.Start, e.Start)
		}
		return
	}
	s := r.stack(e.Stack)
	if !inCall {
		r.endStretch(t, e.Start)
		// Every call has a stretch of its own but for polls, and must not seem to have been made twice.
		if sample.End >= t.now && (!s.mpi || s.polls) {
			r.leaveFor(t, s.path)
			r.enter(t, min(sample.Start(), e.Start), s.path, nil)
			t.until = sample.End
		}
	}
	amounts := [len(sampledMetrics)]time.Duration{sample.CPU, sample.Sleep, sample.WaitCPU}
	if sample.Waits {
		amounts[3] = sample.Elapsed()
	}
	var room, listRoom [32]byte
	for which, amount := range amounts {
		if amount > 0 {
			r.emit(t, e.Start, r.describe(listRoom[:0], s.context), eventMetric, record(room[:0]).refs(r.amount(which)).bytes(1, typeUint64).number(uint64(amount)))
		}
	}
}

// enterUnfinished enters the call in which a thread's log ends, if that has begun by a time.
func (r *runWriter) enterUnfinished(t *thread, by time.Duration) {
	u := t.unfinished
	if u == nil || u.Start+t.Rank.Shift > by {
		return
	}
	t.unfinished = nil
	start, keep := u.Start+t.Rank.Shift, r.run.Filter().Keep
	if keep == nil || keep(t.Calls, &experiment.Event{Kind: experiment.Call, Stack: u.Stack, Start: start, End: start, Count: 1}) {
		r.enterCall(t, u.Stack, start, endless, attribute{r.attributes.unfinished, 1})
	}
}

// endThread leaves every region. A call that never returned lasts as long as its job.
func (r *runWriter) endThread(t *thread) {
	if r.enterUnfinished(t, endless); t.until == endless {
		t.until = r.job(t.Rank.Process.Job).end
	}
	r.passOver(t, endless, t.now)
}
