package replay

import (
	"math/bits"
	"time"
)

// A call waits from its start until the last call that it needs has begun. Since all of a call's
// waits begin together, taking the longest counts each instant once. An MPI_Waitall from 1 to 12 whose
// last sender begins at 3, last collective member at 7 and last receiver at 11 waits 2, 4 and 4 for them.

// The kinds of waiting, in the order in which they claim an instant.
const (
	forSender = iota
	forCollective
	forReceiver
	waitKinds
)

// needs holds, for each kind of waiting, the last call that a call needed.
type needs struct {
	last [waitKinds]Ref
	any  bool
}

func (n *needs) add(kind int, cause *Ref) {
	if last := &n.last[kind]; !last.Exists() || cause.Start > last.Start {
		*last, n.any = *cause, true
	}
}

// measure finds how long an event waited, and reports whether it did.
func (n *needs) measure(e *Event, wait *Wait) bool {
	var lengths [waitKinds]time.Duration
	var claimed time.Duration
	var last *Ref
	for kind := range n.last {
		if cause := &n.last[kind]; cause.Exists() && (last == nil || cause.Start > last.Start) {
			last, lengths[kind] = cause, e.BusyUntil(cause.Start)-claimed
			claimed += lengths[kind]
		}
	}
	if claimed <= 0 {
		return false
	}
	*wait = Wait{*last, min(last.Start, e.End), lengths[forSender], lengths[forReceiver], lengths[forCollective]}
	return true
}

// Spins reports whether a series of polls does nothing but wait, given its time inside MPI and its length.
func Spins(busy, length time.Duration) bool { return 8*busy >= length }

// BusyUntil returns the event's time inside MPI before a moment. Polls are taken to be evenly spread.
func (e *Event) BusyUntil(moment time.Duration) time.Duration {
	return Prorate(e.Busy, moment-e.Start, e.End-e.Start)
}

// Prorate returns amount × part ÷ whole without overflow, with part held between zero and whole.
func Prorate(amount, part, whole time.Duration) time.Duration {
	switch {
	case part <= 0 || amount <= 0:
		return 0
	case part >= whole:
		return amount
	case amount == whole:
		return part
	}
	high, low := bits.Mul64(uint64(amount), uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(whole))
	return time.Duration(quotient)
}
