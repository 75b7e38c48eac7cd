package sim

// Gather is MPI_Gather. Only the root's out is looked at.
func (c *Comm) Gather(in, out Vector, root int) {
	c.enter("MPI_Gather", root, Any)
	c.checkRank("root", root)
	var all blocks
	if c.rank == root {
		all = c.equalBlocks("output", out, in.len())
	}
	s := c.newSchedule(AllToRoot, root, in)
	s.linearGather(in, all, root)
	s.finish()
}

// Gatherv is MPI_Gatherv. Only the root's out and counts are looked at.
func (c *Comm) Gatherv(in, out Vector, counts []int, root int) {
	c.enter("MPI_Gatherv", root, Any)
	c.checkRank("root", root)
	var all blocks
	if c.rank == root {
		all = c.countedBlocks("output", out, counts)
	}
	s := c.newVaryingSchedule(AllToRoot, root, in, nil)
	s.linearGather(in, all, root)
	s.finish()
}

// Scatter is MPI_Scatter. Only the root's in is looked at.
func (c *Comm) Scatter(in, out Vector, root int) {
	c.enter("MPI_Scatter", root, Any)
	c.checkRank("root", root)
	var all blocks
	if c.rank == root {
		all = c.equalBlocks("input", in, out.len())
	}
	s := c.newSchedule(RootToAll, root, out)
	s.give(in, root)
	s.linearScatter(all, out, root)
	s.finish()
}

// Scatterv is MPI_Scatterv. Only the root's in and counts are looked at.
func (c *Comm) Scatterv(in Vector, counts []int, out Vector, root int) {
	c.enter("MPI_Scatterv", root, Any)
	c.checkRank("root", root)
	var all blocks
	if c.rank == root {
		all = c.countedBlocks("input", in, counts)
	}
	s := c.newVaryingSchedule(RootToAll, root, out, nil)
	s.give(in, root)
	s.linearScatter(all, out, root)
	s.finish()
}

// Allgather is MPI_Allgather.
func (c *Comm) Allgather(in, out Vector) {
	c.enter("MPI_Allgather", Any, Any)
	all := c.equalBlocks("output", out, in.len())
	s := c.newSchedule(AllToAll, Any, in)
	s.bruckAllgather(in, all)
	s.finish()
}

// Allgatherv is MPI_Allgatherv.
func (c *Comm) Allgatherv(in, out Vector, counts []int) {
	c.enter("MPI_Allgatherv", Any, Any)
	all := c.countedBlocks("output", out, counts)
	s := c.newVaryingSchedule(AllToAll, Any, in, counts)
	s.bruckAllgather(in, all)
	s.finish()
}

// Alltoall is MPI_Alltoall.
func (c *Comm) Alltoall(in, out Vector) {
	c.enter("MPI_Alltoall", Any, Any)
	count := in.len() / c.Size()
	from, to := c.equalBlocks("input", in, count), c.equalBlocks("output", out, count)
	s := c.newSchedule(AllToAll, Any, in)
	s.pairwiseExchange(from, to)
	s.finish()
}

// Alltoallv is MPI_Alltoallv.
func (c *Comm) Alltoallv(in Vector, inCounts []int, out Vector, outCounts []int) {
	c.enter("MPI_Alltoallv", Any, Any)
	from, to := c.countedBlocks("input", in, inCounts), c.countedBlocks("output", out, outCounts)
	s := c.newVaryingSchedule(AllToAll, Any, in, nil)
	s.pairwiseExchange(from, to)
	s.finish()
}

func (s *schedule) linearGather(mine Buffer, all blocks, root int) {
	if s.comm.rank == root {
		s.comm.copyOwnBlock(mine, all.of(root))
		for peer := range s.others {
			s.receive(all.of(peer), peer)
		}
	} else {
		s.send(mine, root)
	}
	s.wait()
}

func (s *schedule) linearScatter(all blocks, mine Buffer, root int) {
	if s.comm.rank != root {
		s.receive(mine, root)
		s.wait()
		return
	}
	s.comm.checkOwnBlock(all.of(root), mine)
	for peer := range s.others {
		s.send(all.of(peer), peer)
	}
	s.wait()
	s.do(func() { mine.fill(all.of(root)) }) // last, since it may overlap the others' blocks
}

// bruckAllgather doubles the blocks that a rank holds in each round. It keeps them rotated, with its
// own first, so that each message is one piece.
func (s *schedule) bruckAllgather(mine Buffer, all blocks) {
	rank, size, total := s.comm.rank, s.comm.Size(), all.len()
	rotated, start := all.copied().Vector, all.offset(rank)
	end := func(held int) int {
		if rank+held <= size {
			return all.offset(rank+held) - start
		}
		return total - start + all.offset(rank+held-size)
	}
	s.comm.copyOwnBlock(mine, rotated.part(0, end(1)))
	for held := 1; held < size; held *= 2 {
		more := min(held, size-held)
		s.receive(rotated.part(end(held), end(held+more)), s.around(held))
		s.send(rotated.part(0, end(more)), s.around(-held))
		s.wait()
	}
	s.do(func() {
		all.part(start, total).fill(rotated)
		all.part(0, start).fill(rotated.part(total-start, total))
	})
}

// pairwiseExchange sends to a rank one further ahead in each round, and receives from as far behind.
func (s *schedule) pairwiseExchange(from, to blocks) {
	from = from.copied() // the two may be the same memory
	s.comm.copyOwnBlock(from.of(s.comm.rank), to.of(s.comm.rank))
	s.repeat(s.comm.Size()-1, func(round int) {
		behind, ahead := s.around(-round-1), s.around(round+1)
		s.receive(to.of(behind), behind)
		s.send(from.of(ahead), ahead)
		s.wait()
	})
}
