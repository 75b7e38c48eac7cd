package sim

// Mode says when a send may complete.
type Mode uint8

// The modes of sending.
const (
	Standard    Mode = iota // at once up to EagerLimit, and otherwise like Synchronous
	Synchronous             // when the message has been received
	Buffered                // at once
)

func (m Mode) isEager(bytes int64) bool { return m == Buffered || m == Standard && bytes <= EagerLimit }

var sendFunctions = [...]struct{ blocking, immediate, persistent string }{
	Standard:    {"MPI_Send", "MPI_Isend", "MPI_Send_init"},
	Synchronous: {"MPI_Ssend", "MPI_Issend", "MPI_Ssend_init"},
	Buffered:    {"MPI_Bsend", "MPI_Ibsend", "MPI_Bsend_init"},
}

// Send is MPI_Send, MPI_Ssend or MPI_Bsend.
func (c *Comm) Send(mode Mode, data Buffer, to, tag int) {
	c.enter(sendFunctions[mode].blocking, to, tag)
	send := c.newSend(mode, data, to, tag).postNow()
	c.owner.awaitOne(send)
	send.observe(OpSend)
	c.owner.leave()
}

// Recv is MPI_Recv.
func (c *Comm) Recv(data Buffer, from, tag int) (Status, error) {
	c.enter("MPI_Recv", from, tag)
	return c.owner.finishReceive(c.newReceive(data, from, tag).postNow())
}

// Sendrecv is MPI_Sendrecv.
func (c *Comm) Sendrecv(out Buffer, to, sendTag int, in Buffer, from, receiveTag int) (Status, error) {
	c.enter("MPI_Sendrecv", from, receiveTag)
	return c.sendAndReceive(out, to, sendTag, in, from, receiveTag)
}

// SendrecvReplace is MPI_Sendrecv_replace.
func (c *Comm) SendrecvReplace(data Buffer, to, sendTag, from, receiveTag int) (Status, error) {
	c.enter("MPI_Sendrecv_replace", from, receiveTag)
	return c.sendAndReceive(data.clone(), to, sendTag, data, from, receiveTag)
}

func (c *Comm) sendAndReceive(out Buffer, to, sendTag int, in Buffer, from, receiveTag int) (Status, error) {
	c.checkSend(to, sendTag) // a rejected call must not have taken a message
	receive := c.newReceive(in, from, receiveTag).postNow()
	send := c.newSend(Standard, out, to, sendTag).postNow()
	c.owner.awaitAll([]*Request{receive, send})
	send.observe(OpSend)
	return c.owner.finishReceive(receive)
}

// finishReceive waits for a receive, and leaves the call.
func (r *Rank) finishReceive(receive *Request) (Status, error) {
	r.awaitOne(receive)
	status, err := receive.retire()
	r.leave()
	return status, err
}

// Isend is MPI_Isend, MPI_Issend or MPI_Ibsend.
func (c *Comm) Isend(mode Mode, data Buffer, to, tag int) *Request {
	c.enter(sendFunctions[mode].immediate, to, tag)
	send := c.openSend(mode, data, to, tag)
	c.owner.leave()
	return send
}

// Irecv is MPI_Irecv.
func (c *Comm) Irecv(data Buffer, from, tag int) *Request {
	c.enter("MPI_Irecv", from, tag)
	receive := c.openReceive(data, from, tag)
	c.owner.leave()
	return receive
}

// openSend starts a send that outlives the call.
func (c *Comm) openSend(mode Mode, data Buffer, to, tag int) *Request {
	send := c.newSend(mode, data, to, tag)
	if to != ProcNull {
		c.owner.submit(send)
	}
	send.number = send.observe(OpStartSend)
	return send
}

// openReceive starts a receive that outlives the call.
func (c *Comm) openReceive(data Buffer, from, tag int) *Request {
	receive := c.newReceive(data, from, tag)
	if from != ProcNull {
		c.owner.submit(receive)
		// The request may be matched already, and then no longer holds the wildcards that were posted.
		receive.number = c.owner.observer.Op(Op{Kind: OpPost, Comm: c.group.id, Peer: from, Tag: tag})
	}
	return receive
}

// postNow posts the operation of a blocking call.
func (q *Request) postNow() *Request {
	if q.peer != ProcNull {
		q.comm.owner.catchUp()
		q.post()
	}
	return q
}

func (c *Comm) newSend(mode Mode, data Buffer, to, tag int) *Request {
	c.checkSend(to, tag)
	if to == ProcNull {
		return c.nullRequest(sending)
	}
	send := c.prepareSend(new(Request), mode, data, to, tag, c.owner.clock)
	if send.eager {
		c.owner.variables.counts[eagerSends]++
	} else {
		c.owner.variables.counts[rendezvousSends]++
	}
	return send
}

func (c *Comm) newReceive(data Buffer, from, tag int) *Request {
	c.checkReceive(from, tag)
	if from == ProcNull {
		return c.nullRequest(receiving)
	}
	return c.prepareReceive(new(Request), data, from, tag, c.owner.clock)
}

func (c *Comm) checkSend(to, tag int) {
	c.checkTag(tag)
	if to != ProcNull {
		c.checkRank("destination", to)
	}
}

func (c *Comm) checkReceive(from, tag int) {
	if tag != Any {
		c.checkTag(tag)
	}
	if from != Any && from != ProcNull {
		c.checkRank("source", from)
	}
}

func (c *Comm) nullRequest(kind requestKind) *Request {
	return &Request{kind: kind, active: true, settled: true, comm: c, peer: ProcNull, tag: Any, doneAt: c.owner.clock}
}
