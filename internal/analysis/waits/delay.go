package waits

import (
	"context"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/queue"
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
	// Victim is zero for waiting that is owed to ranks starting up at different times.
	Victim experiment.StackID
}

// Blames charges every wait to the code that caused it. The values add up to the waits exactly.
var Blames = &run.Analysis[map[Blame]time.Duration]{Needs: []run.Need{Recorded}, Derive: func(ctx context.Context, r *run.Run) (map[Blame]time.Duration, error) {
	h, err := Recorded.Of(ctx, r)
	if err != nil {
		return nil, err
	}
	s := &sweep{pageReader: h.newReader(), threads: make([]sweptThread, len(h.lines)), blames: map[Blame]time.Duration{}}
	s.compare = newComparer(s.pageReader)
	return s.blames, s.run(ctx)
}}

type sweep struct {
	*pageReader
	compare *comparer
	threads []sweptThread
	// latest has the threads by their last unsettled wait, the latest first.
	latest queue.Queue[time.Duration, int32]
	blames map[Blame]time.Duration
	shares shares
}

type sweptThread struct {
	// waits are the unsettled ones of the page numbered page. All before settled are unsettled too.
	waits   []wait
	page    int
	settled time.Duration
	passed
	// tied is set while its last wait is among those being settled, and feeders counts the others there that wait for it.
	tied    bool
	feeders int
}

func (s *sweep) run(ctx context.Context) error {
	for i := range s.threads {
		s.threads[i].page, s.threads[i].settled = len(s.lines[i].pages), math.MaxInt64
		s.enqueue(int32(i))
	}
	var tied []int32
	for n := 0; len(s.latest) > 0 && s.err == nil; n++ {
		if n%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		tied = tied[:0]
		for until := s.latest[0].Key; len(s.latest) > 0 && s.latest[0].Key == until; {
			tied = append(tied, s.latest.Pop())
		}
		s.settleTied(tied)
	}
	return s.err
}

func (s *sweep) enqueue(thread int32) {
	t := &s.threads[thread]
	for len(t.waits) == 0 && t.page > 0 {
		if t.page--; s.lines[thread].pages[t.page].hasWaits {
			t.waits = append(t.waits, s.load(thread, t.page).waits...)
		}
	}
	if len(t.waits) > 0 {
		s.latest.Push(-t.last().until, time.Duration(thread), thread)
	}
}

func (t *sweptThread) last() *wait { return &t.waits[len(t.waits)-1] }

// settleTied settles waits that end at one instant, as a whole chain does on a network with no
// latency. Each comes before the one that it passes its time to, unless they form a circle.
func (s *sweep) settleTied(tied []int32) {
	for _, thread := range tied {
		s.threads[thread].tied = true
	}
	for _, thread := range tied {
		if cause := &s.threads[s.threads[thread].last().cause.Thread]; cause.tied {
			cause.feeders++
		}
	}
	for _, inCircle := range [...]bool{false, true} {
		for _, thread := range tied {
			for t := &s.threads[thread]; t.tied && (t.feeders == 0 || inCircle); t = &s.threads[thread] {
				w := *t.last()
				t.tied, t.feeders, t.waits, t.settled = false, 0, t.waits[:len(t.waits)-1], w.start
				s.settle(thread, &w)
				s.enqueue(thread)
				if thread = w.cause.Thread; s.threads[thread].tied {
					s.threads[thread].feeders--
				}
			}
		}
	}
}

// settle charges or passes on a wait's own time, and what later waits passed to it.
func (s *sweep) settle(thread int32, w *wait) {
	late := &s.threads[w.cause.Thread]
	s.shares = s.threads[thread].take(w.until-w.start, s.shares[:0])
	s.shares.add(s.victim(thread, w), w.length)

	since := max(w.since, min(s.origin(thread), s.origin(w.cause.Thread)))
	found := s.compare.excess(period{w.cause.Thread, since, w.until}, period{thread, since, w.from})
	open := max(0, found.lateWaiting-max(0, w.until-max(late.settled, since)))
	// Waiting that both did, as for a third rank, cancels like any other time.
	weight, left := found.sum+max(0, open-found.earlyWaiting), s.shares.total()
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
		late.pass(s.shares, open)
	}
}

// origin is when a thread left MPI_Init, where ranks are first in step, or else when it began.
func (s *sweep) origin(thread int32) time.Duration {
	if life := &s.Threads[thread].Life; life.Initialised {
		return life.Init.End
	}
	return s.lines[thread].start
}

// victim returns the stack that waited, or zero for a wait in MPI_Init, and for a thread's first
// after that if it is mostly owed to the other leaving MPI_Init later.
func (s *sweep) victim(thread int32, w *wait) experiment.StackID {
	early, late := &s.Threads[thread].Life, &s.Threads[w.cause.Thread].Life
	if s.StartsMPI(w.victim) || w.until == s.lines[thread].firstWait && early.Initialised && late.Initialised && 2*(late.Init.End-early.Init.End) > w.length {
		return 0
	}
	return w.victim
}

// charge moves an amount of the shares being settled to a culprit, from each victim in proportion.
func (s *sweep) charge(culprit Place, amount time.Duration) {
	for i, whole := 0, s.shares.total(); amount > 0; i++ {
		share := &s.shares[i]
		part := replay.Prorate(amount, share.time, whole)
		if amount, whole = amount-part, whole-share.time; part > 0 {
			share.time -= part
			s.blames[Blame{culprit, share.victim}] += part
		}
	}
}
