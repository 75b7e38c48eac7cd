package sim

// Barrier is MPI_Barrier.
func (c *Comm) Barrier() {
	c.enter("MPI_Barrier", Any, Any)
	s := c.newSchedule(AllToAll, Any, nothing)
	s.finishTogether(0, (*schedule).dissemination)
}

// finalize is MPI_Finalize: a barrier whose messages, not being the program's, go unobserved.
func (c *Comm) finalize() {
	c.enter("MPI_Finalize", Any, Any)
	s := c.newSchedule(AllToAll, Any, nothing)
	s.observe = unobserved{}.Op
	s.finishTogether(0, (*schedule).dissemination)
	c.owner.stopComputing()
}

// Bcast is MPI_Bcast.
func (c *Comm) Bcast(data Buffer, root int) {
	c.enter("MPI_Bcast", root, Any)
	c.checkRank("root", root)
	s := c.newSchedule(RootToAll, root, data)
	s.give(data, root)
	s.broadcast(data, root)
	s.finish()
}

// Reduce is MPI_Reduce. Only the root's out is looked at.
func (c *Comm) Reduce(in, out Buffer, combine Combiner, root int) {
	c.enter("MPI_Reduce", root, Any)
	c.checkRank("root", root)
	if c.rank == root {
		c.seedResult(in, out)
	} else {
		out = in.clone()
	}
	s := c.newSchedule(AllToRoot, root, in)
	s.binomialReduce(out, combine, root)
	s.finish()
}

// Allreduce is MPI_Allreduce.
func (c *Comm) Allreduce(in, out Vector, combine Combiner) {
	c.enter("MPI_Allreduce", Any, Any)
	c.seedResult(in, out)
	s := c.newSchedule(AllToAll, Any, in)
	s.finishTogether(out.bytes(), func(s *schedule) { s.allreduce(out, combine) })
}

// Scan is MPI_Scan.
func (c *Comm) Scan(in, out Buffer, combine Combiner) {
	c.enter("MPI_Scan", Any, Any)
	c.seedResult(in, out)
	s := c.newSchedule(Prefix, Any, in)
	s.doublingScan(out, nil, combine)
	s.finish()
}

// Exscan is MPI_Exscan. Rank 0's out is not looked at.
func (c *Comm) Exscan(in, out Buffer, combine Combiner) {
	c.enter("MPI_Exscan", Any, Any)
	if c.rank > 0 {
		c.seedResult(in, out)
	}
	s := c.newSchedule(Prefix, Any, in)
	s.doublingScan(in.clone(), out, combine)
	s.finish()
}

// ReduceScatter is MPI_Reduce_scatter.
func (c *Comm) ReduceScatter(in, out Vector, counts []int, combine Combiner) {
	c.enter("MPI_Reduce_scatter", Any, Any)
	data := c.countedBlocks("input", in, counts)
	s := c.newVaryingSchedule(AllToAll, Any, in, counts)
	c.checkOwnBlock(data.of(c.rank), out)
	s.ringReduceScatter(data, out, combine)
	s.finish()
}

// seedResult starts a reduction's result as the rank's own contribution.
func (c *Comm) seedResult(in, out Buffer) {
	if in.len() != out.len() {
		c.owner.reject("the input has %d elements, but the output has %d", in.len(), out.len())
	}
	out.fill(in)
}
