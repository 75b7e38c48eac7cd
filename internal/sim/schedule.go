package sim

import (
	"fmt"
	"time"
)

type stepKind uint8

const (
	sendStep stepKind = iota
	receiveStep
	waitStep
	localStep
)

type step struct {
	kind  stepKind
	peer  int
	data  Buffer
	local func()
}

// schedule is one rank's part in a collective. An algorithm lists its steps. The agenda then runs them
// as their messages complete, whatever the rank is doing meanwhile.
type schedule struct {
	comm     *Comm
	tag      int // the collective's number, which keeps overlapping collectives apart
	steps    []step
	next     int
	waiter   waiter
	arrived  []expected // the receives since the last wait
	loops    []loop     // what follows the steps
	function string
	detached bool // it is non-blocking
	done     Request
	observe  func(Op) uint64 // is given the messages inside
}

// expected is a receive, and the size that the rank's arguments give its message.
type expected struct {
	*Request
	size int64
}

// loop lists its steps a round at a time, since all ranks' rounds together may not fit in memory.
type loop struct {
	next, rounds int
	list         func(round int)
}

// repeat adds rounds of steps, which list adds when their turn comes. Only more rounds can follow them.
func (s *schedule) repeat(rounds int, list func(round int)) {
	if rounds > 0 {
		s.loops = append(s.loops, loop{rounds: rounds, list: list})
	}
}

// hasNext reports whether a step is left, listing further rounds if need be.
func (s *schedule) hasNext() bool {
	for s.next == len(s.steps) && len(s.loops) > 0 {
		clear(s.steps)
		s.steps, s.next = s.steps[:0], 0
		l := &s.loops[0]
		l.list(l.next)
		if l.next++; l.next == l.rounds {
			s.loops = s.loops[1:]
		}
	}
	return s.next < len(s.steps)
}

// around returns the rank at a distance on the ring of all, no more than once round backwards.
func (s *schedule) around(distance int) int {
	return (s.comm.rank + distance + s.comm.Size()) % s.comm.Size()
}

// others yields every other rank, in order.
func (s *schedule) others(yield func(int) bool) {
	for peer := range s.comm.Size() {
		if peer != s.comm.rank && !yield(peer) {
			return
		}
	}
}

// send adds a step that starts to send data.
func (s *schedule) send(data Buffer, to int) {
	s.steps = append(s.steps, step{kind: sendStep, peer: to, data: data})
}

// receive adds a step that posts a receive.
func (s *schedule) receive(data Buffer, from int) {
	s.steps = append(s.steps, step{kind: receiveStep, peer: from, data: data})
}

// wait adds a step that waits for all earlier ones. A schedule with messages ends in one.
func (s *schedule) wait() { s.steps = append(s.steps, step{kind: waitStep}) }

// do adds a step of local work, which takes no virtual time.
func (s *schedule) do(work func()) { s.steps = append(s.steps, step{kind: localStep, local: work}) }

// start sets the schedule going at its rank's clock, and returns the request that it will complete.
func (s *schedule) start() *Request {
	r := s.comm.owner
	s.done = Request{kind: collecting, active: true, comm: s.comm}
	s.waiter.alarm.ring = s.advance
	r.job.agenda.set(&s.waiter.alarm, r.clock)
	return &s.done
}

// advance runs steps until one has to wait.
func (s *schedule) advance() {
	c, job := s.comm, s.comm.owner.job
	now := job.agenda.now
	defer func() {
		if cause := recover(); cause != nil {
			job.fail(fmt.Errorf("rank %d: panic in a reduction: %v", c.owner.id, cause))
		}
	}()
	for ; s.hasNext(); s.next++ {
		switch step := &s.steps[s.next]; step.kind {
		case sendStep:
			send := c.send(&c.group.members[step.peer].inner, step.data, step.peer, s.tag, now)
			s.waiter.watch(send)
			s.report(OpInnerSend, send, now)
		case receiveStep:
			receive := c.receive(&c.inner, step.data, step.peer, s.tag, now)
			s.waiter.watch(receive)
			s.arrived = append(s.arrived, expected{receive, step.data.bytes()})
		case localStep:
			step.local()
		case waitStep:
			if s.waiter.unsettled > 0 {
				return
			}
			if s.waiter.until > now {
				job.agenda.set(&s.waiter.alarm, s.waiter.until)
				return
			}
			for _, receive := range s.arrived {
				if receive.bytes != receive.size {
					job.fail(fmt.Errorf("rank %d: %s: mismatched collectives: %d bytes expected here, but rank %d sent %d",
						c.owner.id, s.function, receive.size, c.group.members[receive.peer].owner.id, receive.bytes))
					return
				}
				s.report(OpInnerReceive, receive.Request, receive.doneAt)
			}
			s.arrived = s.arrived[:0]
		}
	}
	if s.detached {
		c.owner.background.running--
	}
	s.done.settle(now)
}

func (s *schedule) report(kind OpKind, q *Request, at time.Duration) {
	s.observe(Op{Kind: kind, Comm: s.comm.group.id, Peer: q.peer, Bytes: q.bytes, At: at})
}

// finish runs the schedule as a blocking collective, and leaves the call.
func (s *schedule) finish() {
	r := s.comm.owner
	r.awaitOne(s.start())
	clear(s.steps)
	r.spare = s.steps[:0]
	r.leave()
}
