package replay

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/queue"
)

// The members of a communicator call its collectives in the same order, so each one's n-th call is in the n-th collective.

// A group is a communicator with collectives under way.
type group struct {
	id  experiment.CommID
	job int
	// members has the Members and then the Remote, which begin at local. inWorld counts those with a rank.
	members        []experiment.Rank
	local, inWorld int
	places         map[experiment.Rank]int32
	// called counts each member's collectives, with those that it skipped.
	called []int64
	// open is in order of number. At sweepAt, those that lack a member for good are looked for.
	open    []*collective
	sweepAt int
}

type collective struct {
	Collective
	group  *group
	number int64
	// A call cannot have waited for a member that arrived after it returned. So arrivals count only as
	// the calls that leave reach their time: up to queued they are in ahead, or have been counted.
	ahead  queue.Queue[time.Duration, int32]
	queued int
	// last is the last to arrive in each group, and root the root. byPlace serves the patterns that
	// need certain members. Each is one more than an index of Arrivals.
	last    [2]int32
	root    int32
	byPlace []int32
	// completing counts the calls that end a request for it, and lastCompletes is the latest start of one.
	completing    int
	lastCompletes time.Duration
	// holds counts the members that have not left it, and one more while it is open.
	holds int
}

type groups struct {
	byComm map[experiment.CommID]*group
	// dropAt is the number of groups at which the idle ones are dropped.
	dropAt int
	unused []*collective
	lastID int64
}

const (
	leastSwept = 64
	// mostCalled keeps damaged counts from overflowing.
	mostCalled = 1 << 61
)

func newGroups() groups { return groups{byComm: map[experiment.CommID]*group{}, dropAt: leastSwept} }

func (g *pairing) group(id experiment.CommID) *group {
	if found := g.byComm[id]; found != nil {
		return found
	}
	if len(g.byComm) >= g.dropAt {
		maps.DeleteFunc(g.byComm, func(_ experiment.CommID, old *group) bool {
			return len(old.open) == 0 && slices.Min(old.called) == slices.Max(old.called)
		})
		g.dropAt = 2*len(g.byComm) + leastSwept
	}
	comm := g.Comm(id)
	made := &group{id: id, job: comm.Job, members: comm.Members, local: len(comm.Members), sweepAt: leastSwept}
	if len(comm.Remote) > 0 {
		made.members = slices.Concat(comm.Members, comm.Remote)
	}
	for _, rank := range made.members {
		if rank != experiment.NoRank {
			made.inWorld++
		}
	}
	made.called, g.byComm[id] = make([]int64, max(len(made.members), 1)), made
	return made
}

// place returns a rank's index in members, or -1.
func (u *group) place(rank experiment.Rank) int32 {
	const mostSearched = 16
	switch {
	case rank == experiment.NoRank:
		return -1
	case int(rank) < len(u.members) && u.members[rank] == rank:
		return int32(rank)
	case len(u.members) <= mostSearched:
		return int32(slices.Index(u.members, rank))
	case u.places == nil:
		u.places = make(map[experiment.Rank]int32, len(u.members))
		for place, member := range u.members {
			u.places[member] = int32(place) + 1
		}
	}
	return u.places[rank] - 1
}

func (u *group) side(place int32) int {
	if int(place) < u.local {
		return 0
	}
	return 1
}

// arrive adds a member to its next collective, or passes over those that it skipped.
func (g *pairing) arrive(rank *Rank, e *Event, op *Op) {
	u := g.group(op.Comm)
	place := u.place(rank.Number)
	if place < 0 {
		return
	}
	number := u.called[place]
	if op.Kind == experiment.OpSkippedCollectives {
		u.called[place] += max(0, min(op.Count, mostCalled-number))
		return
	}
	u.called[place]++
	at, found := slices.BinarySearchFunc(u.open, number, func(c *collective, n int64) int { return cmp.Compare(c.number, n) })
	if !found {
		u.open = slices.Insert(u.open, at, g.newCollective(u, number, op.Pattern))
	}
	c := u.open[at]
	op.collective, op.arrival, c.holds = c, int32(len(c.Arrivals)), c.holds+1
	if g.blocksAtStart(e, op) {
		c.holds++
	}
	c.Arrivals = append(c.Arrivals, Arrival{e.Ref, op.Peer, op.Pattern, place})
	switch {
	case len(c.Arrivals) == u.inWorld:
		if at == 0 && len(u.open) > 1 {
			u.open = u.open[1:]
		} else {
			u.open = slices.Delete(u.open, at, at+1)
		}
		g.finish(c)
	case len(u.open) >= u.sweepAt:
		g.sweep(u)
	}
}

func (g *pairing) newCollective(u *group, number int64, pattern experiment.Pattern) *collective {
	var c *collective
	if last := len(g.unused) - 1; last >= 0 {
		c, g.unused = g.unused[last], g.unused[:last]
	} else {
		c = new(collective)
	}
	g.lastID++
	*c = collective{Collective: Collective{g.lastID, u.id, c.Arrivals[:0]}, group: u, number: number, ahead: c.ahead[:0], holds: 1}
	if pattern == experiment.Prefix || pattern == experiment.Neighbours {
		c.byPlace = make([]int32, len(u.members)+1)
	}
	return c
}

func (g *pairing) releaseCollective(c *collective) {
	if c.holds--; c.holds == 0 {
		g.unused = append(g.unused, c)
	}
}

// later returns the one that arrived later, or else the lower member. Zero is none.
func (c *collective) later(a, b int32) int32 {
	if a == 0 || b == 0 {
		return a + b
	}
	x, y := &c.Arrivals[a-1], &c.Arrivals[b-1]
	if y.Start > x.Start || y.Start == x.Start && y.place < x.place {
		return b
	}
	return a
}

// count takes in the arrivals up to a moment.
func (g *pairing) count(c *collective, until time.Duration) {
	for ; c.queued < len(c.Arrivals); c.queued++ {
		c.ahead.Push(c.Arrivals[c.queued].Start, 0, int32(c.queued)+1)
	}
	for len(c.ahead) > 0 && c.ahead[0].Key <= until {
		n := c.ahead.Pop()
		a := &c.Arrivals[n-1]
		side := c.group.side(a.place)
		c.last[side] = c.later(c.last[side], n)
		switch {
		case a.Root == c.group.members[a.place]:
			c.root = n
		case c.byPlace != nil && a.Pattern == experiment.Neighbours:
			c.byPlace[a.place] = n
		case c.byPlace != nil:
			// A Fenwick tree gives the last of the lower members in logarithmic time.
			for i := int(a.place) + 1; i < len(c.byPlace); i += i & -i {
				c.byPlace[i] = c.later(c.byPlace[i], n)
			}
		}
	}
}

// leaveCollective notes whom a member needed, as the call that completes its share leaves.
func (g *pairing) leaveCollective(rank *Rank, call *Event, share *Op, needed *needs) {
	// Where the last arrival need not have been waited for, the clocks get less benefit of the doubt.
	const sparseDoubt = 100
	c, u, slack := share.collective, share.collective.group, g.slack
	own := c.Arrivals[share.arrival]
	if g.roles[own.Stack]&sparse != 0 {
		slack /= sparseDoubt
	}
	g.count(c, call.End+slack)
	// Data on an intercommunicator comes from the other group only.
	everyone := c.last[0]
	if u.local < len(u.members) {
		everyone = c.last[1-u.side(own.place)]
	}
	var cause int32
	full := len(c.Arrivals) == u.inWorld && len(c.ahead) == 0
	switch {
	case own.Pattern == experiment.AllToAll:
		cause, share.needs = everyone, full
		// A member that was busy elsewhere when a non-blocking collective filled up met nobody.
		if last := c.later(c.last[0], c.last[1]); full && call.Start <= c.Arrivals[last-1].Start {
			g.met = append(g.met, Meeting{u.id, c.Arrivals[last-1].Start})
		}
	case own.Pattern == experiment.RootToAll:
		cause = c.root
	case own.Pattern == experiment.AllToRoot && own.Root == rank.Number:
		cause, share.needs = everyone, full
	case own.Pattern == experiment.Prefix && c.byPlace != nil:
		for i := own.place; i > 0; i -= i & -i {
			cause = c.later(cause, c.byPlace[i])
		}
	case own.Pattern == experiment.Neighbours && c.byPlace != nil:
		for _, neighbour := range rank.Process.Neighbours[u.id] {
			if place := u.place(neighbour); place >= 0 {
				cause = c.later(cause, c.byPlace[place])
			}
		}
	}
	if share.cause = cause; cause != 0 {
		needed.add(forCollective, &c.Arrivals[cause-1].Ref)
	}
	g.releaseCollective(c)
}

// sweep finishes the collectives that no more members can join: the others have skipped them, or have ended.
func (g *pairing) sweep(u *group) {
	var ended []experiment.Rank
	reached := int64(math.MaxInt64)
	for place, rank := range u.members {
		if rank == experiment.NoRank {
			continue
		} else if g.isSpent(u.job, rank) {
			ended = append(ended, rank)
		} else {
			reached = min(reached, u.called[place])
		}
	}
	called := func(rank experiment.Rank) int64 { return u.called[u.place(rank)] }
	slices.SortStableFunc(ended, func(a, b experiment.Rank) int { return cmp.Compare(called(a), called(b)) })
	for missing := 0; len(u.open) > 0 && u.open[0].number < reached; u.open = u.open[1:] {
		c := u.open[0]
		for missing < len(ended) && called(ended[missing]) <= c.number {
			missing++
		}
		arrivals := c.inOrder()
		loose := Loose{Call: arrivals[0].Ref, Problem: MissingMember, Comm: u.id, Absent: ended[:missing]}
		if missing == 0 {
			loose.Problem, loose.Absent = OtherHalfPaused, []experiment.Rank{u.firstAbsent(arrivals)}
		}
		loose.Peer = loose.Absent[0]
		g.report(loose)
		g.finish(c)
	}
	u.sweepAt = 2*len(u.open) + leastSwept
}

func (c *collective) inOrder() []Arrival {
	return slices.SortedFunc(slices.Values(c.Arrivals), func(a, b Arrival) int { return cmp.Compare(a.place, b.place) })
}

func (u *group) firstAbsent(inOrder []Arrival) experiment.Rank {
	for place, rank := range u.members {
		if len(inOrder) > 0 && int(inOrder[0].place) == place {
			inOrder = inOrder[1:]
		} else if rank != experiment.NoRank {
			return rank
		}
	}
	return experiment.NoRank
}

// finish tells the listeners of a collective, and of the first member whose pattern or root is not that of an earlier one.
func (g *pairing) finish(c *collective) {
	if _, dissenter := disagreement(c.Arrivals); dissenter != nil {
		first, dissenter := disagreement(c.inOrder())
		g.report(Loose{Call: dissenter.Ref, Problem: Mismatched, Comm: c.Comm, Peer: c.group.members[first.place]})
	}
	for i := range g.listeners {
		if hear := g.listeners[i].Collective; hear != nil {
			hear(&c.Collective)
		}
	}
	g.releaseCollective(c)
}

func disagreement(arrivals []Arrival) (first, dissenter *Arrival) {
	for i := range arrivals {
		switch a := &arrivals[i]; {
		case a.Pattern == experiment.Bystander:
		case first == nil:
			first = a
		case a.Pattern != first.Pattern || a.Root != first.Root:
			return first, a
		}
	}
	return first, nil
}

func (g *pairing) closeGroups() {
	for _, id := range slices.Sorted(maps.Keys(g.byComm)) {
		if u := g.byComm[id]; len(u.open) > 0 {
			g.sweep(u)
		}
	}
}
