package sim

import (
	"fmt"
	"reflect"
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
	comm    *Comm
	tag     int // the collective's number, which keeps overlapping collectives apart
	steps   []step
	next    int
	waiter  waiter
	arrived []*Request // the receives since the last wait
	done    Request
	observe func(Op) uint64 // is given the messages inside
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
	for ; s.next < len(s.steps); s.next++ {
		switch step := &s.steps[s.next]; step.kind {
		case sendStep:
			send := c.send(&c.group.members[step.peer].inner, step.data, step.peer, s.tag, now)
			s.waiter.watch(send)
			s.report(OpInnerSend, send, now)
		case receiveStep:
			receive := c.receive(&c.inner, step.data, step.peer, s.tag, now)
			s.waiter.watch(receive)
			s.arrived = append(s.arrived, receive)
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
				s.report(OpInnerReceive, receive, receive.doneAt)
			}
			s.arrived = s.arrived[:0]
		}
	}
	s.done.settle(now)
}

func (s *schedule) report(kind OpKind, q *Request, at time.Duration) {
	s.observe(Op{Kind: kind, Comm: s.comm.group.id, Peer: q.peer, Bytes: q.bytes, At: at})
}

// signature is what the members of a collective must agree on.
type signature struct {
	function string
	root     int
	count    int
	element  reflect.Type
}

func (s signature) String() string {
	text := s.function
	if s.count > 0 {
		text += fmt.Sprintf(" of [%d]%v", s.count, s.element)
	}
	if s.root != Any {
		text += fmt.Sprintf(" with root %d", s.root)
	}
	return text
}

// meeting is a collective as its first member called it.
type meeting struct {
	signature signature
	first     *Rank
	members   int
}

// newSchedule starts the current call's collective, having checked that it is what the others called.
func (c *Comm) newSchedule(pattern Pattern, root int, data Buffer) *schedule {
	r, number := c.owner, c.collectives
	mine := signature{r.call.Function, root, data.len(), data.element()}
	m := c.group.meetings[number]
	if m == nil {
		m = &meeting{signature: mine, first: r}
		c.group.meetings[number] = m
	}
	if m.signature != mine {
		r.reject("mismatched collectives: %v here, but %v on rank %d", mine, m.signature, m.first.id)
	}
	if m.members++; m.members == c.Size() {
		delete(c.group.meetings, number)
	}
	c.collectives++
	r.observer.Op(Op{Kind: OpCollective, Pattern: pattern, Comm: c.group.id, Peer: root, Bytes: data.bytes()})
	s := &schedule{comm: c, tag: number, steps: r.spare, observe: r.observer.Op}
	r.spare = nil
	return s
}

// finish runs the schedule as a blocking collective, and leaves the call.
func (s *schedule) finish() {
	r := s.comm.owner
	r.awaitOne(s.start())
	clear(s.steps)
	r.spare = s.steps[:0]
	r.leave()
}
