package trace

import (
	"context"

	"github.com/waitall/waitall/experiment"
)

// pairMessages hands every send to its destination, and lets each rank pair its own receives.
func (t *Trace) pairMessages(ctx context.Context, jobs jobRanks) error {
	for _, r := range jobs.all() {
		for i := range r.sends {
			if send := &r.sends[i]; send.state != void && send.peer != experiment.NoRank {
				to := jobs.at(r.job, send.peer)
				to.inbox = append(to.inbox, send)
			}
		}
		r.sends = nil
	}
	ranks, room := jobs.all(), 0
	for _, r := range ranks {
		room += r.mostMessages()
	}
	// Ranks fill their own stretches of one slice, which is then closed up in place.
	all := make([]Message, room)
	t.Messages = all[:0]
	for _, r := range ranks {
		most := r.mostMessages()
		r.messages, all = all[:0:most], all[most:]
	}
	err := inParallel(ctx, ranks, func(r *rank) error {
		r.pair(t)
		return nil
	})
	for _, r := range ranks {
		t.Messages, t.Loose = append(t.Messages, r.messages...), append(t.Loose, r.loose...)
	}
	return err
}

func (r *rank) mostMessages() int { return min(len(r.inbox), len(r.receives)) }

func (r *rank) pair(t *Trace) {
	waiting := newChannels(t, r.inbox)
	for i := range r.receives {
		receive := &r.receives[i]
		if receive.state == open {
			r.report(receive, NeverCompleted)
		}
		// Nothing says what a wildcard took if it was freed or left open.
		if receive.state == void || receive.peer == experiment.NoRank || receive.tag == experiment.AnyTag {
			continue
		}
		from := waiting.queue(channel{receive.comm, receive.peer, receive.tag})
		switch receive.kind {
		case experiment.OpProbe:
			from.probe(receive.start)
		case experiment.OpSkippedReceives:
			r.skip(waiting, from, receive.amount)
		default:
			r.receive(waiting, from, receive)
		}
	}
	for i := range waiting.queues {
		for from := &waiting.queues[i]; from.head != endOfQueue; {
			if send, _ := waiting.take(from, everything); send.kind == experiment.OpSend {
				r.report(send, NeverReceived)
			}
		}
	}
	r.inbox, r.receives = nil, nil
}

// skip takes the messages that were received during a pause.
func (r *rank) skip(waiting *channels, from *queue, count int64) {
	for count > 0 && from.head != endOfQueue {
		send, taken := waiting.take(from, count)
		if count -= taken; send.kind == experiment.OpSend {
			r.report(send, OtherHalfPaused)
		}
	}
}

func (r *rank) receive(waiting *channels, from *queue, receive *operation) {
	if from.head == endOfQueue {
		if receive.state == completed || receive.state == truncated {
			r.report(receive, NeverSent)
		}
		return
	}
	if receive.kind == experiment.OpMatch {
		from.probe(receive.start)
	}
	probed := from.probed
	send, _ := waiting.take(from, 1)
	if send.kind == experiment.OpSkippedSends {
		r.report(receive, OtherHalfPaused)
		return
	}
	if receive.state == completed && receive.amount != send.amount {
		r.report(receive, Mismatched)
	}
	r.messages = append(r.messages, Message{
		Sent: send.start, SendDone: send.end, Posted: receive.start, Received: receive.end, Probed: probed,
		Comm: send.comm, Tag: send.tag, Bytes: send.amount,
	})
}

// report lists an operation under the call that is credited with it: a receive's is its completion.
func (r *rank) report(o *operation, problem Problem) {
	call := o.start
	if o.kind != experiment.OpSend && o.end != None {
		call = o.end
	}
	r.loose = append(r.loose, Loose{Call: call, Problem: problem, Comm: o.comm, Peer: o.peer, Tag: o.tag, Bytes: o.amount})
}
