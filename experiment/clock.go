package experiment

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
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

// ownTimelines must precede alignClocks. It leaves out the drift that only other logs can show,
// so that a log's totals of time are the same with and without them.
func ownTimelines(logs []*logFile) map[*logFile]timeline {
	own := map[*logFile]timeline{}
	for _, l := range logs {
		own[l] = newTimeline(l.readings, 0)
	}
	return own
}

// Drift is taken only from points far enough apart, and only if a quartz clock could have it:
// more means that someone set the time of day.
const (
	shortestDriftSpan = uint64(time.Second)
	largestDrift      = 1e-3
	// spanPerRoundTrip keeps the error of a measured drift under 100 parts in a million.
	spanPerRoundTrip = 5000
)

// A clockMap turns one clock's nanoseconds into another's. The zero value changes nothing.
type clockMap struct {
	from, to uint64 // one instant on both
	drift    float64
}

func (m clockMap) apply(t uint64) uint64 {
	since := int64(t - m.from)
	return m.to + uint64(since+int64(math.Round(float64(since)*m.drift)))
}

func (m clockMap) inverse() clockMap { return clockMap{m.to, m.from, -m.drift / (1 + m.drift)} }

func (m clockMap) then(next clockMap) clockMap {
	return clockMap{m.from, next.apply(m.to), m.drift + next.drift + m.drift*next.drift}
}

// through returns the map with the drift that takes it through a second instant, if that is credible.
func (m clockMap) through(from, to uint64) clockMap {
	span := float64(int64(from - m.from))
	drift := float64(int64((to-m.to)-(from-m.from))) / span
	if math.Abs(span) >= float64(shortestDriftSpan) && math.Abs(drift) <= largestDrift {
		m.drift = drift
	}
	return m
}

// A clockDomain holds what the logs that share a monotonic clock know about it.
type clockDomain struct {
	readings []clockReading
	offsets  []offsetReading
}

func (d *clockDomain) toTimeOfDay() clockMap {
	byTime := func(a, b clockReading) int { return cmp.Compare(a.monotonic, b.monotonic) }
	first, last := slices.MinFunc(d.readings, byTime), slices.MaxFunc(d.readings, byTime)
	return clockMap{from: first.monotonic, to: first.real}.through(last.monotonic, last.real)
}

// toReference maps the domain to the clock of a collect, by the quickest exchange in each half of the run.
func (d *clockDomain) toReference(clock string) (m clockMap, measured bool) {
	offsets := slices.DeleteFunc(slices.Clone(d.offsets), func(o offsetReading) bool { return o.clock != clock })
	if len(offsets) == 0 {
		return m, false
	}
	slices.SortStableFunc(offsets, func(a, b offsetReading) int { return cmp.Compare(a.monotonic, b.monotonic) })
	middle := offsets[0].monotonic + (offsets[len(offsets)-1].monotonic-offsets[0].monotonic)/2
	slices.SortStableFunc(offsets, func(a, b offsetReading) int { return cmp.Compare(a.roundTrip, b.roundTrip) })
	best := offsets[0]
	m = clockMap{from: best.monotonic, to: best.reference}
	for _, other := range offsets {
		span := max(best.monotonic, other.monotonic) - min(best.monotonic, other.monotonic)
		if (other.monotonic > middle) != (best.monotonic > middle) && span/spanPerRoundTrip >= best.roundTrip+other.roundTrip {
			return m.through(other.monotonic, other.reference), true
		}
	}
	return m, true
}

// commonClock returns a map for each domain to one clock: collect's, if any rank measured it.
// The other domains get there by the time of day, through a domain that is already placed.
func commonClock(domains map[string]*clockDomain) map[string]clockMap {
	names := slices.Sorted(maps.Keys(domains))
	reference := names[0]
	for _, name := range names {
		if offsets := domains[name].offsets; len(offsets) > 0 {
			reference = offsets[0].clock
		}
	}
	placed, bridge := map[string]clockMap{}, reference
	for _, name := range names {
		if name == reference {
			placed[name] = clockMap{}
		} else if m, measured := domains[name].toReference(reference); measured {
			placed[name] = m
			if domains[bridge] == nil {
				bridge = name
			}
		}
	}
	fromTimeOfDay := domains[bridge].toTimeOfDay().inverse().then(placed[bridge])
	for _, name := range names {
		if _, ok := placed[name]; !ok {
			placed[name] = domains[name].toTimeOfDay().then(fromTimeOfDay)
		}
	}
	return placed
}

// alignClocks moves every log's monotonic readings to one clock, and returns when each log took
// its first, counted from the earliest among the ranks'.
func alignClocks(logs []*logFile, ofRank func(*logFile) bool) map[*logFile]time.Duration {
	logs = slices.DeleteFunc(slices.Clone(logs), func(l *logFile) bool { return len(l.readings) == 0 })
	if len(logs) == 0 {
		return nil
	}
	domains := map[string]*clockDomain{}
	for _, l := range logs {
		d := cmp.Or(domains[l.clock], &clockDomain{})
		d.readings, d.offsets = append(d.readings, l.readings...), append(d.offsets, l.offsets...)
		domains[l.clock] = d
	}
	placed := commonClock(domains)
	// A host may have started before the common clock's zero, so count from a time long before the run.
	epoch := placed[logs[0].clock].apply(logs[0].readings[0].monotonic) - 1<<62
	origin := ^uint64(0)
	for _, l := range logs {
		for i, reading := range l.readings {
			l.readings[i].monotonic = placed[l.clock].apply(reading.monotonic) - epoch
		}
		if ofRank(l) {
			origin = min(origin, l.readings[0].monotonic)
		}
	}
	starts := map[*logFile]time.Duration{}
	for _, l := range logs {
		starts[l] = time.Duration(l.readings[0].monotonic - origin)
	}
	return starts
}
