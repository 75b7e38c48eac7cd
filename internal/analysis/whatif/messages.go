package whatif

import (
	"math"
	"time"
)

// A wire is the network of one scenario.
type wire struct {
	latency time.Duration
	// perByte is in nanoseconds.
	perByte float64
	ideal   bool
}

func (s *Script) wire(scenario Scenario) wire {
	w, bandwidth := wire{latency: s.Network.Latency, ideal: scenario.Ideal}, s.Network.Bandwidth
	if scenario.Ideal {
		bandwidth = 0
	}
	if scenario.SetsLatency || scenario.Ideal {
		w.latency = 0
	}
	if w.latency = max(w.latency+scenario.Latency, 0) + scenario.probe; scenario.Bandwidth > 0 {
		bandwidth = scenario.Bandwidth
	}
	if bandwidth > 0 {
		w.perByte = float64(time.Second) / bandwidth
	}
	return w
}

func (w *wire) carry(bytes int64) time.Duration {
	const longest = float64(1000 * time.Hour)
	return time.Duration(math.Round(min(float64(bytes)*w.perByte, longest)))
}

// transport is the messages and collectives in flight.
type transport struct {
	messages map[uint64]*message
	spare    []*message
	// links are by rank. Each is taken from and until some times.
	links       [][2]times
	collectives map[uint64]*collective
	// ended is kept for the next.
	ended *collective
}

func newTransport(ranks int) transport {
	return transport{messages: map[uint64]*message{}, links: make([][2]times, ranks), collectives: map[uint64]*collective{}}
}

// A message has two sides, which sends and receives index.
type message struct {
	// at is when each side started. Once the message has moved, it is when each side is complete.
	at [2]times
	// completing is when the side that did not need the other's progress began to complete.
	completing          times
	started, ended      [2]bool
	moved, progressed   bool
	rendezvous, isLocal bool
	rank                int
	bytes               int64
	waiters             [2]*actor
}

func (s *sweep) message(id uint64) *message {
	m := s.messages[id]
	if m != nil {
		return m
	}
	if last := len(s.spare) - 1; last >= 0 {
		m, s.spare = s.spare[last], s.spare[:last]
		*m = message{at: m.at, completing: m.completing}
	} else {
		all, n := make(times, 3*len(s.wires)), len(s.wires)
		m = &message{at: [2]times{all[:n], all[n : 2*n]}, completing: all[2*n:]}
	}
	s.messages[id] = m
	return m
}

// transmit puts bytes on a rank's link, and moves the times at which they are ready to those at which they have left.
func (s *sweep) transmit(rank int, bytes int64, at times) {
	link := &s.links[rank]
	if link[0] == nil {
		link[0], link[1] = s.newTimes(), s.newTimes()
	}
	for k, ready := range at {
		length := s.wires[k].carry(bytes)
		if at[k] += length; length == 0 || at[k] <= link[0][k] {
			continue
		}
		if ready > link[1][k] {
			link[0][k] = ready
		}
		link[1][k] = max(ready, link[1][k]) + length
		at[k] = link[1][k]
	}
}

func (s *sweep) addLatency(at times, trips time.Duration) {
	for k := range at {
		at[k] += trips * s.wires[k].latency
	}
}

func (s *sweep) put(t *thread, bytes int64) {
	if t.flown == nil {
		t.flown = s.newTimes()
	}
	copy(s.scratch, t.clock)
	s.transmit(t.Rank.Index, bytes, s.scratch)
	s.addLatency(s.scratch, 1)
	t.flown.reach(s.scratch)
}

// startHalf does what an operation does as its call begins.
func (s *sweep) startHalf(now times, rank int, op *scriptOp) {
	m, side := s.message(op.id), op.kind
	if op.has(ends) && !op.has(needsProgress) {
		copy(m.completing, now)
		m.progressed = true
	}
	// The receive of a matched probe starts with the call that completes it, unless MPI_Imrecv came first.
	if !m.started[side] && (op.has(starts) || side == receives) {
		copy(m.at[side], now)
		if m.started[side] = true; side == sends {
			m.rank, m.bytes, m.isLocal = rank, op.bytes, op.has(local)
			m.rendezvous = !op.has(buffered) && (op.has(held) || op.bytes > s.Network.EagerLimit)
		}
		s.move(m)
	}
	s.wake(m.waiters[1-side])
}

// move sends a message, if it can go. An eager one keeps the time of its post, which its send may be held for.
func (s *sweep) move(m *message) {
	if m.moved || !m.started[sends] || m.rendezvous && !m.started[receives] {
		return
	}
	m.moved = true
	sent, posted := m.at[sends], m.at[receives]
	switch {
	case m.isLocal && m.rendezvous:
		sent.reach(posted)
		copy(posted, sent)
	case m.isLocal:
	case !m.rendezvous:
		s.transmit(m.rank, m.bytes, sent)
		s.addLatency(sent, 1)
	case s.Network.Stated:
		sent.reach(posted)
		s.transmit(m.rank, m.bytes, sent)
		s.addLatency(sent, 1)
		copy(posted, sent)
	default:
		// The announcement meets the post, the answer comes back, and then the data goes.
		s.addLatency(sent, 1)
		sent.reach(posted)
		s.addLatency(sent, 1)
		s.transmit(m.rank, m.bytes, sent)
		copy(posted, sent)
		s.addLatency(sent, 1)
	}
}

// awaitHalf moves an actor's clock to when its side of a message is complete, and reports whether that is known.
// After move, at[sends] is the arrival, and at[receives] the time that the sender needs.
func (s *sweep) awaitHalf(a *actor, op *scriptOp) bool {
	if op.flags&(awaits|ends) == 0 {
		return true
	}
	m, side := s.message(op.id), min(op.kind, receives)
	var until times
	known := true
	switch {
	case !op.has(awaits):
	case op.kind == probes && !m.moved:
		copy(s.scratch, m.at[sends])
		s.addLatency(s.scratch, 1)
		known, until = m.started[sends], s.scratch
	case side == receives:
		known, until = m.moved, m.at[sends]
	case m.rendezvous || op.has(awaitsPost):
		known, until = m.started[receives], m.at[receives]
	}
	progress := op.has(needsProgress) && m.rendezvous
	if m.waiters[side] = nil; (!known || progress && !m.progressed) && !a.gives() {
		m.waiters[side] = a
		return false
	}
	if known && until != nil {
		a.clock.reach(until)
	}
	if progress && m.progressed {
		s.awaitProgress(a, m.completing)
	}
	if m.ended[side] = m.ended[side] || op.has(ends); m.ended == [2]bool{true, true} {
		delete(s.messages, op.id)
		s.spare = append(s.spare, m)
	}
	return true
}

// awaitProgress is reach, but for an ideal network, which moves messages by itself.
func (s *sweep) awaitProgress(a *actor, until times) {
	for k := range a.clock {
		if !s.wires[k].ideal {
			a.clock[k] = max(a.clock[k], until[k])
		}
	}
}
