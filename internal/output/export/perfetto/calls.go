package perfetto

import (
	"fmt"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// lane is a track of calls, which is taken until the last of them ends.
type lane struct {
	track trackID
	until time.Duration
	// held is the last moment of the track that was held back, or nil.
	held *moment
}

// laneFor finds a track that is free for a call. Slices on one track must nest, and runs of polls do not.
func (r *runWriter) laneFor(t *thread, start, end time.Duration) *lane {
	for i := range t.lanes {
		if l := &t.lanes[i]; l.until <= start {
			l.until = end
			return l
		}
	}
	// The first thread's calls are on the rank's own track, where they show while it is folded.
	track := t.group.track
	if len(t.lanes) > 0 {
		track = r.track(track, t.nextOrder(), t.title(fmt.Sprintf("overlap %d", len(t.lanes))))
	} else if t.Number != 1 {
		track = r.track(track, t.nextOrder(), t.title(""))
	}
	t.lanes = append(t.lanes, lane{track: track, until: end})
	return &t.lanes[len(t.lanes)-1]
}

func (r *runWriter) writeCall(t *thread, call *replay.Event) {
	end := max(call.Start, call.End)
	l := r.laneFor(t, call.Start, end)
	event := r.withStack(typeSliceBegin, l.track, call.Stack)
	if call.Kind == experiment.Polls {
		event = r.argument(r.argument(event, eventAnnotations, "polls", call.Count), eventAnnotations, "busy_ns", int64(call.Busy))
	}
	r.beginCall(l, call, r.describeOps(event, call))
	if call.Wait != nil {
		r.writeWait(l, call.Start, call.Wait)
	}
	if len(t.arrivals) > 0 && t.arrivals[0].Received.Number == call.Number {
		for i := range t.arrivals {
			r.writeArrival(l, end, &t.arrivals[i])
		}
		t.arrivals = t.arrivals[:0]
		if cap(t.arrivals) > 4 { // Thousands of threads must not each keep room for many.
			t.arrivals = nil
		}
	}
	r.emitOn(l, end, r.begin(typeSliceEnd, l.track))
}

// writeWait nests the waiting in its call, named for the kind that it is mostly.
func (r *runWriter) writeWait(l *lane, start time.Duration, wait *replay.Wait) {
	name := "waiting in collective"
	switch max(wait.LateSender, wait.LateReceiver, wait.Collective) {
	case wait.LateSender:
		name = "waiting for sender"
	case wait.LateReceiver:
		name = "waiting for receiver"
	}
	event := r.argument(r.named(typeSliceBegin, l.track, name), eventAnnotations, "wait_ns", int64(wait.Length()))
	r.emitOn(l, start, r.argument(event, eventAnnotations, "late_rank", int64(r.run.Threads[wait.Cause.Thread].Rank.Number)))
	r.emitOn(l, max(start, wait.Until), r.begin(typeSliceEnd, l.track))
}

// writeUnfinished begins the call in which a thread's log ends. Perfetto shows that it did not end.
func (r *runWriter) writeUnfinished(t *thread) {
	u := t.Calls.Unfinished
	start := u.Start + t.Rank.Shift
	if !r.keeps(t, &experiment.Event{Kind: experiment.Call, Stack: u.Stack, Start: start, End: start, Count: 1}) {
		return
	}
	event := r.withStack(typeSliceBegin, r.laneFor(t, start, math.MaxInt64).track, u.Stack)
	if u.Peer != experiment.NoRank {
		event = r.argument(event, eventAnnotations, "peer", int64(u.Peer))
	}
	r.emit(start, event)
}
