package sim

// Message is a message that a matched probe has taken out of its mailbox.
type Message struct {
	comm     *Comm
	send     *Request // nil for ProcNull
	number   uint64   // the observer's
	received bool
}

// Probing is one of the four probes.
type Probing struct {
	Function string
	Polls    bool // it gives up instead of blocking
	Matches  bool // it takes the message
}

// Probe makes the call. It returns a Message only if it matches, and false from a poll that found nothing.
func (p Probing) Probe(c *Comm, from, tag int) (*Message, Status, bool) {
	c.enter(p.Function, from, tag)
	c.checkReceive(from, tag)
	var send *Request
	status := Status{Source: ProcNull, Tag: Any}
	if from != ProcNull {
		if send = c.lookFor(from, tag, p.Polls); send == nil {
			c.owner.leaveEmptyHanded()
			return nil, emptyStatus, false
		}
		status = Status{Source: send.comm.rank, Tag: send.tag, Count: send.data.len()}
	}
	var message *Message
	if p.Matches {
		message = &Message{comm: c, send: send}
	}
	op := Op{Kind: OpProbe, Comm: c.group.id, Peer: status.Source, Tag: status.Tag}
	switch {
	case send == nil:
	case p.Matches:
		c.outer.removeSend(send)
		op.Kind = OpMatch
		message.number = c.owner.observer.Op(op)
	default:
		c.owner.observer.Op(op)
	}
	c.owner.leave()
	return message, status, true
}

// lookFor returns the send that a receive would take, once it has arrived. A poll returns nil until then.
func (c *Comm) lookFor(from, tag int, polls bool) *Request {
	r := c.owner
	for {
		r.catchUp()
		switch send := c.outer.findSend(from, tag); {
		case send != nil && send.arrivesAt <= r.clock:
			return send
		case polls:
			return nil
		case send != nil:
			r.clock = send.arrivesAt // and look again, since it may be cancelled meanwhile
		default:
			c.outer.probed = true
			r.block([]*Request{{kind: receiving, active: true, comm: c, peer: from, tag: tag}})
			r.clock = max(r.clock, r.job.agenda.now)
		}
	}
}

// Recv is MPI_Mrecv.
func (m *Message) Recv(data Buffer) (Status, error) {
	return m.comm.owner.finishReceive(m.start("MPI_Mrecv", data))
}

// Irecv is MPI_Imrecv.
func (m *Message) Irecv(data Buffer) *Request {
	receive := m.start("MPI_Imrecv", data)
	m.comm.owner.leave()
	return receive
}

func (m *Message) start(function string, data Buffer) *Request {
	r := m.comm.owner
	r.enter(Call{Function: function, Peer: Any, Tag: Any})
	if m.received {
		r.reject("the message has been received already")
	}
	m.received = true
	if m.send == nil {
		return m.comm.nullRequest(receiving)
	}
	r.catchUp()
	receive := m.comm.prepareReceive(new(Request), data, Any, Any, r.clock)
	receive.number = m.number
	deliver(m.send, receive)
	return receive
}
