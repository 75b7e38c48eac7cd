package experiment

import (
	"math/bits"
	"time"
)

// A timeline turns one log's ticks into time since the start of the experiment. It uses integers
// only, so that equal ticks give equal times and durations add up exactly.
type timeline struct {
	whole, fraction uint64 // nanoseconds a tick, in 64.64 fixed point
	offset          time.Duration
}

func (t *timeline) length(ticks uint64) time.Duration {
	high, _ := bits.Mul64(ticks, t.fraction)
	return time.Duration(ticks*t.whole + high)
}

func (t *timeline) at(ticks uint64) time.Duration { return t.length(ticks) + t.offset }

// newTimeline returns the timeline on which the first reading is at start.
func newTimeline(readings []clockReading, start time.Duration) timeline {
	t := timeline{whole: 1}
	if len(readings) == 0 {
		return t
	}
	first, last := readings[0], readings[len(readings)-1]
	if last.ticks > first.ticks && last.monotonic > first.monotonic {
		ticks, nanoseconds := last.ticks-first.ticks, last.monotonic-first.monotonic
		var remainder uint64
		t.whole = nanoseconds / ticks
		t.fraction, remainder = bits.Div64(nanoseconds%ticks, 0, ticks)
		if remainder > 0 {
			t.fraction++ // Otherwise three ticks of a third would fall short of 1.
		}
	}
	t.offset = start - t.length(first.ticks)
	return t
}

// startTimes returns when each log took its first clock reading, counted from the earliest.
// Logs that share a monotonic clock are placed by it alone; the time of day places the clocks.
func startTimes(logs []*logFile) map[*logFile]time.Duration {
	anchors := map[string]clockReading{}
	var timed []*logFile
	for _, l := range logs {
		if len(l.readings) == 0 {
			continue
		}
		timed = append(timed, l)
		if anchor, ok := anchors[l.clock]; !ok || l.readings[0].monotonic < anchor.monotonic {
			anchors[l.clock] = l.readings[0]
		}
	}
	origin := ^uint64(0)
	for _, anchor := range anchors {
		origin = min(origin, anchor.real)
	}
	starts := map[*logFile]time.Duration{}
	for _, l := range timed {
		anchor := anchors[l.clock]
		starts[l] = time.Duration(anchor.real - origin + l.readings[0].monotonic - anchor.monotonic)
	}
	return starts
}
