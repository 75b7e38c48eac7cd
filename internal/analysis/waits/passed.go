package waits

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/queue"
)

// shares is waiting that nobody has been charged for yet, by the stack that suffered it.
type shares []share

type share struct {
	victim experiment.StackID
	time   time.Duration
}

func (s *shares) add(victim experiment.StackID, length time.Duration) {
	for i := range *s {
		if (*s)[i].victim == victim {
			(*s)[i].time += length
			return
		}
	}
	*s = append(*s, share{victim, length})
}

func (s shares) total() (sum time.Duration) {
	for _, one := range s {
		sum += one.time
	}
	return sum
}

// passed is what later waits have passed to a thread's unsettled ones. Each share is spread evenly
// over some of the thread's waiting, from its last unsettled wait back. So, along that waiting, the shares
// flow in at a rate that drops as each runs out, and a wait takes its part in constant time even where
// a thousand workers have each passed theirs to a thousand waits of a master.
type passed struct {
	flows []flow
	// taken is the waiting that has been settled, and ends has the shares by the point of it at which they run out.
	taken time.Duration
	ends  queue.Queue[time.Duration, trickle]
}

// A trickle is one share's part of a flow.
type trickle struct {
	victim experiment.StackID
	rate   float64
}

// A flow is some shares of one victim. Its rate is inexact, so the last of them takes all that is left.
type flow struct {
	share
	rate   float64
	shares int
}

// pass spreads shares over the latest so much of the thread's unsettled waiting.
func (p *passed) pass(all shares, over time.Duration) {
	// A long chain would gather every stack that ever waited. The least of them count with the greatest.
	const mostVictims = 16
	if len(all) > mostVictims {
		slices.SortStableFunc(all, func(a, b share) int { return cmp.Compare(b.time, a.time) })
		all[0].time += all[mostVictims:].total()
		all = all[:mostVictims]
	}
	for _, one := range all {
		if one.time == 0 {
			continue
		}
		f, rate := p.flow(one.victim), float64(one.time)/float64(over)
		f.time, f.rate, f.shares = f.time+one.time, f.rate+rate, f.shares+1
		p.ends.Push(p.taken+over, 0, trickle{one.victim, rate})
	}
}

func (p *passed) flow(victim experiment.StackID) *flow {
	at := slices.IndexFunc(p.flows, func(f flow) bool { return f.victim == victim })
	if at < 0 {
		at, p.flows = len(p.flows), append(p.flows, flow{share: share{victim: victim}})
	}
	return &p.flows[at]
}

// take appends what has been passed to the thread's last unsettled wait, which is so long.
func (p *passed) take(length time.Duration, into shares) shares {
	start, end := p.taken, p.taken+length
	if p.taken = end; len(p.flows) == 0 {
		return into
	}
	draw := func(f *flow, amount float64) {
		drawn := f.time
		if f.shares > 0 {
			drawn = min(max(time.Duration(math.Round(amount)), 0), f.time)
		}
		f.time -= drawn
		into.add(f.victim, drawn)
	}
	for len(p.ends) > 0 && p.ends[0].Key <= end {
		until := p.ends[0].Key
		ended := p.ends.Pop()
		f := p.flow(ended.victim)
		f.rate, f.shares = f.rate-ended.rate, f.shares-1
		draw(f, ended.rate*float64(until-start))
	}
	if len(p.ends) == 0 {
		p.ends = nil // Each of many threads would keep room for its most.
	}
	p.flows = slices.DeleteFunc(p.flows, func(f flow) bool { return f.shares == 0 })
	for i := range p.flows {
		draw(&p.flows[i], p.flows[i].rate*float64(length))
	}
	return into
}
