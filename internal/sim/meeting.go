package sim

import (
	"fmt"
	"reflect"
	"slices"
)

// varying is the count of a collective whose members bring different amounts.
const varying = -1

// signature is what the members of a collective must agree on.
type signature struct {
	function string
	root     int
	count    int
	element  reflect.Type
}

func (s signature) String() string {
	text := s.function
	if s.count == varying {
		text += fmt.Sprintf(" of []%v", s.element)
	} else if s.count > 0 || s.element != nothing.element() {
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
	counts    []int
	first     *Rank
	members   int
	lockstep  lockstep
}

// meet empties a schedule for the current call's collective, having checked that it is what the
// others called. Counts are those that every member must give alike, if any.
func (c *Comm) meet(s *schedule, root, count int, element reflect.Type, counts []int) *schedule {
	r, number := c.owner, c.collectives
	mine := signature{r.call.Function, root, count, element}
	m := c.group.meetings[number]
	if m == nil {
		m = &meeting{signature: mine, counts: slices.Clone(counts), first: r}
		c.group.meetings[number] = m
	}
	if m.signature != mine {
		r.reject("mismatched collectives: %v here, but %v on rank %d", mine, m.signature, m.first.id)
	}
	for i, n := range counts {
		if n != m.counts[i] {
			r.reject("mismatched collectives: count %d is %d here, but %d on rank %d", i, n, m.counts[i], m.first.id)
		}
	}
	if m.members++; m.members == c.Size() {
		delete(c.group.meetings, number)
	}
	c.collectives++
	s.comm, s.meeting, s.tag, s.function = c, m, number, mine.function
	s.waiter.until = 0
	s.done = Request{kind: collecting, active: true, comm: c}
	return s
}

// newSchedule starts a blocking collective to which every member brings as much data.
func (c *Comm) newSchedule(pattern Pattern, root int, data Buffer) *schedule {
	s := c.meet(&c.owner.blocking, root, data.len(), data.element(), nil)
	s.announce(OpCollective, pattern, root, data)
	return s
}

// newVaryingSchedule starts a blocking collective in which each member has a share of its own size.
func (c *Comm) newVaryingSchedule(pattern Pattern, root int, share Buffer, counts []int) *schedule {
	s := c.meet(&c.owner.blocking, root, varying, share.element(), counts)
	s.announce(OpCollective, pattern, root, share)
	return s
}

func (s *schedule) announce(kind OpKind, pattern Pattern, root int, share Buffer) uint64 {
	return s.observe(Op{Kind: kind, Pattern: pattern, Comm: s.comm.group.id, Peer: root, Bytes: share.bytes()})
}

// give follows the announcement of a collective in which the root alone sends, with all that it gives.
func (s *schedule) give(data Buffer, root int) {
	if s.comm.rank == root {
		s.observe(Op{Kind: OpPayload, Bytes: data.bytes()})
	}
}
