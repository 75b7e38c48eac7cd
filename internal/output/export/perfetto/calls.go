package perfetto

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
)

// lane is a track of calls, which is taken until the last of them ends.
type lane struct {
	track trackID
	until time.Duration
}

// title names a track of the thread. The first thread stands for its rank.
func (t *thread) title(what string) string {
	if t.number != 1 {
		what = fmt.Sprintf("thread %d %s", t.number, what)
	}
	return strings.TrimSpace(fmt.Sprintf("rank %d %s", t.rank.number, what))
}

// laneFor finds a track that is free for a call. Slices on one track must nest, and runs of polls do not.
func (r *runWriter) laneFor(t *thread, start, end time.Duration) trackID {
	for i := range t.lanes {
		if l := &t.lanes[i]; l.until <= start {
			l.until = end
			return l.track
		}
	}
	// The first thread's calls are on the rank's own track, where they show while it is folded.
	track := t.rank.track
	if len(t.lanes) > 0 {
		track = r.track(track, t.title(fmt.Sprintf("overlap %d", len(t.lanes))))
	} else if t.number != 1 {
		track = r.track(track, t.title(""))
	}
	t.lanes = append(t.lanes, lane{track, end})
	return track
}

func (r *runWriter) writeCall(t *thread, index int32, call *experiment.Event) {
	start, end := t.time(call.Start), t.time(max(call.Start, call.End))
	track := r.laneFor(t, start, end)
	event := r.withStack(typeSliceBegin, track, call.Stack)
	if call.Kind == experiment.Polls {
		event = r.argument(r.argument(event, eventAnnotations, "polls", call.Count), eventAnnotations, "busy_ns", int64(call.Busy))
	}
	event = r.describeOps(event, t, call)
	ends := take(&t.ends, index, messageEnd.callIndex)
	for _, sent := range ends {
		if !sent.received && r.keptEnds[sent.message] == 2 {
			event = event.fixed(eventFlows, r.firstFlow+uint64(sent.message))
		}
	}
	r.emit(start, event)
	for _, wait := range take(&t.waits, index, func(w waiting.Wait) int32 { return w.Call.Call }) {
		r.writeWait(track, start, min(start+wait.Until-r.trace.Call(wait.Call).Start, end), &wait)
	}
	for _, received := range ends {
		if received.received && r.keptEnds[received.message] == 2 {
			r.writeArrival(track, end, received)
		}
	}
	r.emit(end, r.begin(typeSliceEnd, track))
}

// writeWait nests the waiting in its call, named for the kind that it is mostly.
func (r *runWriter) writeWait(track trackID, start, end time.Duration, wait *waiting.Wait) {
	name := "waiting in collective"
	switch max(wait.LateSender, wait.LateReceiver, wait.Collective) {
	case wait.LateSender:
		name = "waiting for sender"
	case wait.LateReceiver:
		name = "waiting for receiver"
	}
	event := r.argument(r.named(typeSliceBegin, track, name), eventAnnotations, "wait_ns", int64(wait.Length()))
	if wait.Cause != trace.None {
		event = r.argument(event, eventAnnotations, "late_rank", int64(r.trace.Threads[wait.Cause.Thread].Rank))
	}
	r.emit(start, event)
	r.emit(max(start, end), r.begin(typeSliceEnd, track))
}

// writeArrival ends a message's flow at an instant that closes the receiving call. The call itself will
// not do: Perfetto drops or reverses a flow into a slice that began first, as one that waited did.
func (r *runWriter) writeArrival(track trackID, at time.Duration, end messageEnd) {
	op, m := r.operation(end), &r.trace.Messages[end.message]
	event, id := r.describe(r.named(typeInstant, track, "message"), eventAnnotations, &op), r.firstFlow+uint64(end.message)
	if r.trace.Call(m.Sent).Start < r.trace.Call(m.Received).End {
		event = event.fixed(eventTerminatingFlows, id)
	} else { // Perfetto may meet this end first, and would ignore a terminating one.
		event = event.fixed(eventFlows, id)
	}
	r.emit(at, event)
}

// writeUnfinished begins the call in which a thread's log ends. Perfetto shows that it did not end.
func (r *runWriter) writeUnfinished(t *thread) {
	u := t.calls.Unfinished
	if u == nil || !r.keeps(t.calls, &experiment.Event{Kind: experiment.Call, Stack: u.Stack, Start: u.Start, End: u.Start, Count: 1}) {
		return
	}
	track := r.laneFor(t, t.time(u.Start), math.MaxInt64)
	event := r.withStack(typeSliceBegin, track, u.Stack)
	if u.Peer != experiment.NoRank {
		event = r.argument(event, eventAnnotations, "peer", int64(u.Peer))
	}
	r.emit(t.time(u.Start), event)
}
