package sim

// partial is a block's reduction on its way round the ring. The way starts above the block's owner and
// wraps to rank 0, so the results of the higher and the lower ranks are kept apart for the sake of
// operations that do not commute. On the network it costs one block, as in a library's ring.
type partial struct {
	Buffer // of the higher ranks
	lower  Buffer
}

func newPartial(block Buffer) partial { return partial{block.clone(), block.clone()} }

func (p partial) clone() Buffer { return partial{p.Buffer.clone(), p.lower.clone()} }

func (p partial) fill(from Buffer) bool {
	source, ok := from.(partial)
	return ok && p.Buffer.fill(source.Buffer) && p.lower.fill(source.lower)
}

// ringReduceScatter passes each block once round the ring, to end at its owner, who keeps it in result.
func (s *schedule) ringReduceScatter(data blocks, result Buffer, combine Combiner) {
	rank, size := s.comm.rank, s.comm.Size()
	carried := newPartial(data.of(s.around(-1)))
	s.repeat(size-1, func(round int) {
		owner := s.around(-round - 2)
		mine := data.of(owner)
		arriving := newPartial(mine)
		s.receive(arriving, s.around(-1))
		s.send(carried, s.around(1))
		s.wait()
		s.do(func() {
			switch {
			case rank > owner:
				combine(arriving.Buffer, arriving.Buffer, mine)
			case rank == 0:
				arriving.lower.fill(mine)
			default:
				combine(arriving.lower, arriving.lower, mine)
			}
			carried = arriving
		})
	})
	s.repeat(1, func(int) {
		if rank == size-1 {
			result.fill(carried.lower)
		} else {
			combine(result, carried.lower, carried.Buffer)
		}
	})
}

// ringAllreduce is a reduce-scatter, after which the finished blocks go round the ring too.
func (s *schedule) ringAllreduce(result Vector, combine Combiner) {
	data := nearlyEqualBlocks(result, s.comm.Size())
	s.ringReduceScatter(data, data.of(s.comm.rank), combine)
	s.repeat(s.comm.Size()-1, func(round int) {
		s.receive(data.of(s.around(-round-1)), s.around(-1))
		s.send(data.of(s.around(-round)), s.around(1))
		s.wait()
	})
}
