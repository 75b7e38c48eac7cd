package sim

import (
	"math/bits"
	"slices"
)

// Algorithms chooses among a collective's algorithms. The zero value is the binomial broadcast and
// the allreduce by recursive doubling.
type Algorithms struct {
	LinearBcast, RingAllreduce bool
}

func (s *schedule) broadcast(data Buffer, root int) {
	if s.comm.owner.job.config.Algorithms.LinearBcast {
		s.comm.owner.variables.counts[linearBcasts]++
		s.linearBroadcast(data, root)
	} else {
		s.comm.owner.variables.counts[binomialBcasts]++
		s.binomialBroadcast(data, root)
	}
}

func (s *schedule) allreduce(result Vector, combine Combiner) {
	if s.comm.owner.job.config.Algorithms.RingAllreduce {
		s.comm.owner.variables.counts[ringAllreduces]++
		s.ringAllreduce(result, combine)
	} else {
		s.comm.owner.variables.counts[doublingAllreduces]++
		s.recursiveDoubling(result, combine)
	}
}

func (s *schedule) linearBroadcast(data Buffer, root int) {
	if s.comm.rank == root {
		for peer := range s.others {
			s.send(data, peer)
		}
	} else {
		s.receive(data, root)
	}
	s.wait()
}

// dissemination is a barrier of ⌈log₂ size⌉ rounds, in which each rank signals ever more distant ones.
func (s *schedule) dissemination() {
	s.repeat(bits.Len(uint(s.comm.Size()-1)), func(round int) {
		s.receive(nothing, s.around(-1<<round))
		s.send(nothing, s.around(1<<round))
		s.wait()
	})
}

// binomialTree returns a rank's parent, Any for the root, and its children, largest subtree first.
// Each subtree is a range of ranks whatever the root, so a reduction combines them in rank order.
func binomialTree(rank, size, root int) (parent int, children []int) {
	parent = Any
	for low, high, holder := 0, size, root; high-low > 1; {
		middle := (low + high + 1) / 2
		other := low
		if holder < middle {
			other = middle
		}
		switch rank {
		case holder:
			children = append(children, other)
		case other:
			parent = holder
		}
		if (rank < middle) != (holder < middle) {
			holder = other
		}
		if rank < middle {
			high = middle
		} else {
			low = middle
		}
	}
	return parent, children
}

func (s *schedule) binomialBroadcast(data Buffer, root int) {
	parent, children := binomialTree(s.comm.rank, s.comm.Size(), root)
	if parent != Any {
		s.receive(data, parent)
		s.wait()
	}
	for _, child := range children {
		s.send(data, child)
	}
	s.wait()
}

func (s *schedule) binomialReduce(result Buffer, combine Combiner, root int) {
	parent, children := binomialTree(s.comm.rank, s.comm.Size(), root)
	if len(children) > 0 {
		absorb := s.absorber(result, combine)
		for _, child := range slices.Backward(children) {
			absorb(child)
		}
	}
	if parent != Any {
		s.send(result, parent)
		s.wait()
	}
}

// recursiveDoubling is an allreduce among a power of two of the ranks. To leave that many, the first
// few even ranks hand their data to their odd neighbours, and get the result back at the end.
func (s *schedule) recursiveDoubling(result Buffer, combine Combiner) {
	rank, size := s.comm.rank, s.comm.Size()
	rounds := bits.Len(uint(size)) - 1
	pairs := size - 1<<rounds
	paired := rank < 2*pairs
	if paired && rank%2 == 0 {
		s.send(result, rank+1)
		s.wait()
		s.receive(result, rank+1)
		s.wait()
		return
	}
	absorb := s.absorber(result, combine)
	player := max(rank-pairs, rank/2)
	if paired {
		absorb(rank - 1)
	}
	s.repeat(rounds, func(round int) {
		partner := player ^ 1<<round
		partner += min(partner+1, pairs)
		s.send(result, partner)
		absorb(partner)
	})
	if paired {
		s.repeat(1, func(int) {
			s.send(result, rank-1)
			s.wait()
		})
	}
}

// absorber returns a function that adds the steps to receive a peer's data and combine it into result.
func (s *schedule) absorber(result Buffer, combine Combiner) func(peer int) {
	theirs := result.clone()
	fromLower := func() { combine(result, theirs, result) }
	fromHigher := func() { combine(result, result, theirs) }
	return func(peer int) {
		s.receive(theirs, peer)
		s.wait()
		if peer < s.comm.rank {
			s.do(fromLower)
		} else {
			s.do(fromHigher)
		}
	}
}

// doublingScan extends a rank's inclusive result over twice as many lower ranks in each round. It does
// the same for the exclusive result, if there is one, which rank 0 leaves alone.
func (s *schedule) doublingScan(inclusive, exclusive Buffer, combine Combiner) {
	rank, size := s.comm.rank, s.comm.Size()
	theirs := inclusive.clone()
	for distance := 1; distance < size; distance *= 2 {
		if rank+distance < size {
			s.send(inclusive, rank+distance)
		}
		if rank < distance {
			s.wait()
			continue
		}
		s.receive(theirs, rank-distance)
		s.wait()
		s.do(func() {
			combine(inclusive, theirs, inclusive)
			switch {
			case exclusive == nil:
			case distance == 1:
				exclusive.fill(theirs)
			default:
				combine(exclusive, theirs, exclusive)
			}
		})
	}
}
