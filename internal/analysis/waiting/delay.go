package waiting

import (
	"cmp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// Delay charges every wait to the code that caused it. The waits are in order of thread and call, as
// Find returns them, and the values add up to their lengths exactly. A Victim's Thread is one of
// the threads that waited at its stack for that culprit.
//
// For each wait, latest first, it compares what the two threads did since they last synchronised,
// and charges the late one's excess. The share that was itself waiting joins those earlier waits.
func Delay(t *trace.Trace, waits []Wait) map[Blame]time.Duration {
	if len(waits) == 0 {
		return map[Blame]time.Duration{}
	}
	d := &delayer{
		trace:   t,
		lines:   newTimelines(t, waits),
		syncs:   newSyncs(t, waits),
		compare: newComparer(t.Experiment),
		charges: map[chargeKey]*victimShare{},
	}
	for _, i := range d.latestFirst(waits) {
		d.settle(&waits[i], i)
	}
	blames := make(map[Blame]time.Duration, len(d.charges))
	for key, share := range d.charges {
		blames[Blame{Culprit: key.culprit, Victim: share.victim}] = share.time
	}
	return blames
}

type delayer struct {
	trace   *trace.Trace
	lines   []*timeline
	syncs   *syncs
	compare *comparer
	charges map[chargeKey]*victimShare
}

type chargeKey struct {
	culprit Place
	victim  experiment.StackID
}

// latestFirst orders the waits so that each comes before those that it can pass its time to.
func (d *delayer) latestFirst(waits []Wait) []int {
	// On a network with no latency a whole chain of waits ends at one instant. depth is the
	// number of such waits from each to the origin of its chain.
	depth := make([]int32, len(waits))
	var chain []int
	for i := range waits {
		for ; i >= 0 && depth[i] == 0; i = d.tiedWait(waits, i) {
			depth[i] = 1
			chain = append(chain, i)
		}
		var below int32
		if i >= 0 {
			below = depth[i]
		}
		for _, link := range slices.Backward(chain) {
			below++
			depth[link] = below
		}
		chain = chain[:0]
	}
	order := make([]int, len(waits))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		if waits[a].Until != waits[b].Until {
			return cmp.Compare(waits[b].Until, waits[a].Until)
		}
		return cmp.Or(cmp.Compare(depth[b], depth[a]), cmp.Compare(b, a))
	})
	return order
}

// tiedWait returns the wait that held up a wait's cause until the same instant, or -1.
func (d *delayer) tiedWait(waits []Wait, i int) int {
	w := &waits[i]
	if w.Cause == trace.None {
		return -1
	}
	line := d.lines[w.Cause.Thread]
	if j := line.first + line.stalls.before(w.Until) - 1; j >= line.first && waits[j].Until == w.Until {
		return j
	}
	return -1
}

// settle charges or passes on a wait's own time and what later waits passed to it.
func (d *delayer) settle(w *Wait, index int) {
	call, early := d.trace.Call(w.Call), d.lines[w.Call.Thread]
	debt := early.stalls.take(index - early.first)
	debt.add(victimShare{Place{w.Call.Thread, call.Stack}, w.Length()})
	if w.Cause == trace.None {
		d.charge(Place{w.Call.Thread, early.caller(int(w.Call.Call))}, debt, debt.total())
		return
	}
	late := d.lines[w.Cause.Thread]
	since := max(d.syncs.last(w.Call.Thread, w.Cause.Thread, call.Start), min(early.origin, late.origin))
	excesses, weight := d.compare.excess(period{late, since, w.Until}, period{early, since, call.Start})
	// Waiting that both did, as for a third rank, cancels like any other time.
	stalled := max(0, late.stalls.openTime(since, w.Until)-early.stalls.time(since, call.Start))
	weight += stalled
	left := debt.total()
	if weight == 0 {
		d.charge(Place{w.Cause.Thread, late.caller(int(w.Cause.Call))}, debt, left)
		return
	}
	for _, excess := range excesses {
		part := prorate(left, excess.time, weight)
		d.charge(Place{w.Cause.Thread, excess.stack}, debt, part)
		left, weight = left-part, weight-excess.time
	}
	if left > 0 {
		late.stalls.pass(since, w.Until, debt)
	}
}

// charge moves an amount of a debt to a culprit.
func (d *delayer) charge(culprit Place, debt debts, amount time.Duration) {
	debt.draw(amount, func(share victimShare) {
		key := chargeKey{culprit, share.victim.Stack}
		charged := d.charges[key]
		if charged == nil {
			charged = &victimShare{victim: share.victim}
			d.charges[key] = charged
		}
		charged.time += share.time
	})
}
