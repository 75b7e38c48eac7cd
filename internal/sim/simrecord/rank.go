package simrecord

import (
	"time"

	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/sim"
)

// rankRecorder is the sim.Observer of one rank. A lane that is not recorded has a nil stream.
type rankRecorder struct {
	job     *Recorder
	calls   *wire.Stream
	samples *wire.Stream // written by the sampler's goroutine alone
	site    uint32
	start   uint64
}

func (r *rankRecorder) Enter(call sim.Call, at time.Duration) {
	if r.calls != nil {
		r.site, r.start = r.job.sites.here(call.Function), uint64(at)
		r.calls.Enter(r.site, r.start, uint32(call.Comm), orNone(call.Peer), orNone(call.Tag))
	}
}

func (r *rankRecorder) Op(op sim.Op) uint64 {
	s := r.calls
	if s == nil {
		return 0
	}
	comm, peer, tag, request := uint32(op.Comm), orNone(op.Peer), orNone(op.Tag), wire.Request(op.Request)
	switch op.Kind {
	case sim.OpSend:
		s.Send(comm, peer, tag, op.Bytes)
	case sim.OpReceive:
		s.Receive(comm, peer, tag, op.Bytes)
	case sim.OpStartSend:
		return uint64(s.StartSend(comm, peer, tag, op.Bytes))
	case sim.OpPost:
		return uint64(s.Post(comm, peer, tag))
	case sim.OpMatch:
		return uint64(s.Match(comm, peer, tag))
	case sim.OpProbe:
		s.Probe(comm, peer, tag)
	case sim.OpCancelled:
		s.Cancelled(request)
	case sim.OpFreed:
		s.Freed(request)
	case sim.OpReceived:
		s.Received(request, comm, peer, tag, op.Bytes)
	case sim.OpDone:
		s.Done(request)
	case sim.OpFailed:
		s.Failed(request, comm, peer, tag)
	case sim.OpCollective:
		s.Collective(comm, wire.Pattern(op.Pattern), peer, op.Bytes)
	case sim.OpStartCollective:
		return uint64(s.StartCollective(comm, wire.Pattern(op.Pattern), peer, op.Bytes))
	case sim.OpPayload:
		s.Payload(op.Bytes)
	case sim.OpInnerSend:
		s.InnerSend(request, uint64(op.At), comm, peer, op.Bytes)
	case sim.OpInnerReceive:
		s.InnerReceive(request, uint64(op.At), comm, peer, op.Bytes)
	}
	return 0
}

func (r *rankRecorder) Leave(at time.Duration) {
	r.job.latest = max(r.job.latest, at)
	if r.calls != nil {
		r.calls.Call(r.site, r.start, uint64(at))
	}
}

func (r *rankRecorder) LeavePoll(at time.Duration) {
	if r.calls != nil {
		r.calls.Poll(r.site, r.start, uint64(at))
	}
}

func (r *rankRecorder) StartComputing(at time.Duration) {
	if r.samples != nil {
		labelGoroutine(r.samples, at, r.job.declared)
	}
}

func (r *rankRecorder) StopComputing() {
	if r.samples != nil {
		setProfileLabel(nil)
	}
}

func orNone(peerOrTag int) int32 { return int32(max(peerOrTag, wire.None)) }
