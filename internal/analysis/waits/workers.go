package waits

import (
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// A thread that waits for another of its rank is late because of what that one runs, so its sample takes the stack
// of a recent one of theirs. Regions may be far shorter than the time between samples. So the sample need not be of
// the same instant, but it must be of the same region, and taken while some of the team waited.

// working is a sample of a thread that was not waiting for another.
type working struct {
	at     time.Duration
	stack  experiment.StackID
	thread int
	// awaited is set if some of its team waited meanwhile.
	awaited bool
}

func (h *History) hearSample(e *replay.Event) {
	const mostWorking = 256
	s, thread, stack := e.Sample(), h.Threads[e.Thread], e.Stack
	switch recent := h.working[thread.Rank]; {
	case s.Waits:
		stack = h.inRegion(recent, thread.Number, stack)
	case s.Awaited != 0:
		stack = inThread(recent, s.Awaited, s.Start()-2*h.interval, stack)
	case len(thread.Rank.Threads) > 1:
		h.working[thread.Rank] = append(recent[max(len(recent)+1-mostWorking, 0):], working{e.Start, stack, thread.Number, s.Idlers > 0})
	}
	if thread.Calls != nil {
		h.lines[e.Thread].addSample(sample{e.Start, s.Elapsed(), stack})
	}
}

// inRegion returns what other threads ran below the stack at which one waits, or else beside it, or else that stack.
func (h *History) inRegion(recent []working, waiter int, waiting experiment.StackID) experiment.StackID {
	for _, region := range [...]experiment.StackID{waiting, h.Enclosing(waiting)} {
		for _, w := range slices.Backward(recent) {
			if region != 0 && w.awaited && w.thread != waiter && h.isWithin(w.stack, region) {
				return w.stack
			}
		}
	}
	return waiting
}

func (h *History) isWithin(stack, outer experiment.StackID) bool {
	for stack > outer {
		stack = h.Enclosing(stack)
	}
	return stack == outer
}

// inThread returns what a thread has last run since a moment, or else the stack that waits for it.
func inThread(recent []working, thread int, since time.Duration, waiting experiment.StackID) experiment.StackID {
	for _, w := range slices.Backward(recent) {
		if w.thread == thread && w.at >= since {
			return w.stack
		}
	}
	return waiting
}
