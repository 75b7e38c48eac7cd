package otf2

import (
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// The sends are those that -matrix counts. A viewer pairs a channel's n-th receive with its n-th send, so
// a receive is left out if its send is, or every later arrow would start from the wrong call.
type messages struct {
	// unsent has the sends that are left out, from when they are paired until their receive is heard.
	unsent map[replay.SendID]bool
	// active has the requests whose start has been written.
	active map[request]started
}

type request struct {
	rank *replay.Rank
	id   experiment.RequestID
}

type started struct {
	kind experiment.OpKind
	// collective has the fields that OTF2 tells at the end of one.
	collective record
}

func newMessages() messages { return messages{map[replay.SendID]bool{}, map[request]started{}} }

func (r *runWriter) hearMessage(m *replay.Message) {
	if to := &r.threads[m.Received.Thread]; !m.SendKept && m.ReceiveKept && to.location != nil && m.Received.Number > to.heard {
		r.unsent[m.SendID] = true
	}
}

func (r *runWriter) hearLoose(loose *replay.Loose) {
	if loose.Problem == replay.OtherHalfPaused && !loose.Sends && loose.Absent == nil {
		r.threads[loose.Call.Thread].paused = loose.Call.Number
	}
}

func (r *runWriter) lacksSend(t *thread, receive *replay.Op) bool {
	id, _ := receive.Send()
	if !id.Sent.Exists() {
		return t.paused == t.heard
	}
	unsent := r.unsent[id]
	delete(r.unsent, id)
	return unsent
}

// writeOps puts what a call starts at its beginning, and what it completes at its end.
func (r *runWriter) writeOps(t *thread, call *replay.Event) {
	var room [64]byte
	for i := range call.Ops {
		op, fields := &call.Ops[i], record(room[:0])
		id, start := uint64(op.Request), started{kind: op.Kind}
		switch {
		case op.Ends():
			r.endRequest(t, op)
			continue
		case !op.Kept:
			continue
		case op.Kind == experiment.OpReceive:
			r.writeReceive(t, op, false)
		case op.Sends() && id == 0:
			r.emit(t, t.now, nil, eventSend, r.envelope(fields, op))
		case op.Sends():
			r.emit(t, t.now, nil, eventIsend, r.envelope(fields, op).number(id))
		case op.Kind == experiment.OpPost, op.Kind == experiment.OpMatch:
			r.emit(t, t.now, nil, eventIrecvRequest, fields.number(id))
		case op.Kind != experiment.OpCollective:
			continue
		default:
			if fields = r.collective(fields, t, op); fields == nil {
				continue
			} else if id == 0 {
				r.emit(t, t.now, nil, eventCollectiveBegin, nil)
				t.emitAtEnd(eventCollectiveEnd, fields)
			} else {
				start.collective = record{}.bytes(fields...)
				r.emit(t, t.now, nil, eventCollectiveRequest, fields[:0].number(id))
			}
		}
		if id != 0 {
			r.active[request{t.Rank, op.Request}] = start
		}
	}
}

func (r *runWriter) envelope(to record, op *replay.Op) record {
	c := r.comm(op.Comm)
	return to.refs(r.peer(c.group, op.Peer), c.id, ref(op.Tag)).number(uint64(op.Bytes))
}

// writeReceive writes one whose request is not in the trace as if it were blocking.
func (r *runWriter) writeReceive(t *thread, op *replay.Op, requested bool) {
	var room [64]byte
	switch {
	case !op.Kept || r.lacksSend(t, op):
	case requested:
		t.emitAtEnd(eventIrecv, r.envelope(room[:0], op).number(uint64(op.Request)))
	default:
		t.emitAtEnd(eventRecv, r.envelope(room[:0], op))
	}
}

func (r *runWriter) endRequest(t *thread, op *replay.Op) {
	var room [16]byte
	id := record(room[:0]).number(uint64(op.Request))
	switch start, written := r.active[request{t.Rank, op.Request}]; {
	case op.Kind == experiment.OpReceive:
		r.writeReceive(t, op, written)
	case !written:
	case start.kind == experiment.OpSend: // OTF2 counts one that is freed as complete.
		t.emitAtEnd(eventIsendComplete, id)
	case start.kind == experiment.OpCollective && op.Kind == experiment.OpDone:
		t.emitAtEnd(eventCollectiveComplete, start.collective.bytes(id...))
	default: // It has no other end for a request that brings nothing.
		t.emitAtEnd(eventRequestCancelled, id)
	}
}

// forgetRequests follows any call, since one that is not selected may end a request too.
func (r *runWriter) forgetRequests(t *thread, call *replay.Event) {
	for i := range call.Ops {
		if op := &call.Ops[i]; op.Ends() {
			delete(r.active, request{t.Rank, op.Request})
		}
	}
}

// collective appends the fields that end a collective of the call that is entered. It returns nil if OTF2 has no operation for it.
func (r *runWriter) collective(to record, t *thread, op *replay.Op) record {
	function := *t.entered.region
	if recorded := r.run.Comm(op.Comm); recorded.Kind == experiment.PersistentCollective {
		function = regionOfMPI(replay.Function(r.run.Experiment, recorded.Creator))
	}
	if !function.collective {
		return nil
	}
	c, root, received := r.comm(op.Comm), none, int64(0)
	if op.Peer != experiment.NoRank {
		root = r.peer(c.group, op.Peer)
	}
	if op.Pattern == experiment.RootToAll && op.Peer != t.Rank.Number {
		received = op.Bytes
	}
	return to.bytes(function.operation).refs(c.id, root).number(uint64(op.Payload())).number(uint64(received))
}
