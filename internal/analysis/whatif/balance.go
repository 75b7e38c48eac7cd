package whatif

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"
)

// To share a function's time step by step, the ranks' steps must be told apart. A step is a gap between two calls
// where the function runs on any rank, and each rank's n-th such gap gets the mean of all the n-th. Where ranks have
// different numbers of them, they are matched in proportion. A rank with none does its share as the others do theirs.

// A balance is one function's steps, in one job.
type balance struct {
	kinds map[gapKind]bool
	// counts has the number of steps of each rank's main thread.
	counts map[int32]int64
	// due is the mean time before each step, and after the last. Many steps are kept as fewer. begins is when each did.
	due    []float64
	begins []time.Duration
}

const mostSteps = 1 << 16

// Gaps may be told apart by both their calls, or by one, as when ranks come from different calls to the same.
var likenesses = []func(gapKind) gapKind{
	func(k gapKind) gapKind { return k },
	func(k gapKind) gapKind { return gapKind{before: k.before} },
	func(k gapKind) gapKind { return gapKind{after: k.after} },
}

// newBalances returns them by function and job. It takes the likeness by which the ranks' counts agree best.
func (v *survey) newBalances() (all [][]balance) {
	for i := range v.evidence {
		var best []balance
		for _, like := range likenesses {
			if jobs := v.countSteps(v.findSteps(1<<i, like)); best == nil || unevenness(jobs) < unevenness(best) {
				best = jobs
			}
		}
		for job := range best {
			steps := min(slices.Max(append(slices.Collect(maps.Values(best[job].counts)), 0)), mostSteps)
			best[job].due, best[job].begins = make([]float64, steps+1), slices.Repeat([]time.Duration{math.MaxInt64}, int(steps))
		}
		all = append(all, best)
	}
	return all
}

// findSteps returns the kinds of gap that are like those in which a function runs.
func (v *survey) findSteps(function mask, like func(gapKind) gapKind) map[gapKind]bool {
	// Samples that strayed would make steps of gaps in which it never runs.
	const leastShare = 0.01
	spent, whole, kinds := map[gapKind]float64{}, 0.0, map[gapKind]bool{}
	for key, pool := range v.pools {
		if own, _ := under(pool, function); key.size == 0 && own > 0 {
			spent[like(key.gapKind)] += own
			whole += own
		}
	}
	for key := range v.counts {
		if own := spent[like(key.gapKind)]; own > 0 && own >= leastShare*whole/float64(len(spent)) {
			kinds[key.gapKind] = true
		}
	}
	return kinds
}

func (v *survey) countSteps(kinds map[gapKind]bool) []balance {
	jobs := make([]balance, len(v.Jobs))
	for job := range jobs {
		jobs[job] = balance{kinds: kinds, counts: map[int32]int64{}}
	}
	for _, rank := range v.Ranks {
		if main := rank.Main(); main != nil {
			jobs[rank.Process.Job].counts[main.Index] = 0
		}
	}
	for key, count := range v.counts {
		if thread := v.Threads[key.thread]; kinds[key.gapKind] && thread == thread.Rank.Main() {
			jobs[thread.Rank.Process.Job].counts[key.thread] += count
		}
	}
	return jobs
}

// unevenness adds up by how many steps ranks fall short of the most.
func unevenness(jobs []balance) (short int64) {
	for _, b := range jobs {
		var most, sum int64
		for _, count := range b.counts {
			most, sum = max(most, count), sum+count
		}
		short += most*int64(len(b.counts)) - sum
	}
	return short
}

// measure adds up each function's time, and returns its balances.
func (v *survey) measure(ctx context.Context) ([][]balance, error) {
	balances, g := v.newBalances(), v.newGauge()
	var places []place
	last, sums := int32(-1), make([]float64, len(balances))
	err := v.eachGap(ctx, func(thread int32, c *cursor) error {
		if thread != last {
			last, places = thread, v.newPlaces(balances, thread)
		}
		portions := g.divide(thread, c)
		for i := range places {
			own, _ := under(portions, 1<<i)
			if p := &places[i]; p.isStep(c) {
				p.add(own, c.previousEnd)
			} else if p.balance == nil {
				v.evidence[i].Aside += time.Duration(own)
			}
			sums[i] += own
		}
		return g.Err()
	})
	for i, jobs := range balances {
		v.evidence[i].Time = time.Duration(sums[i])
		for _, b := range jobs {
			for step := 1; step < len(b.due); step++ {
				b.due[step] = b.due[step-1] + b.due[step]/float64(len(b.counts))
			}
		}
	}
	return balances, err
}

// A place is how far a thread has come through a balance. One that takes no part has none.
type place struct {
	*balance
	done, count int64
}

func (v *survey) newPlaces(balances [][]balance, thread int32) []place {
	places := make([]place, len(balances))
	for i, jobs := range balances {
		b := &jobs[v.Threads[thread].Rank.Process.Job]
		if count, isMain := b.counts[thread]; isMain {
			places[i] = place{balance: b, count: count}
		}
	}
	return places
}

func (p *place) isStep(c *cursor) bool { return p.count > 0 && p.kinds[c.gapKind()] }

// next returns the part of the job's steps that the thread's next stands for.
func (p *place) next() (from, to float64) {
	p.done++
	scale := float64(len(p.begins)) / float64(p.count)
	return float64(p.done-1) * scale, min(float64(p.done)*scale, float64(len(p.begins)))
}

func (p *place) add(length float64, begin time.Duration) {
	from, to := p.next()
	for step := int(from); float64(step) < to; step++ {
		p.due[step+1] += length * (min(to, float64(step+1)) - max(from, float64(step))) / (to - from)
		p.begins[step] = min(p.begins[step], begin)
	}
}

// excess returns by how much the gap before a step, with so much of the function, is above the thread's share.
func (p *place) excess(c *cursor, own float64) float64 {
	switch {
	case p.isStep(c):
		from, to := p.next()
		return own - (p.dueBy(to) - p.dueBy(from))
	case p.balance == nil || p.count > 0:
		return 0
	}
	from := p.done
	for int(p.done) < len(p.begins) && p.begins[p.done] < c.end {
		p.done++
	}
	return p.due[from] - p.due[p.done]
}

func (b *balance) dueBy(position float64) float64 {
	step := min(int(position), len(b.begins)-1)
	return b.due[step] + (position-float64(step))*(b.due[step+1]-b.due[step])
}
