package whatif

import (
	"math/bits"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// Network is the LogGPS model of the recorded run's messages. Their overheads stay with the calls, as recorded.
type Network struct {
	Latency time.Duration
	// Bandwidth is in bytes a second. It is zero if no message was large enough to show it.
	Bandwidth float64
	// EagerLimit is the size of the largest message that leaves before its receive is posted.
	EagerLimit int64
	// Fitted counts the messages behind these figures, unless the run Stated them.
	Fitted int64
	Stated bool
}

// No library announces a message below the least limit. The send of one may still be held, as while it connects.
const usualEagerLimit, leastEagerLimit = 64 << 10, 1 << 10

// A fit finds a real run's network from the messages whose receivers were already waiting: the time from
// the send's start to the receive's end is then the message's own.
type fit struct {
	// sizes is by the number of bits in a message's size.
	sizes [65]flights
	// largestEager completed before its receive was posted.
	largestEager int64
}

// flights holds an even choice of the messages of about one size.
type flights struct {
	kept         []flight
	count, every int64
	// leastHeld is the size of the smallest send that clearly waited for its receive, or zero.
	leastHeld int64
}

type flight struct {
	length time.Duration
	bytes  int64
}

func (f *fit) hearReceive(e *replay.Event, half *replay.Half) {
	const mostKept = 256
	if !half.Needs || e.Wait == nil || e.Wait.Cause != half.Sent || half.Posted.Start > half.Sent.Start || e.End < half.Sent.Start {
		return
	}
	own := &f.sizes[bits.Len64(uint64(half.Bytes))]
	if own.count++; (own.count-1)%(1<<own.every) != 0 {
		return
	}
	if own.kept = append(own.kept, flight{e.End - half.Sent.Start, half.Bytes}); len(own.kept) == mostKept {
		for i := range mostKept / 2 {
			own.kept[i] = own.kept[2*i]
		}
		own.kept, own.every = own.kept[:mostKept/2], own.every+1
	}
}

// hearSend reports whether a send clearly waited for its receive. A short wait may be chance.
func (f *fit) hearSend(e *replay.Event, half *replay.Half, flags opFlags, exact bool) bool {
	const clearWait = 50 * time.Microsecond
	waited := half.Needs && (half.Posted.Start-e.Start > clearWait || exact && half.Posted.Start > e.Start) && e.Wait != nil && e.Wait.Cause == half.Posted
	switch own := &f.sizes[bits.Len64(uint64(half.Bytes))]; {
	case flags&(buffered|held|local) != 0 || !half.Completes:
	case !half.Needs:
		f.largestEager = max(f.largestEager, half.Bytes)
	case waited && (own.leastHeld == 0 || half.Bytes < own.leastHeld):
		own.leastHeld = half.Bytes
	}
	return waited
}

func (f *fit) network(stated *experiment.Network) Network {
	const leastLarge = 16 << 10
	if stated != nil {
		return Network{Latency: stated.Latency, Bandwidth: stated.Bandwidth, EagerLimit: usualEagerLimit, Stated: true}
	}
	n := Network{EagerLimit: max(f.largestEager, usualEagerLimit)}
	var typical []flight
	for i := range f.sizes {
		own := &f.sizes[i]
		if own.leastHeld > max(f.largestEager, leastEagerLimit) {
			n.EagerLimit = min(n.EagerLimit, own.leastHeld-1)
		}
		if n.Fitted += own.count; own.count > 0 {
			slices.SortFunc(own.kept, func(a, b flight) int { return int(a.length - b.length) })
			typical = append(typical, own.kept[(len(own.kept)-1)/2])
		}
	}
	// What else a call did can only lengthen a flight, so the quickest size tells most.
	var perByte float64
	for _, one := range typical {
		if length := one.length / n.trips(one.bytes); one.bytes < leastLarge && (n.Latency == 0 || length < n.Latency) {
			n.Latency = length
		}
	}
	for _, one := range typical {
		if own := float64(one.length-n.trips(one.bytes)*n.Latency) / float64(one.bytes); one.bytes >= leastLarge && own > 0 && (perByte == 0 || own < perByte) {
			perByte, n.Bandwidth = own, float64(time.Second)/own
		}
	}
	return n
}

// trips counts the latencies between the start of a send and its arrival. A real library announces a large
// message, and waits for the answer.
func (n *Network) trips(bytes int64) time.Duration {
	if bytes > n.EagerLimit && !n.Stated {
		return 3
	}
	return 1
}
