// Package collectives ties the messages inside collectives to the calls that they belong to, joins the
// ranks' parts of each collective, and judges how much of that traffic was seen.
package collectives

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// An end is the sending or the receiving of a message inside a collective.
type end struct {
	time  time.Duration
	bytes int64
	peer  experiment.Rank
	sent  bool
}

// A place is a call that starts or completes a part.
type place struct {
	replay.Ref
	end  time.Duration
	site int32
	kept bool
}

// A part is one rank's share of one collective, or the messages of a call that is not recorded as one.
type part struct {
	rank *replay.Rank
	// One that never completed has start for its finish.
	start, finish place
	ends          []end
	// id is that of its replay.Collective, in a listener that pairs.
	id    int64
	bytes int64
	comm  experiment.CommID
	// pattern is known if collective is set.
	pattern               experiment.Pattern
	collective, completed bool
}

var unusedParts = sync.Pool{New: func() any { return new(part) }}

func newPart(rank *replay.Rank) *part {
	p := unusedParts.Get().(*part)
	*p = part{rank: rank, ends: p.ends[:0]}
	return p
}

// A tracker makes parts of events, and holds each only until it is whole. Different ranks may be added to concurrently.
type tracker struct {
	run *run.Run
	// paired is set if the events are those of Listener.Paired.
	paired bool
	// visit takes over each whole part.
	visit func(*part)
	ranks []requests
}

// requests are a rank's non-blocking parts.
type requests struct {
	parts map[experiment.RequestID]*part
	// completed are those to which a call of another thread, made meanwhile, may yet add messages.
	completed []experiment.RequestID
}

func newTracker(r *run.Run, paired bool, visit func(*part)) *tracker {
	return &tracker{r, paired, visit, make([]requests, len(r.Ranks))}
}

// eachPart returns a listener that needs no pairing. It visits parts in no order, and ranks concurrently.
func eachPart(r *run.Run, ranks func(*replay.Rank) bool, visit func(*part)) replay.Listener {
	t := newTracker(r, false, func(p *part) {
		visit(p)
		unusedParts.Put(p)
	})
	return replay.Listener{Calls: true, Ranks: ranks, Event: t.add, EndRank: t.endRank}
}

func (t *tracker) add(e *replay.Event) {
	if len(e.Ops) == 0 {
		return
	}
	rank := t.run.Threads[e.Thread].Rank
	active, here := &t.ranks[rank.Index], place{e.Ref, e.End, e.Site, e.Kept}
	var own *part // the last that the call starts
	blocking := false
	for i := range e.Ops {
		switch op := &e.Ops[i]; op.Kind {
		case experiment.OpCollective:
			if blocking {
				t.visit(own)
			}
			own, blocking = active.part(rank, op.Request), op.Request == 0
			own.start, own.finish, own.collective, own.completed = here, here, true, blocking
			if own.comm, own.pattern, own.bytes = op.Comm, op.Pattern, op.Bytes; t.paired {
				own.id = op.CollectiveID()
			}
		case experiment.OpDone, experiment.OpFailed:
			if p := active.parts[op.Request]; p != nil && !p.completed {
				p.finish, p.completed, active.completed = here, true, append(active.completed, op.Request)
			}
		default:
		}
	}
	for i := range e.Ops {
		op, p := &e.Ops[i], own
		switch {
		case op.Kind != experiment.OpInnerSend && op.Kind != experiment.OpInnerReceive:
			continue
		case op.Request != 0:
			p = active.part(rank, op.Request)
		case own == nil:
			own, blocking = newPart(rank), true
			p, own.start, own.finish, own.comm = own, here, here, op.Comm
		}
		p.ends = append(p.ends, end{op.Time, op.Bytes, op.Peer, op.Kind == experiment.OpInnerSend})
	}
	if blocking {
		t.visit(own)
	}
	if len(active.completed) > 0 {
		t.release(rank, e)
	}
}

// part returns that of a request, or a new one for a blocking call.
func (r *requests) part(rank *replay.Rank, request experiment.RequestID) *part {
	if request == 0 {
		return newPart(rank)
	}
	if r.parts == nil {
		r.parts = map[experiment.RequestID]*part{}
	}
	if r.parts[request] == nil {
		r.parts[request] = newPart(rank)
	}
	return r.parts[request]
}

// release visits the parts that completed before any call that is still to be heard began.
func (t *tracker) release(rank *replay.Rank, e *replay.Event) {
	active, unheard := &t.ranks[rank.Index], e.Start
	if t.paired || t.run.NeedsSends() { // Then the calls come in order of their end.
		unheard = rank.Unheard(e)
	}
	done := 0
	for _, request := range active.completed {
		p := active.parts[request]
		if len(rank.Threads) > 1 && p.finish.end >= unheard {
			break
		}
		delete(active.parts, request)
		t.visit(p)
		done++
	}
	active.completed = slices.Delete(active.completed, 0, done)
}

func (t *tracker) endRank(rank *replay.Rank) {
	parts := t.ranks[rank.Index].parts
	t.ranks[rank.Index] = requests{}
	for _, request := range slices.Sorted(maps.Keys(parts)) {
		t.visit(parts[request])
	}
}

// A joiner brings together the parts of each collective, and holds only those in flight.
type joiner struct {
	*tracker
	open map[int64]*gathering
	// hear is given the parts in order of rank, with their ends in order of time. A part that is of no collective comes alone.
	hear func([]*part)
}

type gathering struct {
	parts []*part
	// members is zero while more may join.
	members int
}

func newJoiner(r *run.Run, hear func([]*part)) *joiner {
	j := &joiner{open: map[int64]*gathering{}, hear: hear}
	j.tracker = newTracker(r, true, j.addPart)
	return j
}

func (j *joiner) gathering(id int64) *gathering {
	if j.open[id] == nil {
		j.open[id] = new(gathering)
	}
	return j.open[id]
}

func (j *joiner) addPart(p *part) {
	slices.SortStableFunc(p.ends, func(a, b end) int { return cmp.Compare(a.time, b.time) })
	if p.id == 0 {
		j.tell([]*part{p})
		return
	}
	g := j.gathering(p.id)
	g.parts = append(g.parts, p)
	j.tellIfWhole(p.id, g)
}

// Collective must hear what Listener.Collective does.
func (j *joiner) Collective(c *replay.Collective) {
	g := j.gathering(c.ID)
	g.members = len(c.Arrivals)
	j.tellIfWhole(c.ID, g)
}

// Paired must hear what Listener.Paired does.
func (j *joiner) Paired(e *replay.Event) { j.add(e) }

func (j *joiner) tellIfWhole(id int64, g *gathering) {
	if len(g.parts) == g.members {
		delete(j.open, id)
		slices.SortFunc(g.parts, func(a, b *part) int { return cmp.Compare(a.rank.Number, b.rank.Number) })
		j.tell(g.parts)
	}
}

func (j *joiner) tell(parts []*part) {
	j.hear(parts)
	for _, p := range parts {
		unusedParts.Put(p)
	}
}

// flush tells of what is left after the play.
func (j *joiner) flush() {
	for _, rank := range j.run.Ranks {
		j.endRank(rank)
	}
}
