package whatif

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/waits"
)

// How much of a gap between two calls ran under a function? Its own samples say so if it is long. One or two
// are mostly chance, and chance that differs between ranks would make them wait for each other in the prediction.
// So a gap leans on the samples of all gaps like it: on the same thread, between the same calls, and about as long.

// A survey is what the samples say of the gaps, for some functions.
type survey struct {
	*Script
	history *waits.History
	// masks has, by stack, a bit for each of the functions that it is under.
	masks []mask
	pools map[gapKey][]portion
	// counts has the number of gaps, with no size in their keys.
	counts map[gapKey]int64
	// prior is the time of samples that a pool counts for, against a gap's own.
	prior    float64
	evidence []Evidence
	// enclosing has, for each function, those that all its samples are under.
	enclosing []mask
}

// A mask is some of a survey's functions.
type mask uint32

func (m mask) each(yield func(function int) bool) {
	for m != 0 && yield(bits.TrailingZeros32(uint32(m))) {
		m &= m - 1
	}
}

// A portion is the time under just these functions.
type portion struct {
	mask
	time float64
}

func addPortion(portions []portion, m mask, length float64) []portion {
	for i := range portions {
		if portions[i].mask == m {
			portions[i].time += length
			return portions
		}
	}
	return append(portions, portion{m, length})
}

// under returns the time of portions under a function, and all their time.
func under(portions []portion, function mask) (own, all float64) {
	for _, p := range portions {
		if all += p.time; p.mask&function != 0 {
			own += p.time
		}
	}
	return own, all
}

type gapKind struct{ after, before experiment.StackID }

type gapKey struct {
	thread int32
	gapKind
	// size is the number of bits in a gap's length, or zero for all lengths.
	size int32
}

// Evidence is what a function's time rests on.
type Evidence struct {
	Function string
	Time     time.Duration
	Samples  int64
	// Error is the standard error of Time, as a share of it.
	Error float64
	// Aside is the part of Time that balancing leaves, since it is not on a rank's main thread.
	Aside time.Duration
}

func newSurvey(ctx context.Context, r *run.Run, script *Script, functions []string, masks []mask) (_ *survey, err error) {
	const priorSamples = 4
	v := &survey{Script: script, masks: masks, pools: map[gapKey][]portion{}, counts: map[gapKey]int64{}}
	if v.history, err = waits.Recorded.Of(ctx, r); err != nil {
		return nil, err
	}
	if !script.Network.Stated {
		v.prior = float64(priorSamples * r.Manifest.Settings.Interval)
	}
	g := v.newGauge()
	err = v.eachGap(ctx, func(thread int32, c *cursor) error {
		key := gapKey{thread: thread, gapKind: c.gapKind()}
		v.counts[key]++
		sized := key
		sized.size = c.gapSize()
		for _, p := range g.sampled(thread, c) {
			v.pools[key], v.pools[sized] = addPortion(v.pools[key], p.mask, p.time), addPortion(v.pools[sized], p.mask, p.time)
		}
		return g.Err()
	})
	v.weigh(functions)
	return v, err
}

func findMasks(r *run.Run, functions []string) []mask {
	leafOf, masks := r.LeafViewer(), make([]mask, r.StackCount())
	for stack := experiment.StackID(1); int(stack) < len(masks); stack++ {
		masks[stack] = masks[r.Parent(stack)]
		for _, frame := range leafOf(stack) {
			if i := slices.Index(functions, frame.Function); i >= 0 {
				masks[stack] |= 1 << i
			}
		}
	}
	return masks
}

// weigh finds the evidence. The gaps' lengths are exact, so only a function's share of them is in doubt.
func (v *survey) weigh(functions []string) {
	for i, function := range functions {
		e := Evidence{Function: function}
		enclosing := ^mask(0)
		for stack, s := range v.samples {
			if v.masks[stack]&(1<<i) != 0 && s.count > 0 {
				e.Samples, enclosing = e.Samples+s.count, enclosing&v.masks[stack]
			}
		}
		var own, all float64
		for key, pool := range v.pools {
			if part, whole := under(pool, 1<<i); key.size == 0 && part > 0 {
				own, all = own+part, all+whole
			}
		}
		if e.Samples > 0 && all > 0 && !v.Network.Stated {
			e.Error = math.Sqrt(max(1-own/all, 0) / float64(e.Samples))
		}
		v.evidence, v.enclosing = append(v.evidence, e), append(v.enclosing, enclosing)
	}
}

// eachGap visits, thread by thread, the steps that follow another.
func (s *Script) eachGap(ctx context.Context, visit func(thread int32, c *cursor) error) error {
	for thread := range s.threads {
		for c := s.newCursor(thread); ; {
			more, err := c.next(&s.store)
			if err == nil && more && c.number > 1 {
				err = visit(int32(thread), &c)
			}
			if err == nil && c.number%4096 == 1 {
				err = ctx.Err()
			}
			if err != nil {
				return err
			} else if !more {
				break
			}
		}
	}
	return nil
}

func (c *cursor) gapKind() gapKind { return gapKind{c.previousStack, c.stack} }

func (c *cursor) gapSize() int32 { return int32(bits.Len64(uint64(c.start - c.previousEnd))) }

// A gauge divides gaps, for one goroutine. What it returns is valid until it is asked again.
type gauge struct {
	*survey
	*waits.Reader
	portions []portion
}

func (v *survey) newGauge() *gauge { return &gauge{survey: v, Reader: v.history.NewReader()} }

// sampled returns what the samples in the gap before a step say of it.
func (g *gauge) sampled(thread int32, c *cursor) []portion {
	if g.portions = g.portions[:0]; !c.sampled && c.start-c.previousEnd < g.Manifest.Settings.Interval {
		return g.portions
	}
	g.Placed(thread, c.previousEnd, c.start, func(stack experiment.StackID, length time.Duration) {
		if g.kinds[stack]&inMPI != 0 {
			stack = 0
		} else if stack == g.Parent(c.stack) && g.samples[stack].count == 0 && g.Threads[thread].Rank.Process.Watched {
			return // The history gives the caller what no sample explains. Where sleep is sampled too, that is only chance.
		}
		g.portions = addPortion(g.portions, g.masks[stack], float64(length))
	})
	return g.portions
}

// divide returns the best estimate of that gap.
func (g *gauge) divide(thread int32, c *cursor) []portion {
	gap := float64(c.start - c.previousEnd)
	if gap == 0 {
		return nil
	}
	_, sampled := under(g.sampled(thread, c), 0)
	trust := sampled / max(sampled+g.prior, 1)
	for i := range g.portions {
		g.portions[i].time *= trust
	}
	rest := gap - trust*sampled
	if rest <= 0 {
		return g.portions
	}
	pool := g.pools[gapKey{thread, c.gapKind(), c.gapSize()}]
	if pool == nil {
		pool = g.pools[gapKey{thread, c.gapKind(), 0}]
	}
	_, all := under(pool, 0)
	for _, p := range pool {
		g.portions = addPortion(g.portions, p.mask, rest*p.time/all)
	}
	if pool == nil {
		g.portions = addPortion(g.portions, g.masks[c.previousStack]&g.masks[c.stack], rest)
	}
	return g.portions
}
