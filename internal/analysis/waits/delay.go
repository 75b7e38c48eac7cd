package waits

import (
	"context"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/parallel"
)

// Delay follows Böhme and others, "Identifying the root causes of wait states in large-scale parallel
// applications" (ICPP 2010). For each wait, it compares what the two threads did since they were last in
// step, and charges the wait to what the late one did more of. Where that was itself waiting, the share
// is passed to those earlier waits, so waits are settled from the last to the first. For example:
//
//	rank 0:  waits for rank 1 from 0 to 150
//	rank 1:  waits for rank 2 from 0 to 110, and packs until 150
//	rank 2:  solves from 0 to 110
//
// Of rank 0's 150, pack gets 40, and 110 pass to rank 1's wait. That now owes 220, all of which solve gets.

// Blame is waiting at one stack that the code at a place caused, directly or passed on.
type Blame struct {
	Culprit Place
	// Victim is zero for waiting that is owed to ranks starting up at different times, or lies outside the span asked for.
	Victim experiment.StackID
}

// Blames charges every wait to the code that caused it. The values add up to the waits exactly.
var Blames = &run.Analysis[map[Blame]time.Duration]{Needs: []run.Need{Recorded}, Derive: func(ctx context.Context, r *run.Run) (map[Blame]time.Duration, error) {
	h, err := Recorded.Of(ctx, r)
	if err != nil {
		return nil, err
	}
	return h.blame(ctx, run.Scope{}.Span())
}}

// SelectedBlames is Blames for the waiting in the scope's span of time.
var SelectedBlames = within(Blames, (*History).blame)

// within makes an analysis of the scope's span of time from that of the whole run.
func within[T any](whole *run.Analysis[T], of func(*History, context.Context, experiment.Span) (T, error)) *run.Analysis[T] {
	return &run.Analysis[T]{Scoped: true, Needs: []run.Need{Recorded}, Derive: func(ctx context.Context, r *run.Run) (T, error) {
		if span := r.Scope().Span(); span != (run.Scope{}).Span() {
			h, _ := Recorded.Known(r)
			return of(h, ctx, span)
		}
		return whole.Of(ctx, r)
	}}
}

func (h *History) blame(ctx context.Context, span experiment.Span) (map[Blame]time.Duration, error) {
	s := &settler{History: h, span: span, passed: make([]passed, len(h.lines)), blames: map[Blame]time.Duration{}}
	return s.blames, s.run(ctx)
}

type settler struct {
	*History
	span   experiment.Span
	passed []passed // by thread
	blames map[Blame]time.Duration
	// shares are those of the wait being settled.
	shares shares
}

// run takes the waits a round at a time. Their comparisons do not depend on each other, so each
// core makes some, and then they are settled in order.
func (s *settler) run(ctx context.Context) error {
	const waitsInAShare = 1 << 12
	order, comparers := s.newSweep(), make([]*comparer, min(parallel.Workers(), mostComparers))
	for i := range comparers {
		comparers[i] = s.newComparer(len(comparers))
	}
	for round := []sweptWait(nil); len(order.latest) > 0 && order.err == nil; round = round[:0] {
		for len(order.latest) > 0 && len(round) < waitsInAShare*len(comparers) {
			round = order.next(round)
		}
		for i, c := range comparers {
			c.waits = round[len(round)*i/len(comparers) : len(round)*(i+1)/len(comparers)]
		}
		if err := parallel.Each(ctx, comparers, (*comparer).compareAll); err != nil {
			return err
		}
		for _, c := range comparers {
			for i := range c.waits {
				s.settle(&c.waits[i], &c.found[i])
			}
		}
	}
	return order.err
}

// settle charges or passes on a wait's own time, and what later waits passed to it.
func (s *settler) settle(w *sweptWait, found *excess) {
	s.shares = s.passed[w.thread].take(w.until-w.start, s.shares[:0])
	wanted := run.Within(s.span, w.from, w.until, w.length)
	if s.shares.add(s.victim(w), wanted); wanted < w.length {
		s.shares.add(0, w.length-wanted)
	}
	// Waiting that both did, as for a third rank, cancels like any other time.
	weight, left := found.sum+max(0, found.lateWaiting-found.earlyWaiting), s.shares.total()
	if weight == 0 {
		s.charge(Place{w.cause.Thread, s.caller(w.cause.Stack)}, left)
		return
	}
	for _, excess := range found.stacks {
		part := replay.Prorate(left, excess.time, weight)
		s.charge(Place{w.cause.Thread, experiment.StackID(excess.key)}, part)
		left, weight = left-part, weight-excess.time
	}
	if left > 0 {
		s.passed[w.cause.Thread].pass(s.shares, found.lateWaiting)
	}
}

// victim returns the stack that waited, or zero for a wait in MPI_Init, and for a thread's first
// after that if it is mostly owed to the other leaving MPI_Init later.
func (s *settler) victim(w *sweptWait) experiment.StackID {
	early, late := &s.Threads[w.thread].Life, &s.Threads[w.cause.Thread].Life
	if s.StartsMPI(w.victim) || w.until == s.lines[w.thread].firstWait && early.Initialised && late.Initialised && 2*(late.Init.End-early.Init.End) > w.length {
		return 0
	}
	return w.victim
}

// charge moves an amount of the shares being settled to a culprit, from each victim in proportion.
func (s *settler) charge(culprit Place, amount time.Duration) {
	for i, whole := 0, s.shares.total(); amount > 0; i++ {
		share := &s.shares[i]
		part := replay.Prorate(amount, share.time, whole)
		if amount, whole = amount-part, whole-share.time; part > 0 {
			share.time -= part
			s.blames[Blame{culprit, share.victim}] += part
		}
	}
}
