package sim

// mailbox pairs the sends to one rank with its receives, in MPI's order. Queues by source keep the
// cost of a match independent of how many other ranks have something pending.
type mailbox struct {
	sends    queues // unmatched, by source
	arrivals queue  // the same sends, all together
	receives queues // unmatched, by source or Any
	posted   uint64
	probed   bool // its rank is blocked in a probe
	listed   bool // in its job's mailboxes
}

// findSend returns the oldest send that a receive would accept, or nil.
func (m *mailbox) findSend(from, tag int) *Request {
	if from == Any {
		return m.arrivals.find(byArrival, tag)
	}
	return m.sends.of(from).find(bySource, tag)
}

// takeSend removes and returns the oldest send that a receive accepts, or nil.
func (m *mailbox) takeSend(receive *Request) *Request {
	send := m.findSend(receive.peer, receive.tag)
	if send != nil {
		m.removeSend(send)
	}
	return send
}

func (m *mailbox) removeSend(send *Request) {
	send.queued = false
	m.arrivals = m.arrivals.without(byArrival, send)
	m.sends.remove(send.comm.rank, send)
}

func (m *mailbox) removeReceive(receive *Request) {
	receive.queued = false
	m.receives.remove(receive.peer, receive)
}

// takeReceive removes and returns the oldest receive that accepts a send, or nil.
func (m *mailbox) takeReceive(send *Request) *Request {
	receive := m.receives.of(send.comm.rank).find(bySource, send.tag)
	if wild := m.receives.of(Any).find(bySource, send.tag); wild != nil && (receive == nil || wild.order < receive.order) {
		receive = wild
	}
	if receive != nil {
		m.removeReceive(receive)
	}
	return receive
}

func (m *mailbox) addSend(send *Request) {
	if !m.listed && m == &send.comm.group.members[send.peer].outer {
		job := send.comm.owner.job
		m.listed, job.mailboxes = true, append(job.mailboxes, m)
	}
	send.queued = true
	m.arrivals = m.arrivals.with(byArrival, send)
	m.sends.add(send.comm.rank, send)
}

func (m *mailbox) addReceive(receive *Request) {
	receive.queued = true
	m.posted++
	receive.order = m.posted
	m.receives.add(receive.peer, receive)
}

// chain picks one of the two queues that a request can be in at once.
type chain int

const (
	bySource chain = iota
	byArrival
)

type link struct{ previous, next *Request }

// queue is a list of requests, linked through the requests so that queueing allocates nothing.
type queue struct{ first, last *Request }

func (q queue) find(c chain, tag int) *Request {
	request := q.first
	for request != nil && request.tag != tag && request.tag != Any && tag != Any {
		request = request.links[c].next
	}
	return request
}

func (q queue) with(c chain, request *Request) queue {
	if q.first == nil {
		return queue{request, request}
	}
	q.last.links[c].next, request.links[c].previous = request, q.last
	return queue{q.first, request}
}

func (q queue) without(c chain, request *Request) queue {
	l := request.links[c]
	request.links[c] = link{}
	if l.previous == nil {
		q.first = l.next
	} else {
		l.previous.links[c].next = l.next
	}
	if l.next == nil {
		q.last = l.previous
	} else {
		l.next.links[c].previous = l.previous
	}
	return q
}

// queues holds a queue for each source that has anything pending. There are seldom more than a few, and
// those are kept in place, because with thousands of ranks a map costs several cache misses a message.
type queues struct {
	few [3]struct {
		source int
		queue
	}
	rest    map[int]queue
	spilled bool // rest is not empty
}

func (qs *queues) of(source int) queue {
	for _, slot := range &qs.few {
		if slot.first != nil && slot.source == source {
			return slot.queue
		}
	}
	if qs.spilled {
		return qs.rest[source]
	}
	return queue{}
}

// length counts the requests of all sources.
func (qs *queues) length() (n int) {
	count := func(q queue) {
		for request := q.first; request != nil; request = request.links[bySource].next {
			n++
		}
	}
	for _, slot := range &qs.few {
		count(slot.queue)
	}
	for _, q := range qs.rest {
		count(q)
	}
	return n
}

func (qs *queues) put(source int, q queue) {
	free := -1
	for i := range qs.few {
		if slot := &qs.few[i]; slot.first == nil {
			free = i
		} else if slot.source == source {
			slot.queue = q
			return
		}
	}
	switch {
	case q.first == nil:
		delete(qs.rest, source)
		qs.spilled = len(qs.rest) > 0
	case free >= 0 && qs.of(source).first == nil:
		qs.few[free].source, qs.few[free].queue = source, q
	case qs.rest == nil:
		qs.rest, qs.spilled = map[int]queue{source: q}, true
	default:
		qs.rest[source], qs.spilled = q, true
	}
}

func (qs *queues) add(source int, request *Request) {
	qs.put(source, qs.of(source).with(bySource, request))
}

func (qs *queues) remove(source int, request *Request) {
	qs.put(source, qs.of(source).without(bySource, request))
}
