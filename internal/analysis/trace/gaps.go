package trace

import (
	"time"

	"github.com/waitall/waitall/experiment"
)

// A gapKind is the code between two call sites, which a loop runs many times.
type gapKind struct{ after, before experiment.StackID }

// gapPool is what the samples say of all gaps of one kind.
type gapPool struct {
	length, cpu time.Duration
	stacks      []experiment.StackID
}

// StandIn returns a stack for the gap that the given call ends, where that gap is too short to hold a
// sample: one of those sampled between the same two call sites. Over a loop, each stack is chosen as
// often as it was sampled. There is none where such gaps are mostly not computing, as in sleep.
func (t *Trace) StandIn(thread int32, call int) (experiment.StackID, bool) {
	owner := t.Threads[thread]
	if call < 1 || call >= len(owner.Calls) || len(owner.Samples) == 0 {
		return 0, false
	}
	previous, next := &owner.Calls[call-1], &owner.Calls[call]
	if next.Start-previous.End > 2*t.Experiment.Manifest.Settings.Interval {
		return 0, false
	}
	owner.pooling.Do(owner.poolGaps)
	const mostSharing = 8 // processes on one core, which stretch a gap as sleep would
	pool := owner.pools[gapKind{previous.Stack, next.Stack}]
	if pool == nil || pool.cpu*mostSharing < pool.length {
		return 0, false
	}
	// Scattering the choice keeps it out of step with the loop's own period.
	scattered := uint64(call) * 0x9e3779b97f4a7c15 >> 32
	return pool.stacks[scattered*uint64(len(pool.stacks))>>32], true
}

func (t *Thread) poolGaps() {
	t.pools = map[gapKind]*gapPool{}
	next := 0
	for _, sample := range t.Samples {
		for next < len(t.Calls) && t.Calls[next].Start < sample.Time {
			next++
		}
		if next == 0 || next == len(t.Calls) {
			continue
		}
		kind := gapKind{t.Calls[next-1].Stack, t.Calls[next].Stack}
		if t.pools[kind] == nil {
			t.pools[kind] = &gapPool{}
		}
		pool := t.pools[kind]
		pool.cpu, pool.stacks = pool.cpu+sample.CPU, append(pool.stacks, sample.Stack)
	}
	for i := 1; i < len(t.Calls); i++ {
		if pool := t.pools[gapKind{t.Calls[i-1].Stack, t.Calls[i].Stack}]; pool != nil {
			pool.length += max(0, t.Calls[i].Start-t.Calls[i-1].End)
		}
	}
}
