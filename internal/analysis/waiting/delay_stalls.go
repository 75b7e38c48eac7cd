package waiting

import (
	"sort"
	"time"
)

type victimShare struct {
	victim Place
	time   time.Duration
}

// debts is waiting that nobody has been charged for yet, by the stack that suffered it.
type debts []victimShare

func (d *debts) add(share victimShare) {
	for i := range *d {
		if (*d)[i].victim.Stack == share.victim.Stack {
			(*d)[i].time += share.time
			return
		}
	}
	*d = append(*d, share)
}

func (d debts) total() (sum time.Duration) {
	for _, share := range d {
		sum += share.time
	}
	return sum
}

// draw removes exactly amount, from each victim in proportion.
func (d debts) draw(amount time.Duration, receive func(victimShare)) {
	whole := d.total()
	for i := 0; amount > 0; i++ {
		part := prorate(amount, d[i].time, whole)
		amount, whole = amount-part, whole-d[i].time
		if part > 0 {
			d[i].time -= part
			receive(victimShare{d[i].victim, part})
		}
	}
}

// stall is when a thread waited, and how long it had waited before.
type stall struct{ start, end, earlier time.Duration }

// stalls has one thread's waits, in order and disjoint, and the debts passed to them.
type stalls struct {
	list []stall
	sum  time.Duration
	// open counts the waits, from the first, that are not settled yet.
	open int
	// owed[level][i] is shared by the waits from i<<level up to (i+1)<<level, so that passing a
	// debt to many waits, as a master's workers do, takes logarithmic time.
	owed [][]debts
}

func (s *stalls) add(start, end time.Duration) {
	s.list = append(s.list, stall{start, end, s.sum})
	s.sum += end - start
	s.open++
}

// before counts the waits that began before a moment.
func (s *stalls) before(moment time.Duration) int {
	return sort.Search(len(s.list), func(i int) bool { return s.list[i].start >= moment })
}

// sumOfFirst returns the length of the first n waits.
func (s *stalls) sumOfFirst(n int) time.Duration {
	if n >= len(s.list) {
		return s.sum
	}
	return s.list[n].earlier
}

// sumUntil returns the waiting before a moment.
func (s *stalls) sumUntil(moment time.Duration) time.Duration {
	n := s.before(moment)
	if n == 0 {
		return 0
	}
	return s.sumOfFirst(n) - max(0, s.list[n-1].end-moment)
}

func (s *stalls) time(from, to time.Duration) time.Duration {
	return max(0, s.sumUntil(to)-s.sumUntil(from))
}

// openRange returns the unsettled waiting in a period, as positions in the sum of all waiting.
func (s *stalls) openRange(from, to time.Duration) (low, high time.Duration) {
	low = s.sumUntil(from)
	return low, max(low, min(s.sumUntil(to), s.sumOfFirst(s.open)))
}

func (s *stalls) openTime(from, to time.Duration) time.Duration {
	low, high := s.openRange(from, to)
	return high - low
}

// pass divides a debt among the unsettled waits of a period, which must have some, by their time in it.
func (s *stalls) pass(from, to time.Duration, debt debts) {
	low, high := s.openRange(from, to)
	for i := max(0, s.before(from)-1); low < high; {
		level := 0
		for s.sumOfFirst(i) == low && i%(2<<level) == 0 && i+2<<level <= s.open && s.sumOfFirst(i+2<<level) <= high {
			level++
		}
		next := min(high, s.sumOfFirst(i+1<<level))
		debt.draw(prorate(debt.total(), next-low, high-low), s.node(level, i>>level).add)
		i, low = i+1<<level, next
	}
}

func (s *stalls) node(level, i int) *debts {
	for len(s.owed) <= level {
		s.owed = append(s.owed, make([]debts, len(s.list)>>len(s.owed)+1))
	}
	return &s.owed[level][i]
}

// take settles a wait, and returns what was passed to it.
func (s *stalls) take(wait int) debts {
	s.open = min(s.open, wait)
	for level := len(s.owed) - 1; level >= 0; level-- {
		i := wait >> level
		debt := s.owed[level][i]
		if debt == nil {
			continue
		}
		s.owed[level][i] = nil
		if level == 0 {
			return debt
		}
		low, middle, high := s.sumOfFirst(i<<level), s.sumOfFirst((2*i+1)<<(level-1)), s.sumOfFirst((i+1)<<level)
		debt.draw(prorate(debt.total(), middle-low, high-low), s.node(level-1, 2*i).add)
		debt.draw(debt.total(), s.node(level-1, 2*i+1).add)
	}
	return nil
}
