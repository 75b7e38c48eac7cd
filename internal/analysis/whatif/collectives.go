package whatif

import (
	"math"
	"math/bits"
	"slices"
	"time"
)

// A collective follows its recorded messages, if it has any: each member's part is an actor that sends and receives
// them in rounds. Without them, a member ends log₂ P latencies after the last other one that it needs has arrived,
// and the time of its bytes after that.

type collective struct {
	// members is by their number in the replay.
	members []*member
	// The rest count them.
	size, joined, completing, left int32
	// last and nextToLast are the two latest arrivals, and completed the latest start of a call that completes it.
	last, nextToLast, completed times
	waiters                     []*actor
}

type member struct {
	// arrived is empty until it has.
	arrived times
	bytes   int64
	kind    callKind
	waiters []*actor
	part    *part
}

// A part is a member's messages.
type part struct {
	actor
	rank int
	// ops are those that it has yet to do, and sent its sends that it has yet to wait for.
	ops, sent []scriptOp
	// round is when it posted the receive that comes next.
	round     times
	gathering bool
	// finisher is the thread that waits for its end.
	finisher *actor
}

func (s *sweep) collective(id uint64) *collective {
	c := s.collectives[id]
	if c != nil {
		return c
	}
	if c, s.ended = s.ended, nil; c == nil {
		c = &collective{last: s.newTimes(), nextToLast: s.newTimes(), completed: s.newTimes()}
	}
	for _, m := range c.members {
		if m != nil {
			*m = member{arrived: m.arrived[:0]}
		}
	}
	*c = collective{members: c.members, last: c.last, nextToLast: c.nextToLast, completed: c.completed}
	for _, own := range [...]times{c.last, c.nextToLast, c.completed} {
		own.fill(math.MinInt64 / 2)
	}
	s.collectives[id] = c
	return c
}

func (c *collective) member(number int32) *member {
	if c.members = append(c.members, make([]*member, max(int(number)+1-len(c.members), 0))...); c.members[number] == nil {
		c.members[number] = new(member)
	}
	return c.members[number]
}

func (s *sweep) wakeAll(waiters *[]*actor) {
	for _, a := range *waiters {
		s.wake(a)
	}
	*waiters = (*waiters)[:0]
}

func (s *sweep) join(t *thread, op *scriptOp) {
	c := s.collective(op.id)
	own := c.member(op.member)
	own.arrived, own.bytes, own.kind = append(own.arrived[:0], t.clock...), op.bytes, s.kinds[t.stack]
	for k, at := range t.clock {
		c.last[k], c.nextToLast[k] = max(c.last[k], at), max(c.nextToLast[k], min(c.last[k], at))
	}
	if c.size, c.joined = op.count, c.joined+1; c.joined == c.size {
		s.wakeAll(&c.waiters)
	}
	s.wakeAll(&own.waiters)
}

func (s *sweep) beginLeaving(t *thread, op *scriptOp) {
	if !op.has(ends) {
		return // A collective on a file may wait in the call that starts it, too.
	}
	c := s.collective(op.id)
	c.completed.reach(t.clock)
	if c.completing++; c.completing == c.size {
		s.wakeAll(&c.waiters)
	}
}

// awaitCollective is awaitHalf for a collective.
func (s *sweep) awaitCollective(t *thread, op *scriptOp) bool {
	c := s.collective(op.id)
	own, cause := c.member(op.member), c.member(max(op.count-1, 0))
	var waiters *[]*actor
	switch p := own.part; {
	case p != nil && (len(p.ops) > 0 || len(p.sent) > 0):
		p.finisher, waiters = &t.actor, new([]*actor)
		s.wake(&p.actor)
	case op.has(needsProgress) && c.completing < c.size, p == nil && op.has(awaits) && c.joined < c.size:
		waiters = &c.waiters
	case p == nil && op.count > 0 && len(cause.arrived) == 0:
		waiters = &cause.waiters
	}
	switch {
	case waiters != nil && !t.gives():
		*waiters = append(*waiters, &t.actor)
		return false
	case waiters != nil, len(own.arrived) == 0:
	case own.part != nil:
		t.clock.reach(own.part.clock)
	case op.has(awaits):
		s.addTree(t, op, c, func(k int) time.Duration {
			if own.arrived[k] == c.last[k] {
				return c.nextToLast[k]
			}
			return c.last[k]
		})
	case op.count > 0 && cause != own:
		s.addTree(t, op, c, func(k int) time.Duration { return cause.arrived[k] })
	}
	if waiters == nil && op.has(needsProgress) {
		s.awaitProgress(&t.actor, c.completed)
	}
	if op.has(ends) {
		c.left++
	}
	if c.left == c.size {
		delete(s.collectives, op.id)
		c.members = c.members[:min(len(c.members), int(c.size))]
		s.ended = c
	}
	return true
}

// addTree ends a member's share of a collective whose messages were not seen, given when the others arrived.
func (s *sweep) addTree(t *thread, op *scriptOp, c *collective, others func(k int) time.Duration) {
	own, rounds := c.members[op.member], int64(bits.Len32(uint32(c.size-1)))
	// Libraries move large data through a pipeline, which carries it about twice however deep the tree.
	bytes := own.bytes * min(rounds, 2)
	if op.has(local) {
		rounds, bytes = 0, 0
	} else if own.kind&gathering != 0 {
		bytes = own.bytes * int64(c.size-1)
	}
	for k := range t.clock {
		w := &s.wires[k]
		t.clock[k] = max(t.clock[k], max(own.arrived[k], others(k)+time.Duration(rounds)*w.latency)+w.carry(bytes))
	}
}

func (s *sweep) addInside(t *thread, op *scriptOp) {
	own := s.collective(op.collective).member(op.member)
	if len(own.arrived) == 0 {
		return
	}
	if own.part == nil {
		p := &part{rank: t.Rank.Index, round: slices.Clone(own.arrived), gathering: own.kind&gathering != 0}
		p.actor, own.part = actor{clock: slices.Clone(own.arrived), resume: func() { s.advancePart(p) }, asleep: true}, p
	}
	own.part.ops = append(own.part.ops, *op)
	s.wake(&own.part.actor)
}

// advancePart goes through rounds. Each starts its sends and posts a receive, and then waits for them all.
func (s *sweep) advancePart(p *part) {
	for len(p.ops) > 0 {
		op := p.ops[0]
		switch {
		case op.kind == sendsInside && (op.has(starts) && !s.endRound(p) || s.yields(&p.actor)):
			return
		case op.kind == sendsInside:
			op.kind, op.flags = sends, op.flags|starts|ends|awaits
			s.startHalf(p.clock, p.rank, &op)
			p.sent = append(p.sent, op)
		case op.kind == receivesInside:
			if s.yields(&p.actor) {
				return
			}
			p.ops[0].kind, p.ops[0].flags = receives, starts|ends|awaits
			s.startHalf(p.round, p.rank, &p.ops[0])
			continue
		case op.has(awaits):
			if !s.awaitHalf(&p.actor, &op) {
				return
			}
			p.ops[0].flags = 0
			continue
		case !p.gathering || len(p.sent) > 0:
			if !s.endRound(p) {
				return
			}
		}
		p.ops = p.ops[1:]
	}
	if p.finisher == nil || s.endRound(p) {
		p.asleep = true
		s.wake(p.finisher)
	}
}

func (s *sweep) endRound(p *part) bool {
	for ; len(p.sent) > 0; p.sent = p.sent[1:] {
		if !s.awaitHalf(&p.actor, &p.sent[0]) {
			return false
		}
	}
	copy(p.round, p.clock)
	return true
}
