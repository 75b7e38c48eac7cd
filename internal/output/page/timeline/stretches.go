package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// Stretches is the time outside MPI that samples say was not computing. It goes with a Detail and a Heat alike.
type Stretches struct {
	// Table has the columns thread, start, length, kind, amount and frame, which is -1 for small stacks that were summed.
	// The amount is the kind's time, somewhere between the calls of that span. Threads are numbered through the rows.
	Table Table `json:"table"`
	// Width is that of the bins in which stretches were joined, or zero.
	Width time.Duration `json:"width"`
	stacks
}

type stretch struct {
	Span
	amount time.Duration
	stack  experiment.StackID
}

// solid reports whether the stretch leaves next to nothing of the time from a moment to its end.
func (s stretch) solid(from time.Duration) bool { return s.amount >= (s.Span[1]-from)/20*19 }

// stretchSums joins the stretches of one thread, kind and stack that end in one bin. Bins widen as room runs out.
type stretchSums struct {
	shift int
	sums  map[stretchKey]stretch
}

type stretchKey struct {
	bin    int64
	thread int32
	stack  experiment.StackID
	kind   kind
}

const (
	mostStretches = 200_000
	// stacksInABin is how many stacks of equal weight a full bin tells apart.
	stacksInABin = 16
)

func (s *stretchSums) add(thread int32, k kind, more stretch) {
	key := stretchKey{int64(more.Span[1]) >> s.shift, thread, more.stack, k}
	sum := s.sums[key]
	s.sums[key] = stretch{sum.including(more.Span), sum.amount + more.amount, more.stack}
}

// shrunk returns at most so many sums, unless bins can get no wider.
func (s stretchSums) shrunk(most int) stretchSums {
	const widest = 50
	for len(s.sums) > most && s.shift < widest {
		wider := stretchSums{max(s.shift+1, 20), map[stretchKey]stretch{}}
		for key, sum := range s.sums {
			if sum.amount < 1<<s.shift/stacksInABin {
				sum.stack = 0
			}
			wider.add(key.thread, key.kind, sum)
		}
		s = wider
	}
	return s
}

// hearStretches divides a sample as the breakdown does: waiting in OpenMP is that, on a core or not.
func (s *source) hearStretches(l *lane, e *replay.Event, sample replay.Sample) {
	amounts := [sampledKinds]time.Duration{sample.Sleep, sample.WaitCPU, 0}
	if sample.Waits {
		amounts = [sampledKinds]time.Duration{2: sample.Elapsed()}
	}
	l.gaps.addSample(sample.End, sample.Elapsed(), func(span Span, outside time.Duration) {
		if outside == 0 {
			return
		}
		l.see(span[0], span[1])
		shown := span.within(s.window)
		outside = replay.Prorate(outside, shown.length(), span.length())
		for i, amount := range amounts {
			if amount = replay.Prorate(amount, outside, sample.Elapsed()); amount > 0 {
				s.extend(l, blocked+kind(i), stretch{shown, amount, e.Stack})
			}
		}
	})
}

// extend makes one stretch of the many samples of a long wait.
func (s *source) extend(l *lane, k kind, next stretch) {
	open := &l.open[k-blocked]
	if open.amount > 0 && open.stack == next.stack && next.Span[1] > open.Span[1] && open.solid(open.Span[0]) && next.solid(open.Span[1]) {
		open.Span[1], open.amount = next.Span[1], open.amount+next.amount
		return
	}
	if open.amount > 0 {
		s.stretches.add(l.Index, k, *open)
	}
	if *open = next; len(s.stretches.sums) > mostStretches+8*len(s.lanes) {
		s.stretches = s.stretches.shrunk(mostStretches/2 + 4*len(s.lanes))
	}
}

// addStretches joins them until they fit.
func (t *Timeline) addStretches(sources []*source, lanes []*lane, budget int) {
	sums, count := map[*source]stretchSums{}, 0
	for _, s := range sources {
		sums[s], count = s.stretches, max(count, len(s.stretches.sums))
	}
	for most := min(count, budget/leastCallBytes); most > 0; most /= 2 {
		for s := range sums {
			sums[s] = sums[s].shrunk(most)
		}
		if t.Stretches = packStretches(sums, lanes); jsonSize(t.Stretches) <= budget {
			return
		}
	}
	if t.Stretches = nil; count > 0 {
		t.note("There is no room for the time that threads were blocked or waited outside MPI, so it looks like computing. Select fewer ranks.")
	}
}

func packStretches(sums map[*source]stretchSums, lanes []*lane) *Stretches {
	packed, keys := &Stretches{stacks: newStacks()}, map[*lane][]stretchKey{}
	for s, own := range sums {
		for key := range own.sums {
			keys[&s.lanes[key.thread]] = append(keys[&s.lanes[key.thread]], key)
		}
		if own.shift > 0 {
			packed.Width = max(packed.Width, 1<<own.shift)
		}
	}
	p := newPacker("+thread", "+start", "length", "kind", "amount", "frame")
	for thread, l := range lanes {
		slices.SortFunc(keys[l], func(a, b stretchKey) int {
			return cmp.Or(cmp.Compare(a.bin, b.bin), cmp.Compare(a.kind, b.kind), cmp.Compare(a.stack, b.stack))
		})
		for _, key := range keys[l] {
			sum := sums[l.source].sums[key]
			p.add(int64(thread), int64(sum.Span[0]), int64(sum.length()), int64(key.kind), int64(sum.amount), int64(packed.frame(l.source, key.stack)))
		}
	}
	packed.Table = p.table()
	return packed
}
