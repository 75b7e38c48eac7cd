package sim

import (
	"fmt"
	"time"
)

// prepareSend makes q a send that is yet to be posted.
func (c *Comm) prepareSend(q *Request, mode Mode, data Buffer, to, tag int, at time.Duration) *Request {
	bytes := data.bytes()
	*q = Request{
		kind: sending, active: true, eager: mode.isEager(bytes),
		comm: c, peer: to, tag: tag, data: data, bytes: bytes, postedAt: at,
	}
	return q
}

// prepareReceive makes q a receive that is yet to be posted.
func (c *Comm) prepareReceive(q *Request, data Buffer, from, tag int, at time.Duration) *Request {
	*q = Request{kind: receiving, active: true, comm: c, peer: from, tag: tag, data: data, postedAt: at}
	return q
}

// keepData frees the program's buffer from a send.
func (q *Request) keepData() {
	if !q.copied {
		q.data, q.copied = q.data.clone(), true
	}
}

// postSend starts a message. An eager one leaves and completes at once; any other waits for its
// receive. Latency is uniform, so matching as messages leave gives the order of their arrival.
func (m *mailbox) postSend(send *Request) {
	sender, now := send.comm.owner, send.postedAt
	if send.eager {
		send.arrivesAt = sender.transmit(send.bytes, now)
		send.settle(now)
	} else {
		send.arrivesAt = now + sender.job.config.Network.Latency
		sender.unsent++
	}
	if receive := m.takeReceive(send); receive != nil {
		deliver(send, receive)
		return
	}
	m.addSend(send)
	if m.probed {
		m.probed = false
		sender.job.agenda.set(&send.comm.group.members[send.peer].owner.waiter.alarm, now)
	}
}

// postReceive starts a receive, and returns the send that it took, if one was waiting.
func (m *mailbox) postReceive(receive *Request) *Request {
	send := m.takeSend(receive)
	if send != nil {
		deliver(send, receive)
	} else {
		m.addReceive(receive)
	}
	return send
}

// deliver moves the data of a matched pair, and settles what is left of it.
func deliver(send, receive *Request) {
	sender, receiver := send.comm.owner, receive.comm.owner
	if !receive.data.fill(send.data) {
		receiver.job.fail(fmt.Errorf("rank %d: receives []%v, but rank %d sent []%v with tag %d",
			receiver.id, receive.data.element(), sender.id, send.data.element(), send.tag))
	}
	sent, room := send.data.len(), receive.data.len()
	if sent > room {
		receive.err = fmt.Errorf("%w: rank %d sent %d elements with tag %d, and the buffer holds %d",
			ErrTruncated, sender.id, sent, send.tag, room)
	}
	receive.peer, receive.tag, receive.bytes, receive.count = send.comm.rank, send.tag, send.bytes, min(sent, room)
	send.data, receive.data = nil, nil

	now := max(send.postedAt, receive.postedAt)
	if !send.eager {
		sender.unsent--
		send.arrivesAt = sender.transmit(send.bytes, now)
		send.settle(send.arrivesAt)
	}
	receive.settle(max(now, send.arrivesAt))
}
