package replay

import (
	"time"

	"github.com/waitall/waitall/experiment"
)

// receipt is how a receive ended. Its call is none unless that completed it.
type receipt struct {
	call  Ref
	at    time.Duration
	bytes int64
	kept  bool
	// took is set if the receive is known to have taken a message.
	took bool
}

// enterMessage puts a send, a receive or a probe on its channel.
func (g *pairing) enterMessage(rank *Rank, e *Event, index int) {
	op, side := &e.Ops[index], receiver
	key := channelKey{comm: op.Comm, from: op.source, to: rank.Number, tag: op.tag}
	switch op.Kind {
	case experiment.OpSend, experiment.OpSkippedSends, experiment.OpSignal:
		side, key.from, key.to = sender, key.to, key.from
	case experiment.OpPost, experiment.OpMatch:
		if op.Fate == Open {
			g.report(Loose{Call: e.Ref, Problem: NeverCompleted, Comm: op.Comm, Peer: op.Peer, Tag: op.Tag})
		}
	case experiment.OpReceive, experiment.OpProbe, experiment.OpSkippedReceives, experiment.OpTakeSignal, experiment.OpPeekSignal:
	default:
		return
	}
	// Nothing says what a wildcard took if it was freed or left open.
	if op.Fate == Withdrawn || op.source == experiment.NoRank || op.tag == experiment.AnyTag {
		return
	}
	if op.Kind == experiment.OpSkippedSends || op.Kind == experiment.OpSkippedReceives {
		g.skip(g.channel(key), side, op.Count)
		return
	}
	key.partition = uint32(op.Count)
	t := g.lacking(g.channel(key), side)
	if t.extra != nil && t.extra.run > 0 {
		t = g.splitRun(t)
	}
	op.link = link{transfer: t, side: uint8(side)}
	t.holds++
	switch {
	case op.Kind == experiment.OpProbe, op.Kind == experiment.OpPeekSignal:
		return
	case side == sender:
		t.sendHalf = sendHalf{e.Ref, op.Bytes, int32(index), op.Kept, op.buffered, op.isSignal()}
		g.untold++
	default:
		t.posted, t.roomy, t.closed = e.Ref, op.roomy, op.Fate == Open
	}
	t.fill(side, recorded)
	g.settle(rank.Process.Job, t)
}

// skip matches so many operations that passed during a pause. What the other side has yet to match stays as one run.
func (g *pairing) skip(ch *channel, side int, count int64) {
	for count > 0 {
		t := g.lacking(ch, side)
		if t.sides[1-side] == absent && t == ch.last && t.holds == 1 {
			t.rare().run = count - 1
		} else if t.extra != nil && t.extra.run >= count {
			t.extra.run -= count
			return
		}
		count -= t.rare().run + 1
		t.closed = t.closed || side == receiver
		if t.fill(side, skipped); t.closed && t.sides[1-side] != absent {
			g.conclude(t, &t.extra.receipt)
		}
	}
}

// splitRun takes the first operation off a run of skipped ones, as a transfer of its own.
func (g *pairing) splitRun(run *transfer) *transfer {
	ch := run.channel
	g.numbered++
	t := &transfer{number: g.numbered, sides: run.sides, closed: run.closed, holds: 1, channel: ch, before: run.before, following: run}
	if run.before == nil {
		ch.first = t
	} else {
		run.before.following = t
	}
	for side, next := range ch.next {
		if next == run {
			ch.next[side] = t
		}
	}
	run.before = t
	run.extra.run--
	return t
}

// settle concludes a transfer that has just been given a side, if nothing more can happen to it.
func (g *pairing) settle(job int, t *transfer) {
	switch {
	case t.sides[sender] == absent:
	case t.closed:
		g.conclude(t, &t.rare().receipt)
	case t.sides[receiver] == absent && g.isSpent(job, t.channel.to):
		g.conclude(t, &receipt{})
	}
}

// leaveMessage notes whom an operation needed as its call leaves, and closes the receive that it ends.
func (g *pairing) leaveMessage(rank *Rank, call *Event, op *Op, needed *needs) {
	t := op.transfer
	switch {
	case op.side == sender:
		// A send that ended before its receive was posted was buffered by the library, and waited for nobody.
		if op.needs = op.completesSend() && t.sides[receiver] == recorded && t.posted.Start < call.End && !t.buffered; op.needs {
			needed.add(forReceiver, &t.posted)
		}
	case op.Kind == experiment.OpProbe, op.Kind == experiment.OpMatch:
		if op.Kind == experiment.OpMatch {
			g.reorder(rank, call, op)
		}
		if !t.probed {
			g.needSend(call, op, needed)
		}
		t.probed = true
	case op.Kind == experiment.OpReceive:
		g.reorder(rank, call, op)
		if g.needSend(call, op, needed); t.roomy && t.sides[sender] == recorded && op.Bytes != t.bytes {
			op.Bytes = t.bytes
			g.filterAgain(call)
		}
		g.close(rank, t, &receipt{call.Ref, call.End, op.Bytes, op.Kept, true})
	case op.Ends():
		g.close(rank, t, &receipt{took: op.Kind != experiment.OpFreed})
	}
}

// filterAgain judges a call whose size the reader had wrong, if the filter looks at operations.
func (g *pairing) filterAgain(call *Event) {
	if g.filter.KeepOp == nil || call.Kind == experiment.Unrecorded {
		return
	}
	stream := g.Threads[call.Thread].Calls
	event := experiment.Event{Kind: call.Kind, Stack: call.Stack, Start: call.Start, End: call.End, Count: call.Count, Busy: call.Busy}
	for i := range call.Ops {
		event.Ops = append(event.Ops, call.Ops[i].Op)
	}
	call.Kept = g.filter.Keep == nil || g.filter.Keep(stream, &event)
	for i := range call.Ops {
		call.Ops[i].Kept = call.Kept && g.filter.KeepOp(stream, &event, &event.Ops[i])
	}
}

func (g *pairing) needSend(call *Event, op *Op, needed *needs) {
	t := op.transfer
	cause := &t.Sent
	if t.extra != nil && t.extra.ready.Exists() {
		cause = &t.extra.ready
	}
	if op.needs = t.sides[sender] == recorded && cause.Start <= call.End+g.slack; op.needs {
		needed.add(forSender, cause)
	}
}

func (g *pairing) close(rank *Rank, t *transfer, r *receipt) {
	if t.closed = true; t.sides[sender] != absent || g.isSpent(rank.Process.Job, t.channel.from) {
		g.conclude(t, r)
	} else {
		t.rare().receipt = *r
	}
}

// mostSwapped bounds the search among a channel's transfers.
const mostSwapped = 64

// reorder corrects the order of a channel that several threads use. MPI does not say which of two
// concurrent operations is first. So a receive that ends before its send begins, or with another
// size, takes the oldest send that fits from a concurrent receive, which gets this one's in return.
func (g *pairing) reorder(rank *Rank, call *Event, op *Op) {
	t := op.transfer
	fits := func(c *transfer) bool {
		return c.sides[sender] == recorded && c.Sent.Start <= call.End+g.slack &&
			(op.Kind == experiment.OpMatch || t.roomy || c.bytes == op.Bytes)
	}
	if fits(t) || t.channel == nil || t.sides[sender] == skipped {
		return
	}
	for c, n := t.channel.first, 0; c != nil && n < mostSwapped; c, n = c.following, n+1 {
		concurrent := rank.callers > 1 && c.sides[receiver] == recorded && c.posted.Thread != t.posted.Thread ||
			t.sides[sender] == recorded && c.Sent.Thread != t.Sent.Thread
		if !concurrent || c.closed || c.probed && !t.probed || !fits(c) {
			continue
		}
		c.sendHalf, t.sendHalf, c.sides[sender] = t.sendHalf, c.sendHalf, t.sides[sender]
		if t.sides[sender] = recorded; c.sides[sender] == absent {
			t.channel.next[sender] = t.channel.first
			c.fill(sender, absent)
		}
		return
	}
}

// conclude tells the listeners what a transfer has come to, and takes it off its channel.
func (g *pairing) conclude(t *transfer, r *receipt) {
	ch := t.channel
	ofSend := func(problem Problem) {
		g.report(Loose{Call: t.Sent, Index: t.Index, Problem: problem, Comm: ch.comm, Peer: ch.to, Tag: ch.tag, Bytes: t.bytes, Sends: true})
	}
	ofReceive := func(problem Problem) {
		call := r.call
		if !call.Exists() {
			call = t.posted
		}
		g.report(Loose{Call: call, Problem: problem, Comm: ch.comm, Peer: ch.from, Tag: ch.tag, Bytes: r.bytes})
	}
	switch t.sides {
	case [2]presence{recorded, recorded}:
		if t.signal {
			break
		}
		if r.call.Exists() && r.bytes != t.bytes && !t.roomy {
			ofReceive(Mismatched)
		}
		if r.call.Stack != 0 && t.Sent.Stack != 0 && t.Sent.Start > r.at+g.slack {
			g.impossible++
		}
		g.tellOfMessage(t, r)
	case [2]presence{recorded, absent}:
		ofSend(NeverReceived)
	case [2]presence{recorded, skipped}:
		ofSend(OtherHalfPaused)
	case [2]presence{skipped, recorded}:
		ofReceive(OtherHalfPaused)
	case [2]presence{absent, recorded}:
		if r.took {
			ofReceive(NeverSent)
		}
	}
	g.unlink(t)
}

func (g *pairing) tellOfMessage(t *transfer, r *receipt) {
	for _, hear := range g.onMessage {
		g.message = Message{t.id(), t.posted, r.call, r.at, t.channel.comm, t.channel.tag, t.bytes, t.kept, r.kept}
		hear(&g.message)
	}
}
