package waiting

import (
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
)

type stackTime struct {
	stack experiment.StackID
	time  time.Duration
}

// stackTally adds up time by stack, and empties in proportion to what it holds.
type stackTally struct {
	list []stackTime
	// places has, for each stack, one more than its index in list, or zero.
	places []int32
}

func newStackTally(e *experiment.Experiment) *stackTally {
	return &stackTally{places: make([]int32, e.StackCount())}
}

func (t *stackTally) add(stack experiment.StackID, length time.Duration) {
	if t.places[stack] == 0 {
		t.list = append(t.list, stackTime{stack: stack})
		t.places[stack] = int32(len(t.list))
	}
	t.list[t.places[stack]-1].time += length
}

func (t *stackTally) reset() {
	for _, entry := range t.list {
		t.places[entry.stack] = 0
	}
	t.list = t.list[:0]
}

// period is a part of a thread's life.
type period struct {
	line     *timeline
	from, to time.Duration
}

// comparer finds what one thread did more of than another. It compares paths of functions, since
// two threads' samples in the same code fall on different instructions.
type comparer struct {
	// paths gives each stack the number of its path.
	paths []int32
	// late holds the work of latePeriod, which the waiters of one collective share.
	late       *stackTally
	latePeriod period
	early      *stackTally
	// spent and extra are by path, and zero between comparisons.
	spent, extra []time.Duration
	result       []stackTime
}

func newComparer(e *experiment.Experiment) *comparer {
	type step struct {
		parent   int32
		function string
	}
	numbers := map[step]int32{}
	paths := make([]int32, e.StackCount())
	for stack := experiment.StackID(1); int(stack) < len(paths); stack++ {
		path := paths[e.Parent(stack)]
		for _, frame := range slices.Backward(e.Leaf(stack)) {
			next := step{path, frame.Function}
			if numbers[next] == 0 {
				numbers[next] = int32(len(numbers) + 1)
			}
			path = numbers[next]
		}
		paths[stack] = path
	}
	return &comparer{
		paths: paths, late: newStackTally(e), early: newStackTally(e),
		spent: make([]time.Duration, len(numbers)+1), extra: make([]time.Duration, len(numbers)+1),
	}
}

// excess returns the late thread's extra work by stack, valid until the next call, and its sum.
func (c *comparer) excess(late, early period) (excesses []stackTime, sum time.Duration) {
	if late != c.latePeriod {
		c.latePeriod = late
		c.late.reset()
		late.line.work(late.from, late.to, c.late)
	}
	c.early.reset()
	early.line.work(early.from, early.to, c.early)
	for _, entry := range c.late.list {
		c.spent[c.paths[entry.stack]] += entry.time
		c.extra[c.paths[entry.stack]] += entry.time
	}
	for _, entry := range c.early.list {
		path := c.paths[entry.stack]
		c.extra[path] = max(0, c.extra[path]-entry.time)
	}
	c.result = c.result[:0]
	for _, entry := range c.late.list {
		path := c.paths[entry.stack]
		part := prorate(c.extra[path], entry.time, c.spent[path])
		c.extra[path] -= part
		c.spent[path] -= entry.time
		if part > 0 {
			c.result = append(c.result, stackTime{entry.stack, part})
			sum += part
		}
	}
	return c.result, sum
}
