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
	comm      *Comm
	now       time.Duration // of the next step
	tag       int           // the collective's number, which keeps overlapping collectives apart
	steps     []step
	next      int
	waiter    waiter
	arrived   []expected // the receives since the last wait
	lent      []*Request // the sends since then that found no receive, and still use the schedule's data
	lockstep  *lockstep  // nil if the agenda runs it
	rounds    int        // that it has listed
	paused    bool       // until the next pass of its lockstep
	loops     []loop     // what follows the steps
	function  string
	meeting   *meeting
	algorithm func(*schedule) // lists the steps of one that lockstep holds
	detached  bool            // it is non-blocking
	done      Request
	observe   func(Op) uint64 // is given the messages inside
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
		if s.lockstep != nil && s.rounds == s.lockstep.limit {
			s.paused = true
			return false
		}
		s.rounds++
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

// start sets the schedule going at its rank's clock.
func (s *schedule) start() {
	s.comm.owner.flush()
	s.startAt(s.comm.owner.clock)
}

func (s *schedule) startAt(at time.Duration) { s.comm.owner.job.agenda.set(&s.waiter.alarm, at) }

// resume is what the schedule's alarm does.
func (s *schedule) resume() {
	s.now = s.comm.owner.job.agenda.now
	if s.advance() {
		if s.detached {
			s.comm.owner.background.running--
		}
		s.done.settle(s.now)
	}
}

// advance runs steps until one has to wait, and reports whether all are done.
func (s *schedule) advance() bool {
	defer func() {
		if cause := recover(); cause != nil {
			s.comm.owner.job.fail(fmt.Errorf("rank %d: panic in a reduction: %v", s.comm.owner.id, cause))
		}
	}()
	for ; s.hasNext(); s.next++ {
		switch step := &s.steps[s.next]; step.kind {
		case sendStep:
			s.postSend(step)
		case receiveStep:
			s.postReceive(step)
		case localStep:
			step.local()
		case waitStep:
			if !s.waited() || !s.takeArrived() {
				return false
			}
			s.reclaimLent()
		}
	}
	return !s.paused
}

func (s *schedule) postSend(step *step) {
	c, pool := s.comm, &s.comm.owner.job.inner
	send := c.prepareSend(pool.get(), Standard, step.data, step.peer, s.tag, s.now)
	c.group.members[step.peer].inner.postSend(send)
	s.waiter.watch(send)
	s.report(OpInnerSend, send, s.now)
	if send.queued {
		s.lent = append(s.lent, send)
	} else {
		pool.put(send)
	}
}

func (s *schedule) postReceive(step *step) {
	c, pool := s.comm, &s.comm.owner.job.inner
	receive := c.prepareReceive(pool.get(), step.data, step.peer, s.tag, s.now)
	if send := c.inner.postReceive(receive); send != nil && send.copied {
		pool.put(send)
	}
	if s.lockstep != nil && !receive.settled {
		s.lockstep.admit(step.peer)
	}
	s.waiter.watch(receive)
	s.arrived = append(s.arrived, expected{receive, step.data.bytes()})
}

// waited reports whether the messages so far are complete. In lockstep, the clock moves to when they are.
func (s *schedule) waited() bool {
	switch w := &s.waiter; {
	case w.unsettled > 0:
		return false
	case s.lockstep != nil:
		s.now = max(s.now, w.until)
	case w.until > s.now:
		s.startAt(w.until)
		return false
	}
	return true
}

// takeArrived reports the completed receives, and returns false if one ends the job.
func (s *schedule) takeArrived() bool {
	c, job := s.comm, s.comm.owner.job
	for _, receive := range s.arrived {
		if receive.bytes != receive.size {
			job.fail(fmt.Errorf("rank %d: %s: mismatched collectives: %d bytes expected here, but rank %d sent %d",
				c.owner.id, s.function, receive.size, c.group.members[receive.peer].owner.id, receive.bytes))
			return false
		}
		s.report(OpInnerReceive, receive.Request, receive.doneAt)
		job.inner.put(receive.Request)
	}
	s.arrived = s.arrived[:0]
	return true
}

// reclaimLent frees the schedule's data for the steps after a wait. By then most sends have been
// received, and need no copy. The others become their receivers' to recycle.
func (s *schedule) reclaimLent() {
	for _, send := range s.lent {
		if send.queued {
			send.keepData()
		} else {
			s.comm.owner.job.inner.put(send)
		}
	}
	s.lent = s.lent[:0]
}

func (s *schedule) report(kind OpKind, q *Request, at time.Duration) {
	s.observe(Op{Kind: kind, Comm: s.comm.group.id, Peer: q.peer, Bytes: q.bytes, At: at})
}

// finish runs the schedule as a blocking collective, and leaves the call.
func (s *schedule) finish() {
	s.start()
	s.await()
}

// await waits for a blocking collective, lets go of the program's data, and leaves the call.
func (s *schedule) await() {
	r := s.comm.owner
	r.awaitOne(&s.done)
	clear(s.steps)
	s.steps, s.next, s.loops, s.algorithm = s.steps[:0], 0, nil, nil
	r.leave()
}
