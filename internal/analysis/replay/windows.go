package replay

import "github.com/waitall/waitall/experiment"

// A window or a file is a communicator, so its collectives need nothing here. An epoch between an origin and a
// target is two signals, which pair on channels as empty transfers and are no messages:
//
//	target:        Win_post                   Win_wait
//	                  | posted                   ^ completed
//	origin:  Win_start, Put ... Win_complete ----+
//
// Whichever of the origin's calls is under way when the target posts has waited for it.

func (op *Op) isSignal() bool {
	return op.Kind >= experiment.OpSignal && op.Kind <= experiment.OpPeekSignal
}

// InSignal is InMessage for a signal.
func (op *Op) InSignal() bool { return op.transfer != nil && op.isSignal() }

// leaveSignal notes whom a signal's receiver needed, as its call leaves. Giving a signal never waits.
func (g *pairing) leaveSignal(rank *Rank, call *Event, op *Op, needed *needs) {
	t := op.transfer
	switch {
	case op.side == sender:
	case op.Tag == experiment.TagCompleted:
		g.needSend(call, op, needed)
	case t.sides[sender] == recorded && t.Sent.Start < call.End:
		needed.add(forReceiver, &t.Sent)
		op.needs = true
	}
	if op.Kind == experiment.OpTakeSignal {
		g.close(rank, t, &receipt{call: call.Ref, at: call.End, took: true})
	}
}

// asSignal takes from a call on a window what would make it pass for a message.
func (l *Loose) asSignal() {
	switch l.Sends, l.Tag = false, NoTag; l.Problem {
	case NeverReceived:
		l.Problem = SignalNeverTaken
	case NeverSent:
		l.Problem = SignalNeverGiven
	default:
	}
}

// blocksAtStart reports whether an operation starts a split or non-blocking collective on a file. Libraries
// often do all of that in the first call, so it may wait there as well as where it is completed.
func (g *pairing) blocksAtStart(call *Event, op *Op) bool {
	return op.Kind == experiment.OpCollective && op.Request != 0 && g.roles[call.Stack]&onShared != 0
}
