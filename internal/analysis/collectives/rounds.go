package collectives

import "github.com/waitall/waitall/experiment"

// Hop is a message that was sent, with its round: one more than the latest round that its sender
// had received by then.
type Hop struct {
	From, To experiment.Rank
	Round    int
	Bytes    int64
}

// rounds passes the messages of a collective again, to learn their order without comparing clocks.
// Each member goes through its ends, and stops at a receive until that has been sent:
//
//	rank 0:  send to 1 (round 1), send to 2 (round 1)
//	rank 1:  receive from 0, send to 3 (round 2)
type rounds struct {
	links
	parts   []*part
	members []member
	// passed has the round of each send that has been passed, or zero, by its index in links.
	passed      []int32
	ready, next []int32
	last        int32
	visit       func(Hop)
}

type member struct {
	// next is its first end that has not been passed in turn, and round the latest that it has received.
	next, round int32
	// early is the last send that it was let to pass out of turn.
	early int32
}

// count returns the number of rounds. It visits the hops, each sender's in order, unless visit is nil.
func (r *rounds) count(parts []*part, visit func(Hop)) int {
	r.match(parts)
	r.parts, r.visit, r.last = parts, visit, 0
	r.members, r.passed = append(r.members[:0], make([]member, len(parts))...), append(r.passed[:0], make([]int32, len(r.other))...)
	for i := range parts {
		r.next = append(r.next, int32(i))
	}
	for len(r.next) > 0 {
		for len(r.next) > 0 {
			r.ready, r.next = r.next, r.ready[:0]
			for _, i := range r.ready {
				r.advance(int(i))
			}
		}
		// Whoever still waits has a receive whose send was not seen, or that was noted when it was
		// posted. Its next send cannot have depended on that.
		for i, p := range parts {
			m := &r.members[i]
			for j := max(m.next, m.early) + 1; int(j) < len(p.ends); j++ {
				if p.ends[j].sent {
					m.early, r.next = j, append(r.next, int32(i))
					break
				}
			}
		}
	}
	return int(r.last)
}

func (r *rounds) advance(i int) {
	m, ends := &r.members[i], r.parts[i].ends
	if m.early != 0 {
		r.send(i, m.early)
	}
	for ; int(m.next) < len(ends); m.next++ {
		if e := &ends[m.next]; e.sent {
			r.send(i, m.next)
		} else if send := r.of(i)[m.next]; send < 0 {
			return
		} else if round := r.passed[r.first[find(r.parts, e.peer)]+int(send)]; round == 0 {
			return
		} else {
			m.round = max(m.round, round)
		}
	}
}

func (r *rounds) send(i int, index int32) {
	e, round := &r.parts[i].ends[index], &r.passed[r.first[i]+int(index)]
	if *round != 0 {
		return
	}
	*round = r.members[i].round + 1
	if r.last = max(r.last, *round); r.visit != nil {
		r.visit(Hop{r.parts[i].rank.Number, e.peer, int(*round), e.bytes})
	}
	if receiver := find(r.parts, e.peer); receiver >= 0 {
		r.next = append(r.next, int32(receiver))
	}
}
