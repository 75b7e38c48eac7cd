package replay

import (
	"context"
	"slices"
	"time"
)

// Ranks that share a clock are never shifted. The clocks of different hosts have been measured against
// each other, but only to within a round trip, which can be longer than a message takes. So a first,
// short play finds the worst case between each pair of clocks: if a message from A seems to reach B 3 µs
// before it left, B must move at least 3 µs later than A does. These bounds are the edges of a graph, and
// the least shifts that meet them all are its longest paths. Where drift leaves no such shifts, the bounds
// are all loosened by as little as gives some.

const (
	// aligningCalls is how much of a run the first play reads, but no less than leastAligningSteps of a rank.
	aligningCalls, leastAligningSteps = 1 << 22, 256
	// leastSlack allows for each process's own measure of a tick, and for drift after the first play.
	leastSlack = time.Millisecond
	mostSlack  = time.Second
	// mostShiftIfDamaged is there because a lost chunk pairs receives with later sends, which is no fault of the clocks.
	mostShiftIfDamaged = time.Millisecond
)

// bound says that a clock must move later by at least the sender's shift and lead.
type bound struct {
	receiver int
	lead     time.Duration
}

// Align sets each rank's Shift, unless that has been done. A play that needs it does so itself.
func (r *Replay) Align(ctx context.Context) error {
	if r.aligned || r.Manifest.Settings.Simulated != nil {
		return nil
	}
	clocks, clockOf := map[string]int{}, make([]int, len(r.Ranks))
	for i, rank := range r.Ranks {
		if _, known := clocks[rank.Process.Clock]; !known {
			clocks[rank.Process.Clock] = len(clocks)
		}
		clockOf[i] = clocks[rank.Process.Clock]
	}
	r.aligned, r.slack = true, leastSlack
	if len(clocks) < 2 {
		return nil
	}
	bounds, worst, err := r.findBounds(ctx, clockOf, len(clocks))
	if r.aligned = err == nil; err != nil || worst > mostShiftIfDamaged && len(r.Damage()) > 0 {
		return err
	}
	shifts, loosening := leastShifts(bounds, 0), time.Duration(0)
	if shifts == nil {
		shifts, loosening = make([]time.Duration, len(clocks)), worst
		for tooLittle := time.Duration(0); loosening-tooLittle > 1; {
			tried := tooLittle + (loosening-tooLittle)/2
			if found := leastShifts(bounds, tried); found != nil {
				shifts, loosening = found, tried
			} else {
				tooLittle = tried
			}
		}
	}
	for i, rank := range r.Ranks {
		rank.Shift = shifts[clockOf[i]]
	}
	r.slack = min(leastSlack+2*loosening, mostSlack)
	return nil
}

// findBounds returns, by sending clock, the tightest bound on each other one, and the largest lead of all.
func (r *Replay) findBounds(ctx context.Context, clockOf []int, clocks int) (bounds [][]bound, worst time.Duration, err error) {
	leads, calls := map[[2]int]time.Duration{}, 0
	listener := Listener{
		Paired: func(*Event) { calls++ },
		Message: func(m *Message) {
			pair := [2]int{clockOf[r.Threads[m.Sent.Thread].Rank.Index], clockOf[r.Threads[m.Posted.Thread].Rank.Index]}
			// Unrecorded calls have no true times.
			if lead, known := leads[pair]; pair[0] != pair[1] && m.Sent.Stack != 0 && m.Received.Stack != 0 && (!known || m.Sent.Start-m.Arrived > lead) {
				leads[pair] = m.Sent.Start - m.Arrived
			}
		},
		Err: func() error {
			if calls >= aligningCalls+leastAligningSteps*len(r.Ranks) {
				return ErrEnough
			}
			return nil
		},
	}
	err = (&play{Replay: r, listeners: []Listener{listener}, mostSteps: int64(aligningCalls/len(r.Ranks) + leastAligningSteps)}).run(ctx)
	bounds = make([][]bound, clocks)
	for pair, lead := range leads {
		bounds[pair[0]], worst = append(bounds[pair[0]], bound{pair[1], lead}), max(worst, lead)
	}
	return bounds, worst, err
}

// leastShifts meets every bound to within loosening, by Bellman and Ford's method, or returns nil if
// the bounds contradict each other.
func leastShifts(bounds [][]bound, loosening time.Duration) []time.Duration {
	shifts := make([]time.Duration, len(bounds))
	pushedBy := slices.Repeat([]int{-1}, len(bounds))
	moved := slices.Repeat([]bool{true}, len(bounds))
	for slices.Contains(moved, true) {
		for sender, own := range bounds {
			if !moved[sender] {
				continue
			}
			moved[sender] = false
			for _, b := range own {
				if least := shifts[sender] + b.lead - loosening; least > shifts[b.receiver] {
					shifts[b.receiver], pushedBy[b.receiver], moved[b.receiver] = least, sender, true
				}
			}
		}
		if hasCycle(pushedBy) {
			return nil
		}
	}
	return shifts
}

func hasCycle(parents []int) bool {
	walk := make([]int32, len(parents))
	for start := range parents {
		at, mark := start, int32(start+1)
		for ; at >= 0 && walk[at] == 0; at = parents[at] {
			walk[at] = mark
		}
		if at >= 0 && walk[at] == mark {
			return true
		}
	}
	return false
}
