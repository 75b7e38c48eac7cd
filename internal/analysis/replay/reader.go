package replay

import (
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
)

// A batch is some of a rank's events, in order of their start.
type batch struct {
	events []Event
	// ops is the latest array behind the events' Ops. One that is full is replaced, so no Op moves.
	ops []Op
	// start is that of its first step, and following no later than that of the next batch.
	start, following time.Duration
	last             bool
	// steps counts the rank's steps up to its end, and open its requests whose fate is unknown.
	steps, open int
	// pending counts its events that have been entered and have not left.
	pending int
	// packed and links hold the operations of its last call, if that came from a spool and has many.
	packed []byte
	links  []keptLink
}

// A reader makes the batches of one rank, and holds each until it knows how its requests end.
type reader struct {
	*play
	rank     *Rank
	merge    merge
	held     []*batch
	steps    int
	requests table[started]
	// farEndings is nil until a request outlives the lookahead.
	farEndings map[experiment.RequestID]ending
	progress   int64
}

func (p *play) newReader(rank *Rank) *reader {
	return &reader{play: p, rank: rank, merge: p.newMerge(rank), requests: newTable[started](p.batchSize)}
}

// next returns the next batch. There is at least one.
func (r *reader) next() *batch {
	for len(r.held) == 0 || r.held[0].open > 0 && len(r.merge.Queue) > 0 && r.steps-r.held[0].steps < r.lookahead {
		r.held = append(r.held, r.fill())
	}
	b := r.held[0]
	if r.held = slices.Delete(r.held, 0, 1); b.open > 0 {
		r.decideRest(b)
	}
	switch {
	case len(r.held) > 0:
		b.following = r.held[0].start
	case len(r.merge.Queue) > 0:
		b.following = r.merge.Queue[0].Key
	default:
		b.last, b.following = true, r.rank.Process.End+r.rank.Shift
	}
	if before := r.progress; !r.quiet {
		r.progress = r.rank.progressAt(b.following - r.rank.Shift)
		r.done.Add(r.progress - before)
	}
	return b
}

func (r *reader) fill() *batch {
	b := r.newBatch()
	if len(r.merge.Queue) > 0 {
		b.start = r.merge.Queue[0].Key
	}
	for ; len(r.merge.Queue) > 0 && len(b.events) < r.batchSize; r.merge.advance() {
		l, due := r.merge.Queue[0].Value, max(r.merge.Queue[0].Key, r.merge.Queue[0].Tie)
		for i := range l.polls {
			r.add(b, l, &l.polls[i]).due = due
		}
		if l.event != nil {
			r.add(b, l, l.event).due = due
		}
		b.events[len(b.events)-1].closes = true
		r.steps++
	}
	b.steps = r.steps
	return b
}

func (p *play) newBatch() *batch {
	if b, _ := p.batches.Get().(*batch); b != nil {
		return b
	}
	return new(batch)
}

// mostKeptOps is how many operations to an event a batch keeps room for.
const mostKeptOps = 4

func (p *play) recycle(b *batch) {
	ops := b.ops[:0]
	if cap(ops) > mostKeptOps*p.batchSize {
		ops = nil
	}
	*b = batch{events: b.events[:0], ops: ops}
	p.batches.Put(b)
}

func (b *batch) newOps(count, batchSize int) []Op {
	if count > cap(b.ops)-len(b.ops) {
		b.ops = make([]Op, 0, max(count, min(2*cap(b.ops), mostKeptOps*batchSize)))
	}
	b.ops = b.ops[:len(b.ops)+count]
	return b.ops[len(b.ops)-count:]
}

func (r *reader) add(b *batch, l *lane, from *experiment.Event) *Event {
	site := l.thread.Site(from.Stack)
	kept := from.Kind != experiment.Unrecorded && (r.filter.Keep == nil || r.filter.Keep(l.stream, from))
	ops, role := b.newOps(len(from.Ops), r.batchSize), r.roles[from.Stack]
	b.events = slices.Grow(b.events, 1)[:len(b.events)+1]
	e := &b.events[len(b.events)-1]
	e.Thread, e.Stack, e.Number, e.Start = l.thread.Index, from.Stack, 0, from.Start
	e.End, e.Busy, e.Count, e.Kind, e.Site = from.End, from.Busy, from.Count, from.Kind, site
	e.Kept, e.Outside, e.closes, e.sharesStamp, e.Ops = kept, false, false, false, ops
	if from.Kind == experiment.Sample {
		e.sharesStamp, l.stamp = e.Start == l.stamp, e.Start
		for i, op := range from.Ops {
			ops[i] = Op{Op: op, Kept: kept, source: op.Peer, tag: op.Tag}
		}
		return e
	}
	l.calls++
	e.Number = l.calls
	if from.Stack != 0 {
		l.live(e, role)
	}
	for i := range ops {
		op, recorded := &ops[i], &from.Ops[i]
		op.Op, op.source, op.tag = *recorded, recorded.Peer, recorded.Tag
		op.Fate, op.buffered, op.roomy = Ended, role&buffering != 0, role&exchanging != 0
		op.needs, op.cause = false, 0
		op.Kept = kept && (r.filter.KeepOp == nil || r.filter.KeepOp(l.stream, from, recorded))
		if op.transfer != nil || op.collective != nil {
			op.link = link{}
		}
		if recorded.Request != 0 {
			r.follow(b, op)
		}
	}
	return e
}

// live adds a recorded call to its thread's Life.
func (l *lane) live(e *Event, role role) {
	life := &l.life
	if !life.Called {
		life.Called, life.First = true, e.Start
	}
	life.Last = max(life.Last, e.End)
	switch {
	case role&starting != 0 && !life.Initialised:
		life.Initialised, life.Init, e.Outside = true, experiment.Span{Start: e.Start, End: e.End}, true
	case role&finishing != 0:
		if !l.finishing {
			life.Finalize.Start = e.Start
		}
		life.Finalised, life.Finalize.End, e.Outside, l.finishing = true, e.End, true, e.Count == 0
	default:
		life.Finalised, e.Outside = l.finishing, l.finishing
	}
}
