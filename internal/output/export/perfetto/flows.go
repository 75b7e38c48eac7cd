package perfetto

import (
	"iter"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// A flow starts in the packet that begins the sending call, and is drawn only if a selected call
// completes its receive. That is often unknown when the sender is heard, so the packet is held until
// the message has arrived or is lost. Later packets pass it, but for those of the same track and time,
// whose order is all that says how they nest.

// mostUndecided bounds the flows that are held. Any more are started at once: Perfetto draws nothing for one that never ends.
const mostUndecided = 1 << 16

type flowID uint64

// A moment is the events of one track and time, held while some of their flows are undecided.
type moment struct {
	at        time.Duration
	events    []message
	undecided int
}

type heldEvent struct {
	*moment
	index int
}

// flowOf hashes the name of a send, so that both ends know its flow without a table.
func (r *runWriter) flowOf(sent *replay.Ref, index int32) (id flowID) {
	for _, part := range [...]int64{int64(r.number)<<32 | int64(sent.Thread), sent.Number, int64(index)} {
		id = (id ^ flowID(part) + 1) * 0x9e3779b97f4a7c15
		id = (id ^ id>>32) * 0xbf58476d1ce4e5b9
		id ^= id >> 29
	}
	return id
}

// sends yields the sends of a call that will be told of as a message, or as loose.
func (r *runWriter) sends(call *replay.Event) iter.Seq2[flowID, *replay.Op] {
	return func(yield func(flowID, *replay.Op) bool) {
		for i := range call.Ops {
			if op := &call.Ops[i]; op.Sends() && op.InMessage() && !yield(r.flowOf(&call.Ref, int32(i)), op) {
				return
			}
		}
	}
}

// beginCall adds the flows of a call's sends to the event that begins it, and emits or holds that.
func (r *runWriter) beginCall(l *lane, call *replay.Event, event message) {
	for id, op := range r.sends(call) {
		drawn, known := r.early[id]
		switch {
		case known && !drawn, !op.Kept, !r.run.Selected.Has(op.Peer):
		case known || len(r.undecided) >= mostUndecided:
			event = event.fixed(eventFlows, uint64(id))
		default:
			if !l.holds(call.Start) {
				l.held = &moment{at: call.Start}
			}
			l.held.undecided++
			r.undecided[id] = heldEvent{l.held, len(l.held.events)}
		}
	}
	r.emitOn(l, call.Start, event)
}

func (l *lane) holds(at time.Duration) bool {
	return l.held != nil && l.held.at == at && l.held.undecided > 0
}

func (r *runWriter) emitOn(l *lane, at time.Duration, event message) {
	if l.holds(at) {
		r.event, l.held.events = event, append(l.held.events, slices.Clone(event))
	} else {
		r.emit(at, event)
	}
}

// decide says whether the flow of a send is drawn.
func (r *runWriter) decide(sent *replay.Ref, index int32, drawn bool) {
	id := r.flowOf(sent, index)
	if sent.Number > r.threads[sent.Thread].heard {
		r.early[id] = drawn
		return
	}
	held, found := r.undecided[id]
	if !found {
		return
	}
	if delete(r.undecided, id); drawn {
		held.events[held.index] = held.events[held.index].fixed(eventFlows, uint64(id))
	}
	if held.undecided--; held.undecided == 0 {
		for _, event := range held.events {
			r.emit(held.at, append(r.event[:0], event...))
		}
		held.events = nil
	}
}

func (r *runWriter) hearLoose(loose *replay.Loose) {
	if loose.Sends {
		r.decide(&loose.Call, loose.Index, false)
	}
}

func (r *runWriter) hearMessage(m *replay.Message) {
	from, to := &r.threads[m.Sent.Thread], &r.threads[m.Posted.Thread]
	drawn := m.SendKept && m.ReceiveKept && from.group != nil && to.group != nil
	if r.decide(&m.Sent, m.Index, drawn); !drawn {
		return
	}
	if to = &r.threads[m.Received.Thread]; m.Received.Number > to.heard {
		to.arrivals = append(to.arrivals, *m)
	} else { // By the clocks it was sent long after it arrived, and its call has been written.
		r.writeArrival(&to.lanes[0], m.Arrived, m)
	}
}

// writeArrival ends a message's flow at an instant that closes the receiving call. The call itself will
// not do: Perfetto drops or reverses a flow into a slice that began first, as one that waited did.
func (r *runWriter) writeArrival(l *lane, at time.Duration, m *replay.Message) {
	op := experiment.Op{Kind: experiment.OpReceive, Comm: m.Comm, Peer: r.run.Threads[m.Sent.Thread].Rank.Number, Tag: m.Tag, Bytes: m.Bytes}
	event, id := r.describe(r.named(typeInstant, l.track, "message"), eventAnnotations, &op), uint64(r.flowOf(&m.Sent, m.Index))
	if m.Sent.Start < m.Arrived {
		event = event.fixed(eventTerminatingFlows, id)
	} else { // Perfetto may meet this end first, and would ignore a terminating one.
		event = event.fixed(eventFlows, id)
	}
	r.emitOn(l, at, event)
}
