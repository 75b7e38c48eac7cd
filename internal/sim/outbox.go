package sim

import "time"

// outboxLimit bounds the memory of a rank that runs ahead, starting operations and waiting for none.
const outboxLimit = 64

// outbox holds the non-blocking operations that a rank has started ahead of the agenda, which posts each
// when its time comes. The rank thus need not stop at every one: among thousands of ranks, it would
// find its stack and its log gone from the cache each time.
//
// A receive may even be posted late, with the operation after it, which saves an event. Its rank is
// ahead by then, and an eager sender cannot tell the difference unless it cancels.
type outbox struct {
	alarm    alarm
	waiting  queue
	length   int
	awaited  bool // the rank sleeps until it is empty
	punctual bool // a sender has cared when its receives are posted
}

// submit posts an operation, now or when everything earlier has happened.
func (r *Rank) submit(q *Request) {
	o := &r.outbox
	if o.length == outboxLimit || r.job.config.inTimeOrder {
		r.catchUp()
	}
	if o.length == 0 && !r.job.agenda.hasBefore(q.postedAt) {
		q.post()
		return
	}
	if q.eager {
		q.keepData()
	}
	o.waiting = o.waiting.with(bySource, q)
	o.length++
}

// arm sets the alarm for the first operation that cannot be late.
func (o *outbox) arm(a *agenda) {
	q := o.waiting.first
	if q == nil {
		return
	}
	for !o.punctual && q.kind == receiving && q != o.waiting.last {
		q = q.links[bySource].next
	}
	a.set(&o.alarm, q.postedAt)
}

// hurry posts the receives that are late at a time, and ends all lateness.
func (o *outbox) hurry(a *agenda, now time.Duration) {
	if o.punctual {
		return
	}
	for o.length > 0 && o.waiting.first.postedAt < now {
		o.postFirst()
	}
	o.punctual = true
	o.arm(a)
}

func (o *outbox) postFirst() {
	q := o.waiting.first
	o.waiting = o.waiting.without(bySource, q)
	o.length--
	q.post()
}

// post puts one of the program's operations into its mailbox.
func (q *Request) post() {
	if q.kind == receiving {
		q.comm.outer.postReceive(q)
		return
	}
	to := &q.comm.group.members[q.peer]
	if !q.eager {
		to.owner.outbox.hurry(&to.owner.job.agenda, q.postedAt)
	}
	if to.outer.postSend(q); q.eager && q.queued {
		q.keepData()
	}
}

// postDue posts the operations whose time has come.
func (r *Rank) postDue() {
	o, agenda := &r.outbox, &r.job.agenda
	for o.length > 0 {
		if r.job.err != nil || agenda.hasBefore(o.waiting.first.postedAt) {
			o.arm(agenda)
			return
		}
		o.postFirst()
	}
	if o.awaited && r.job.err == nil {
		o.awaited = false
		r.waiter.alarm.ring()
	}
}

// flush returns when the rank's outbox is empty.
func (r *Rank) flush() {
	if r.outbox.length > 0 {
		r.outbox.awaited = true
		r.suspend()
	}
}
