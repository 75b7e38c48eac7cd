package sim

import (
	"fmt"
	"time"
)

// send starts a message in the standard mode.
func (c *Comm) send(box *mailbox, data Buffer, to, tag int, now time.Duration) *Request {
	return c.sendAs(Standard, box, data, to, tag, now)
}

// sendAs starts a message to a mailbox. An eager one leaves and completes at once; any other waits
// for its receive. Latency is uniform, so matching as messages leave gives the order of their arrival.
func (c *Comm) sendAs(mode Mode, box *mailbox, data Buffer, to, tag int, now time.Duration) *Request {
	send := &Request{kind: sending, active: true, comm: c, peer: to, tag: tag, data: data, bytes: data.bytes()}
	if mode.isEager(send.bytes) {
		send.arrivesAt = c.owner.transmit(send.bytes, now)
		send.settle(now)
	}
	if receive := box.takeReceive(send); receive != nil {
		deliver(send, receive, now)
		return send
	}
	if send.settled {
		send.data = data.clone()
	} else {
		send.arrivesAt = now + c.owner.job.config.Network.Latency
	}
	box.addSend(send)
	if box.probed {
		box.probed = false
		c.owner.job.agenda.set(&c.group.members[to].owner.waiter.alarm, now)
	}
	return send
}

// receive posts a receive in one of the communicator's mailboxes.
func (c *Comm) receive(box *mailbox, data Buffer, from, tag int, now time.Duration) *Request {
	receive := &Request{kind: receiving, active: true, comm: c, peer: from, tag: tag, data: data}
	if send := box.takeSend(receive); send != nil {
		deliver(send, receive, now)
	} else {
		box.addReceive(receive)
	}
	return receive
}

// deliver moves the data of a matched pair, and settles what is left of it.
func deliver(send, receive *Request, now time.Duration) {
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

	if !send.settled {
		send.arrivesAt = sender.transmit(send.bytes, now)
		send.settle(send.arrivesAt)
	}
	receive.settle(max(now, send.arrivesAt))
}
