package sim

import (
	"errors"
	"fmt"
	"time"
)

// ErrTruncated says that a message was longer than the buffer of its receive.
var ErrTruncated = errors.New("message truncated")

// Status describes a received message.
type Status struct {
	Source, Tag, Count int
	Cancelled          bool
}

var emptyStatus = Status{Source: Any, Tag: Any}

type requestKind uint8

const (
	sending requestKind = iota
	receiving
	collecting
)

// Request is a send, a receive or a collective. An unmatched send stands for its message in a mailbox.
type Request struct {
	kind      requestKind
	active    bool // the program has yet to retire it
	settled   bool // doneAt is known
	queued    bool // in a mailbox, unmatched
	cancelled bool
	eager     bool  // a send that does not wait for its receive
	copied    bool  // data is its own
	plan      *plan // of a persistent request, which is never active itself
	comm      *Comm
	peer, tag int // once a receive is matched, those of its message
	data      Buffer
	count     int   // elements received
	bytes     int64 // of the message
	err       error
	postedAt  time.Duration
	doneAt    time.Duration
	arrivesAt time.Duration // of an eager message, or of the envelope of one that waits
	waiter    *waiter
	number    uint64 // the observer's
	order     uint64 // of a receive in its mailbox
	links     [2]link
}

// settle fixes when the request completes, which is never before the agenda's present.
func (q *Request) settle(at time.Duration) {
	q.settled, q.doneAt = true, at
	if w := q.waiter; w != nil {
		q.waiter = nil
		w.notify(&q.comm.owner.job.agenda, at)
	}
}

func (q *Request) isActive() bool { return q != nil && q.active }

func (q *Request) isDone() bool { return q.settled && q.doneAt <= q.comm.owner.clock }

// observe tells the owner's observer of an operation on the request.
func (q *Request) observe(kind OpKind) uint64 {
	if q.peer == ProcNull {
		return 0
	}
	return q.comm.owner.observer.Op(Op{
		Kind: kind, Comm: q.comm.group.id, Peer: q.peer, Tag: q.tag, Bytes: q.bytes, Request: q.number,
	})
}

// retire hands a completed request back to the program.
func (q *Request) retire() (Status, error) {
	if q.kind == collecting {
		return q.retireCollective(), nil
	}
	q.active, q.waiter = false, nil
	if q.cancelled {
		q.observe(OpCancelled)
		return Status{Source: Any, Tag: Any, Cancelled: true}, nil
	}
	if q.kind == sending {
		q.observe(OpDone)
		return emptyStatus, nil
	}
	status := Status{Source: q.peer, Tag: q.tag, Count: q.count}
	switch {
	case q.err != nil:
		q.observe(OpFailed)
		return status, fmt.Errorf("%s: %w", q.comm.owner.call.Function, q.err)
	case q.number == 0:
		q.observe(OpReceive)
	default:
		q.observe(OpReceived)
	}
	return status, nil
}

// requestPool recycles the requests inside collectives, which the program never sees.
type requestPool []*Request

func (p *requestPool) get() *Request {
	last := len(*p) - 1
	if last < 0 {
		return new(Request)
	}
	q := (*p)[last]
	*p = (*p)[:last]
	return q
}

func (p *requestPool) put(q *Request) { *p = append(*p, q) }

// waiter sets an alarm for when the requests that it watches are complete.
type waiter struct {
	alarm alarm
	until time.Duration // when the wait ends
	// unsettled counts the requests that must all settle first. At 0, any one sets the alarm.
	unsettled int
	instead   *schedule // in lockstep, is woken without an alarm
	// early rings the alarm as soon as all have settled, while they are still in the cache. The rank
	// then runs ahead of the agenda, as if it had been computing.
	early bool
	// locate, if set, asks a blocked rank to store where it is, and to sleep on.
	locate *string
}

// watch adds a request to those that must all complete.
func (w *waiter) watch(q *Request) {
	if q.settled {
		w.until = max(w.until, q.doneAt)
	} else if q.waiter == nil {
		q.waiter = w
		w.unsettled++
	}
}

func (w *waiter) notify(a *agenda, doneAt time.Duration) {
	if w.unsettled > 0 {
		w.unsettled--
		w.until = max(w.until, doneAt)
	}
	switch {
	case w.unsettled > 0:
	case w.instead != nil:
		w.instead.lockstep.wake(w.instead)
	case w.early:
		a.set(&w.alarm, a.now)
	default:
		a.set(&w.alarm, max(w.until, doneAt))
	}
}
