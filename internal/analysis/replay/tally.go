package replay

import (
	"context"
	"slices"

	"github.com/waitall/waitall/experiment"
)

// onlySums reports whether the play can do with a tally of the calls.
func (p *play) onlySums(rank *Rank) bool {
	return p.calls && p.filter.Keep == nil && p.filter.KeepOp == nil &&
		!slices.ContainsFunc(p.listeners, func(l Listener) bool { return l.Calls && l.Event != nil && l.hears(rank) })
}

// tellTally gives a rank's calls to the listeners that add them up. It does nothing, and returns false, if the calls
// differ too much to be held, or if some request did not end as it began, since only their order then tells which.
func (p *play) tellTally(ctx context.Context, rank *Rank) bool {
	const mostHeld = 1 << 16
	tallies := make([][]experiment.Repeated, len(rank.Threads))
	for i, thread := range rank.Threads {
		if thread.Calls == nil {
			continue
		}
		var ok bool
		if tallies[i], ok = thread.Calls.Tally(ctx, mostHeld/rank.callers); !ok || slices.ContainsFunc(tallies[i], withdraws) {
			return false
		}
	}
	r, b := &reader{play: p}, p.newBatch()
	defer p.recycle(b)
	for i, thread := range rank.Threads {
		l := &lane{thread: thread, stream: thread.Calls}
		for j := range tallies[i] {
			b.events, b.ops = b.events[:0], b.ops[:0]
			e := r.add(b, l, &tallies[i][j].Event)
			for _, listener := range p.listeners {
				if listener.Sum != nil && listener.hears(rank) {
					listener.Sum(e, tallies[i][j].Times)
				}
			}
		}
	}
	return true
}

func withdraws(e experiment.Repeated) bool {
	return slices.ContainsFunc(e.Ops, func(op experiment.Op) bool {
		return op.Kind == experiment.OpCancelled || op.Kind == experiment.OpFailed
	})
}
