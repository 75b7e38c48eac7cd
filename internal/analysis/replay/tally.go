package replay

import (
	"context"
	"slices"
	"time"
)

// A tally has no order, and so cannot say which request a cancellation or a failure ended. It takes them all to
// have ended well. Where a rank has such an end, it is then read in order, to correct the calls that started those.

// onlySums reports whether a tally of a rank's calls is all that the listeners need of them.
func (p *play) onlySums(rank *Rank) bool {
	return p.calls && p.filter.Keep == nil && p.filter.KeepOp == nil &&
		!slices.ContainsFunc(p.listeners, func(l Listener) bool { return l.Calls && l.Event != nil && l.hears(rank) })
}

func (p *play) tellTally(ctx context.Context, rank *Rank) error {
	summing := slices.DeleteFunc(slices.Clone(p.listeners), func(l Listener) bool { return l.Sum == nil || !l.hears(rank) })
	tell := func(e *Event, times int64) {
		for i := range summing {
			summing[i].Sum(e, times)
		}
	}
	r, b, withdraws, told := &reader{play: p}, p.newBatch(), false, 0
	defer p.recycle(b)
	var past, shown int64 // the progress of the threads before this one, and of the rank
	show := func(at time.Duration) {
		progress := (past + rank.progressAt(at)) / int64(max(rank.callers, 1))
		p.done.Add(progress - shown)
		shown = progress
	}
	for _, thread := range rank.Threads {
		if thread.Calls == nil {
			continue
		}
		l := &lane{thread: thread, stream: thread.Calls, cursor: thread.Calls.Events()}
		for event, times := range l.cursor.Tally {
			for i := range event.Ops {
				withdraws = withdraws || mayWithdraw(event.Ops[i].Kind)
			}
			b.events, b.ops = b.events[:0], b.ops[:0]
			tell(r.add(b, l, event), times)
			if told++; told%64 == 0 {
				if show(event.End); ctx.Err() != nil {
					return ctx.Err()
				}
			}
		}
		past += rank.progressAt(rank.Process.End)
		l.noteDamage()
	}
	if p.done.Add(rank.progressAt(rank.Process.End) - shown); !withdraws {
		return nil
	}
	correcting := *p
	correcting.samples, correcting.quiet = false, true
	correcting.listeners = []Listener{{Event: func(e *Event) {
		if slices.ContainsFunc(e.Ops, func(op Op) bool { return op.Fate == Withdrawn }) {
			tell(e, 1)
			for i := range e.Ops {
				e.Ops[i].Fate = Ended
			}
			e.Count, e.Busy = -e.Count, -e.Busy
			tell(e, -1)
		}
	}}}
	return correcting.readInOrder(ctx, rank)
}
