package sim

import "fmt"

// plan is what a persistent request does at each start. Each makes a Request of its own, because the
// message of the last one may still be in a mailbox.
type plan struct {
	open   func() *Request // nil once freed
	latest *Request
}

// current returns the operation that a handle stands for, which may be nil.
func (q *Request) current() *Request {
	if q != nil && q.plan != nil {
		return q.plan.latest
	}
	return q
}

// SendInit is MPI_Send_init, MPI_Ssend_init or MPI_Bsend_init.
func (c *Comm) SendInit(mode Mode, data Buffer, to, tag int) *Request {
	c.enter(sendFunctions[mode].persistent, to, tag)
	c.checkSend(to, tag)
	c.owner.leave()
	return &Request{comm: c, plan: &plan{open: func() *Request { return c.openSend(mode, data, to, tag) }}}
}

// RecvInit is MPI_Recv_init.
func (c *Comm) RecvInit(data Buffer, from, tag int) *Request {
	c.enter("MPI_Recv_init", from, tag)
	c.checkReceive(from, tag)
	c.owner.leave()
	return &Request{comm: c, plan: &plan{open: func() *Request { return c.openReceive(data, from, tag) }}}
}

// Start is MPI_Start or MPI_Startall.
func Start(function string, requests ...*Request) error {
	r, err := enterOn(function, requests...)
	if r == nil {
		return err
	}
	for i, q := range requests {
		switch {
		case q.plan == nil:
			r.reject("request %d is not persistent", i)
		case q.plan.open == nil:
			r.reject("request %d has been freed", i)
		case q.plan.latest.isActive():
			r.reject("request %d is active already", i)
		}
		q.plan.latest = q.plan.open()
	}
	r.leave()
	return nil
}

// Cancel is MPI_Cancel. It succeeds if the operation is still unmatched.
func Cancel(handle *Request) error {
	r, err := enterOn("MPI_Cancel", handle)
	if r == nil {
		return err
	}
	r.catchUp()
	q := r.pointToPoint(handle)
	if q.isActive() && q.queued && q.kind == sending {
		q.comm.group.members[q.peer].owner.outbox.hurry(&r.job.agenda, r.clock)
	}
	if q.isActive() && q.queued {
		if q.kind == sending {
			q.comm.group.members[q.peer].outer.removeSend(q)
			if !q.eager {
				r.unsent--
			}
		} else {
			q.comm.outer.removeReceive(q)
		}
		q.cancelled, q.data = true, nil
		q.settle(r.clock)
	}
	r.leave()
	return nil
}

// Free is MPI_Request_free. An operation under way goes on.
func Free(handle *Request) error {
	r, err := enterOn("MPI_Request_free", handle)
	if r == nil {
		return err
	}
	if q := r.pointToPoint(handle); q.isActive() {
		q.active = false
		if q.cancelled {
			q.observe(OpCancelled)
		} else {
			q.observe(OpFreed)
		}
	}
	if handle.plan != nil {
		*handle.plan = plan{}
	}
	r.leave()
	return nil
}

// pointToPoint returns the operation of a handle, which must not be a collective's.
func (r *Rank) pointToPoint(handle *Request) *Request {
	if handle.kind == collecting {
		r.reject("not allowed on the request of a collective")
	}
	return handle.current()
}

// enterOn starts a call on requests, and returns its rank. It returns none if there is no call to make.
func enterOn(function string, requests ...*Request) (*Rank, error) {
	r := caller(nil)
	for i, q := range requests {
		if q == nil {
			return nil, fmt.Errorf("%s: request %d is nil", function, i)
		}
		r = q.comm.owner.job.running
	}
	if r == nil {
		return nil, nil
	}
	r.enter(Call{Function: function, Peer: Any, Tag: Any})
	for i, q := range requests {
		if q.comm.owner != r {
			r.reject("request %d belongs to rank %d", i, q.comm.owner.id)
		}
	}
	return r, nil
}
