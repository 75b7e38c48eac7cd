package sim

// Send is MPI_Send.
func (c *Comm) Send(data Buffer, to, tag int) {
	c.enter("MPI_Send", to, tag)
	send := c.startSend(data, to, tag)
	c.owner.awaitOne(send)
	send.observe(OpSend)
	c.owner.leave()
}

// Recv is MPI_Recv.
func (c *Comm) Recv(data Buffer, from, tag int) (Status, error) {
	c.enter("MPI_Recv", from, tag)
	receive := c.startReceive(data, from, tag)
	c.owner.awaitOne(receive)
	status, err := receive.retire()
	c.owner.leave()
	return status, err
}

// Isend is MPI_Isend.
func (c *Comm) Isend(data Buffer, to, tag int) *Request {
	c.enter("MPI_Isend", to, tag)
	send := c.startSend(data, to, tag)
	send.number = send.observe(OpStartSend)
	c.owner.leave()
	return send
}

// Irecv is MPI_Irecv.
func (c *Comm) Irecv(data Buffer, from, tag int) *Request {
	c.enter("MPI_Irecv", from, tag)
	receive := c.startReceive(data, from, tag)
	if from != ProcNull {
		// The request may be matched already, and then no longer holds the wildcards that were posted.
		receive.number = c.owner.observer.Op(Op{Kind: OpPost, Comm: c.group.id, Peer: from, Tag: tag})
	}
	c.owner.leave()
	return receive
}

func (c *Comm) startSend(data Buffer, to, tag int) *Request {
	c.checkTag(tag)
	if to == ProcNull {
		return c.nullRequest(sending)
	}
	c.checkRank("destination", to)
	c.owner.catchUp()
	return c.send(&c.group.members[to].outer, data, to, tag, c.owner.clock)
}

func (c *Comm) startReceive(data Buffer, from, tag int) *Request {
	if tag != Any {
		c.checkTag(tag)
	}
	if from == ProcNull {
		return c.nullRequest(receiving)
	}
	if from != Any {
		c.checkRank("source", from)
	}
	c.owner.catchUp()
	return c.receive(&c.outer, data, from, tag, c.owner.clock)
}

func (c *Comm) nullRequest(kind requestKind) *Request {
	return &Request{kind: kind, active: true, settled: true, comm: c, peer: ProcNull, tag: Any, doneAt: c.owner.clock}
}
