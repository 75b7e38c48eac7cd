package sim

// Ibarrier is MPI_Ibarrier.
func (c *Comm) Ibarrier() *Request {
	c.enter("MPI_Ibarrier", Any, Any)
	s := c.meet(new(schedule), Any, 0, nothing.element(), nil)
	s.dissemination()
	return s.detach(AllToAll, Any, nothing)
}

// Ibcast is MPI_Ibcast.
func (c *Comm) Ibcast(data Buffer, root int) *Request {
	c.enter("MPI_Ibcast", root, Any)
	c.checkRank("root", root)
	s := c.meet(new(schedule), root, data.len(), data.element(), nil)
	s.broadcast(data, root)
	return s.detach(RootToAll, root, data)
}

// Iallreduce is MPI_Iallreduce.
func (c *Comm) Iallreduce(in, out Vector, combine Combiner) *Request {
	c.enter("MPI_Iallreduce", Any, Any)
	c.seedResult(in, out)
	s := c.meet(new(schedule), Any, in.len(), in.element(), nil)
	s.allreduce(out, combine)
	return s.detach(AllToAll, Any, in)
}

// background is what a rank's non-blocking collectives do while it is busy elsewhere. Their messages
// are kept for the end of a call, because a poll that finds nothing can have no operations.
type background struct {
	running    int
	unreported []Op
}

// detach runs the schedule as a non-blocking collective, and leaves the call.
func (s *schedule) detach(pattern Pattern, root int, share Buffer) *Request {
	r := s.comm.owner
	s.waiter.alarm.ring, s.observe = s.resume, r.observer.Op
	number := s.announce(OpStartCollective, pattern, root, share)
	if pattern == RootToAll {
		s.give(share, root)
	}
	s.observe = func(op Op) uint64 {
		op.Request = number
		r.background.unreported = append(r.background.unreported, op)
		return 0
	}
	s.detached = true
	r.background.running++
	s.done.number = number
	s.start()
	r.leave()
	return &s.done
}

// reportBackground adds to the current call the messages of non-blocking collectives up to the rank's
// clock. A later call could not hold them: a message's time is counted from the end of the call before.
func (r *Rank) reportBackground() {
	if r.background.running > 0 && r.job.err == nil {
		r.catchUp()
	}
	r.reportMessages()
}

func (r *Rank) reportMessages() {
	for _, op := range r.background.unreported {
		r.observer.Op(op)
	}
	r.background.unreported = r.background.unreported[:0]
}

// retireCollective hands a completed collective back to the program, after the last of its messages.
func (q *Request) retireCollective() Status {
	q.active, q.waiter = false, nil
	q.comm.owner.reportMessages()
	q.observe(OpDone)
	return emptyStatus
}
