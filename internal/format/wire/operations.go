package wire

import "math"

// Request is the number of a request within its stream, from 1. Zero is no request.
type Request uint64

// plusOne encodes a peer, root or tag. Every negative value means None.
func plusOne(value int32) uint64 { return uint64(max(int64(value), None) + 1) }

func (s *Stream) newRequest() Request {
	s.request++
	return Request(s.request - 1)
}

func (s *Stream) back(request Request) uint64 {
	if request == 0 {
		return 0
	}
	return s.request - uint64(request)
}

// Send writes a send that starts and completes within the call.
func (s *Stream) Send(comm uint32, peer, tag int32, bytes int64) {
	s.put(KindSend, uint64(comm), plusOne(peer), plusOne(tag), uint64(bytes))
}

// Receive writes a receive that the call both posts and completes.
func (s *Stream) Receive(comm uint32, peer, tag int32, bytes int64) {
	s.put(KindReceive, uint64(comm), plusOne(peer), plusOne(tag), uint64(bytes))
}

// StartSend writes the start of a send.
func (s *Stream) StartSend(comm uint32, peer, tag int32, bytes int64) Request {
	s.put(KindStartSend, uint64(comm), plusOne(peer), plusOne(tag), uint64(bytes))
	return s.newRequest()
}

// Post writes the posting of a receive.
func (s *Stream) Post(comm uint32, peer, tag int32) Request {
	s.put(KindPost, uint64(comm), plusOne(peer), plusOne(tag))
	return s.newRequest()
}

// Match writes a matched probe that took a message.
func (s *Stream) Match(comm uint32, peer, tag int32) Request {
	s.put(KindMatch, uint64(comm), plusOne(peer), plusOne(tag))
	return s.newRequest()
}

// Probe writes a probe that saw a message.
func (s *Stream) Probe(comm uint32, peer, tag int32) {
	s.put(KindProbe, uint64(comm), plusOne(peer), plusOne(tag))
}

// Received writes the completion of a posted or matched receive.
func (s *Stream) Received(request Request, comm uint32, peer, tag int32, bytes int64) {
	s.put(KindReceived, s.back(request), uint64(comm), plusOne(peer), plusOne(tag), uint64(bytes))
}

// Done writes the completion of a send or a collective.
func (s *Stream) Done(request Request) { s.put(KindDone, s.back(request)) }

// Cancelled writes the end of a cancelled operation.
func (s *Stream) Cancelled(request Request) { s.put(KindCancelled, s.back(request)) }

// Freed writes that an active request was freed.
func (s *Stream) Freed(request Request) { s.put(KindFreed, s.back(request)) }

// Failed writes a completion with an error. A peer means that it consumed a message.
func (s *Stream) Failed(request Request, comm uint32, peer, tag int32) {
	s.put(KindFailed, s.back(request), uint64(comm), plusOne(peer), plusOne(tag))
}

// Collective writes a blocking collective.
func (s *Stream) Collective(comm uint32, pattern Pattern, root int32, bytes int64) {
	s.put(KindCollective, uint64(comm), uint64(pattern), plusOne(root), uint64(bytes))
}

// StartCollective writes the start of a non-blocking or persistent collective.
func (s *Stream) StartCollective(comm uint32, pattern Pattern, root int32, bytes int64) Request {
	s.put(KindStartCollective, uint64(comm), uint64(pattern), plusOne(root), uint64(bytes))
	return s.newRequest()
}

// Payload follows the collective of a root that sends, with all that it gives.
func (s *Stream) Payload(bytes int64) { s.put(KindPayload, uint64(bytes)) }

// Signal writes a step of a window's epoch.
func (s *Stream) Signal(what Signal, comm uint32, peer, tag int32) {
	s.put(KindSignal, uint64(what), uint64(comm), plusOne(peer), plusOne(tag))
}

// Foreign names another thread's request for the next operation, which passes request 0.
func (s *Stream) Foreign(thread uint32, request Request) {
	s.put(KindForeign, uint64(thread), uint64(request))
}

// InnerSend writes a message sent inside the collective of request, or with 0, of this call.
func (s *Stream) InnerSend(request Request, time uint64, comm uint32, peer int32, bytes int64) {
	s.put(KindInnerSend, s.back(request), s.Since(time), uint64(comm), plusOne(peer), uint64(bytes))
}

// InnerReceive writes a message received likewise.
func (s *Stream) InnerReceive(request Request, time uint64, comm uint32, peer int32, bytes int64) {
	s.put(KindInnerReceive, s.back(request), s.Since(time), uint64(comm), plusOne(peer), uint64(bytes))
}

// Reading writes the value of a performance variable. comm is 0 for one that is bound to nothing.
func (s *Stream) Reading(variable, comm uint32, value float64) {
	bits := math.Float64bits(value)
	s.put(KindReading, uint64(variable), uint64(comm), bits&math.MaxUint32, bits>>32)
}

// Inactive writes that a variable's series has a gap from here to its next reading.
func (s *Stream) Inactive(variable uint32) { s.put(KindInactive, uint64(variable)) }

// Buffered follows the start of a send that goes through the program's buffer.
func (s *Stream) Buffered(request Request) { s.put(KindBuffered, s.back(request)) }

// Partitioned follows the start of a partitioned request, which was the number-th made with its envelope.
func (s *Stream) Partitioned(request Request, number uint64) {
	s.put(KindPartitioned, s.back(request), number)
}

// Ready writes that partitions of a send were marked as ready.
func (s *Stream) Ready(request Request) { s.put(KindReady, s.back(request)) }

// Skipped writes how many operations passed during a pause.
func (s *Stream) Skipped(what Skipped, comm uint32, peer, tag int32, count uint64) {
	s.put(KindSkipped, uint64(what), uint64(comm), plusOne(peer), plusOne(tag), count)
}
