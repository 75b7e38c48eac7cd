package experiment_test

import (
	"testing"
	"time"

	"github.com/waitall/waitall/internal/format/wire"
)

// Two ranks start together and end 100 s later. The far clock is ahead, and gains 50 parts in a million.
func TestClocksOfTwoHostsAreAligned(t *testing.T) {
	const second, span, noon = 1e9, 100e9, 1.7e18
	far := func(at uint64) uint64 { return 7000*second + at + at/20000 }
	type exchange struct{ at, error, roundTrip uint64 }
	for name, c := range map[string]struct {
		dayAtStart, dayAtEnd uint64 // the errors of the far time of day
		exchanges            []exchange
		end                  time.Duration
	}{
		"by the time of day":           {end: span},
		"the time of day is set":       {dayAtEnd: 3600 * second, end: span + span/20000},
		"measured, on the wrong day":   {3 * second, 4 * second, []exchange{{second, 0, 5e4}, {span, 0, 6e4}}, span},
		"slow exchanges are passed by": {second, second, []exchange{{0, 4e6, 9e6}, {second, 0, 5e4}, {span - second, 0, 6e4}, {span, 4e6, 9e6}}, span},
		"too close for drift":          {second, second, []exchange{{0, 0, 5e4}, {second / 10, 2e4, 6e4}}, span + span/20000},
	} {
		t.Run(name, func(t *testing.T) {
			path := create(t)
			here, there := newLog(t, path, "here", wire.Options{}), newLog(t, path, "there", wire.Options{})
			here.Process(1, 0, "", "a", "")
			here.Clock(0, second, noon)
			here.Clock(span, second+span, noon+span)
			here.Rank(0, 2, "", "")
			here.Exit(span)
			there.Process(1, 0, "", "b", "")
			there.Clock(0, far(0), noon+c.dayAtStart)
			there.Clock(3*span, far(span), noon+span+c.dayAtEnd)
			there.Rank(1, 2, "", "")
			for _, x := range c.exchanges {
				there.Offset(far(x.at), second+x.at+x.error, x.roundTrip, "a")
			}
			there.Exit(3 * span)
			must(t, here.Close())
			must(t, there.Close())
			p := open(t, path).Processes
			for i, end := range []time.Duration{span, c.end} {
				if p[i].Start > 2 || (p[i].End-end).Abs() > 2 {
					t.Errorf("rank %d runs from %v to %v, want 0 to %v", i, p[i].Start, p[i].End, end)
				}
			}
		})
	}
}
