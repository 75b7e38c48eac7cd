package replay

import "github.com/waitall/waitall/experiment"

// A request's end changes the meaning of its start: a cancelled send was no message, and a wildcard
// receive holds its place in the order of posting on a channel that only its completion names. So a
// reader holds events back until their requests have ended. Nearly all do so within a few calls. For
// the rest, it reads its rank once more, to the end, and keeps only the endings that change something.

// started is a request whose end has not been read.
type started struct {
	op    *Op
	batch *batch
}

// ending is what a request's end says about its start.
type ending struct {
	fate   Fate
	source experiment.Rank
	tag    int32
}

// endingOf judges the end of a request that began as the given kind of operation, with that peer and tag.
func endingOf(kind experiment.OpKind, peer experiment.Rank, tag int32, end *experiment.Op) ending {
	receives := kind == experiment.OpPost || kind == experiment.OpMatch
	switch {
	case end.Kind == experiment.OpReceive && receives:
		return ending{Ended, end.Peer, end.Tag}
	case end.Kind == experiment.OpDone && !receives, end.Kind == experiment.OpFreed:
		return ending{Ended, peer, tag}
	case end.Kind == experiment.OpFailed && receives && end.Peer != experiment.NoRank:
		return ending{Truncated, end.Peer, end.Tag}
	case kind == experiment.OpMatch:
		return ending{Truncated, peer, tag} // The probe has taken the message, whatever became of it.
	}
	return ending{Withdrawn, peer, tag}
}

// mayWithdraw reports whether endingOf can judge an end of this kind Withdrawn, in a sound log.
func mayWithdraw(kind experiment.OpKind) bool {
	return kind == experiment.OpCancelled || kind == experiment.OpFailed
}

func (op *Op) end(e ending) { op.Fate, op.source, op.tag = e.fate, e.source, e.tag }

// follow notes an operation that names a request.
func (r *reader) follow(b *batch, op *Op) {
	switch {
	case starts(op.Kind):
		r.requests.put(op.Request, started{op, b})
		b.open++
	case ends(op.Kind):
		if start, held := r.requests.take(op.Request); held {
			start.op.end(endingOf(start.op.Kind, start.op.Peer, start.op.Tag, &op.Op))
			start.batch.open--
		}
	case op.Kind == experiment.OpBuffered, op.Kind == experiment.OpPartitioned:
		if start, held := r.requests.get(op.Request); held {
			start.op.buffered, start.op.Count = op.Kind == experiment.OpBuffered, op.Count
		}
	}
}

// decideRest gives their fates to the requests of a batch that cannot wait any longer.
func (r *reader) decideRest(b *batch) {
	atEnd := len(r.merge.Queue) == 0
	if !atEnd && r.farEndings == nil {
		r.farEndings = r.findFarEndings()
	}
	for i := range b.events {
		for j := range b.events[i].Ops {
			op := &b.events[i].Ops[j]
			if !op.Starts() {
				continue
			}
			if _, open := r.requests.take(op.Request); open && atEnd {
				op.Fate = Open
			} else if far, known := r.farEndings[op.Request]; known {
				op.end(far)
				delete(r.farEndings, op.Request)
			}
		}
	}
}

// findFarEndings returns the endings that lie beyond the lookahead and differ from what their starts suggest.
func (r *reader) findFarEndings() map[experiment.RequestID]ending {
	type start struct {
		ending
		kind experiment.OpKind
		step int
	}
	far, open := map[experiment.RequestID]ending{}, newTable[start](r.lookahead)
	for m, step := r.newMerge(r.rank), 0; len(m.Queue) > 0; m.advance() {
		step++
		event := m.Queue[0].Value.event
		for i := 0; event != nil && i < len(event.Ops); i++ {
			if op := &event.Ops[i]; op.Request != 0 && starts(op.Kind) {
				open.put(op.Request, start{ending{Ended, op.Peer, op.Tag}, op.Kind, step})
			} else if op.Request == 0 || !ends(op.Kind) {
				continue
			} else if s, known := open.take(op.Request); known && step-s.step >= r.lookahead {
				if e := endingOf(s.kind, s.source, s.tag, op); e != s.ending {
					far[op.Request] = e
				}
			}
		}
	}
	open.spill()
	for request, s := range open.far {
		far[request] = ending{Open, s.source, s.tag}
	}
	return far
}

// A table holds a value for each active request. A thread numbers its requests in turn, so the recent
// ones each have a slot in a ring, which grows to hold them, and only those that outlive a lap of it need the map.
type table[V any] struct {
	ring []slot[V]
	// held counts the requests in the ring, and least is the size that it started with.
	held, least int
	far         map[experiment.RequestID]V
}

type slot[V any] struct {
	request experiment.RequestID
	value   V
}

func newTable[V any](least int) table[V] {
	size := 1
	for size < least {
		size *= 2
	}
	return table[V]{ring: make([]slot[V], size), least: size}
}

func (t *table[V]) slot(request experiment.RequestID) *slot[V] {
	return &t.ring[int(request)&(len(t.ring)-1)]
}

func (t *table[V]) put(request experiment.RequestID, value V) {
	if t.slot(request).request != 0 && 4*t.held > len(t.ring) {
		t.grow()
	}
	s := t.slot(request)
	t.evict(s)
	s.request, s.value = request, value
	t.held++
}

func (t *table[V]) grow() {
	old := t.ring
	t.ring = make([]slot[V], 2*len(old))
	for _, s := range old {
		if s.request != 0 {
			*t.slot(s.request) = s
		}
	}
}

func (t *table[V]) evict(s *slot[V]) {
	if s.request == 0 {
		return
	}
	if t.far == nil {
		t.far = map[experiment.RequestID]V{}
	}
	t.far[s.request], s.request = s.value, 0
	t.held--
}

// spill moves everything to the map.
func (t *table[V]) spill() {
	for i := range t.ring {
		t.evict(&t.ring[i])
	}
}

func (t *table[V]) get(request experiment.RequestID) (V, bool) {
	if s := t.slot(request); s.request == request {
		return s.value, true
	}
	value, found := t.far[request]
	return value, found
}

func (t *table[V]) take(request experiment.RequestID) (V, bool) {
	if s := t.slot(request); s.request == request {
		s.request = 0
		if t.held--; t.held == 0 && len(t.ring) > 64*t.least { // Ranks may have their bursts in turn.
			t.ring = make([]slot[V], t.least)
		}
		return s.value, true
	}
	value, found := t.far[request]
	if delete(t.far, request); found && len(t.far) == 0 {
		t.far = nil // A map never shrinks.
	}
	return value, found
}
