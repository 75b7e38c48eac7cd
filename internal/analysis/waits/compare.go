package waits

import (
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// period is a part of a thread's life.
type period struct {
	thread   int32
	from, to time.Duration
}

// excess is what one thread did more of than another, and how long each waited meanwhile.
// Of the late one's waiting, only what has not been settled counts.
type excess struct {
	stacks                    []keyTime
	sum                       time.Duration
	lateWaiting, earlyWaiting time.Duration
}

// A comparer finds excesses. It compares paths of functions, and gives the result by stack.
type comparer struct {
	*pageReader
	// late holds the work of latePeriod, which the waiters of one collective share.
	late        tally
	latePeriod  period
	lateWaiting time.Duration
	keys        tally
	// spent and extra are by path, and zero between comparisons.
	spent, extra []time.Duration
	// found has the excess for each of waits. Their stacks lie in result.
	waits  []sweptWait
	found  []excess
	result []keyTime
}

// mostComparers bounds their memory. Settling takes one core, which more would only wait for.
const mostComparers = 4

func (h *History) newComparer(of int) *comparer {
	return &comparer{pageReader: h.newReader(mostCachedPieces / of), spent: make([]time.Duration, h.pathCount), extra: make([]time.Duration, h.pathCount)}
}

func (c *comparer) compareAll() error {
	c.found, c.result = c.found[:0], c.result[:0]
	for i := range c.waits {
		w := &c.waits[i]
		since := max(w.since, min(c.origin(w.thread), c.origin(w.cause.Thread)))
		found := c.excess(period{w.cause.Thread, since, w.until}, period{w.thread, since, w.from})
		found.lateWaiting = max(0, found.lateWaiting-max(0, w.until-max(w.causeGiven, since)))
		c.found = append(c.found, found)
	}
	return c.err
}

// origin is when a thread left MPI_Init, where ranks are first in step, or else when it began.
func (h *History) origin(thread int32) time.Duration {
	if life := &h.Threads[thread].Life; life.Initialised {
		return life.Init.End
	}
	return h.lines[thread].start
}

// work gives a thread's time in a period to stacks, and returns its waiting.
func (c *comparer) work(p period, chance uint32, give func(experiment.StackID, time.Duration)) (waited time.Duration) {
	c.sum(p.thread, p.from, p.to, &c.keys)
	for _, sum := range c.keys.list {
		if sum.key == waiting {
			waited = sum.time
		} else if sum.time > 0 {
			c.name(p.thread, sum, chance, give)
		}
	}
	c.keys.reset()
	return waited
}

func (c *comparer) excess(late, early period) (found excess) {
	// Scattering the chances keeps them out of step with a loop's own period.
	chance := uint32(uint64(late.to)*0x9e3779b97f4a7c15>>32) | 1
	if late != c.latePeriod {
		c.late.reset()
		c.latePeriod, c.lateWaiting = late, c.work(late, chance, func(stack experiment.StackID, length time.Duration) { c.late.add(key(stack), length) })
	}
	for _, entry := range c.late.list {
		c.spent[c.paths[entry.key]] += entry.time
		c.extra[c.paths[entry.key]] += entry.time
	}
	found.lateWaiting = c.lateWaiting
	found.earlyWaiting = c.work(early, chance, func(stack experiment.StackID, length time.Duration) {
		c.extra[c.paths[stack]] = max(0, c.extra[c.paths[stack]]-length)
	})
	first := len(c.result)
	for _, entry := range c.late.list {
		path := c.paths[entry.key]
		part := replay.Prorate(c.extra[path], entry.time, c.spent[path])
		c.extra[path] -= part
		if c.spent[path] -= entry.time; part > 0 {
			c.result, found.sum = append(c.result, keyTime{entry.key, part}), found.sum+part
		}
	}
	found.stacks = c.result[first:]
	return found
}
