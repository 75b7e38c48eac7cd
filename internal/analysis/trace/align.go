package trace

import (
	"context"
	"slices"
	"time"
)

// bound says that a receiving process must move later by at least its sender's shift and lead.
type bound struct {
	receiver int
	lead     time.Duration
}

// alignProcesses moves whole processes later, by the least that lets no message arrive before it
// leaves. Where drift leaves no such shifts, it makes the worst early arrival as small as it can be.
func (t *Trace) alignProcesses(ctx context.Context) error {
	var worst time.Duration
	for i := range t.Messages {
		if lead, known := t.lead(&t.Messages[i]); known {
			worst = max(worst, lead)
		}
	}
	// A lost chunk pairs receives with later sends, which is no fault of the clocks.
	if worst == 0 || worst > mostShiftIfDamaged && len(t.Experiment.Damage()) > 0 {
		return nil
	}
	processOf, count := t.numberProcesses()
	bounds := t.bounds(processOf, count)
	shifts := leastShifts(bounds, 0)
	if shifts == nil {
		shifts = make([]time.Duration, count)
		for tooLittle, enough := time.Duration(0), worst; enough-tooLittle > 1 && ctx.Err() == nil; {
			slack := tooLittle + (enough-tooLittle)/2
			if found := leastShifts(bounds, slack); found != nil {
				shifts, enough = found, slack
			} else {
				tooLittle = slack
			}
		}
	}
	for i, thread := range t.Threads {
		thread.move(shifts[processOf[i]])
	}
	return ctx.Err()
}

const mostShiftIfDamaged = time.Millisecond

// lead returns how long before it left a message was first seen. Unrecorded calls have no true times.
func (t *Trace) lead(m *Message) (lead time.Duration, known bool) {
	sent := t.Call(m.Sent)
	for _, ref := range [...]Ref{m.Probed, m.Received} {
		if ref == None || sent.Stack == 0 {
			continue
		}
		if seen := t.Call(ref); seen.Stack != 0 && (!known || sent.Start-seen.End > lead) {
			lead, known = sent.Start-seen.End, true
		}
	}
	return lead, known
}

func (t *Trace) numberProcesses() (processOf []int, count int) {
	processOf = make([]int, len(t.Threads))
	for i, thread := range t.Threads {
		if i == 0 || thread.Process != t.Threads[i-1].Process {
			count++
		}
		processOf[i] = count - 1
	}
	return processOf, count
}

// bounds returns, by sender, the tightest bound on each of its receivers.
func (t *Trace) bounds(processOf []int, count int) [][]bound {
	bounds := make([][]bound, count)
	for i := range t.Messages {
		m := &t.Messages[i]
		sender, receiver := processOf[m.Sent.Thread], processOf[m.Posted.Thread]
		lead, known := t.lead(m)
		if !known || sender == receiver {
			continue
		}
		// Messages are in order of receiver, so only the last bound can be on this one.
		if own := bounds[sender]; len(own) > 0 && own[len(own)-1].receiver == receiver {
			own[len(own)-1].lead = max(own[len(own)-1].lead, lead)
		} else {
			bounds[sender] = append(own, bound{receiver, lead})
		}
	}
	return bounds
}

// leastShifts meets every bound to within slack, by Bellman and Ford's method, or returns nil if
// the bounds contradict each other.
func leastShifts(bounds [][]bound, slack time.Duration) []time.Duration {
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
				if least := shifts[sender] + b.lead - slack; least > shifts[b.receiver] {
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

func (t *Thread) move(shift time.Duration) {
	t.Shift = shift
	for i := range t.Calls {
		t.Calls[i].Start += shift
		t.Calls[i].End += shift
	}
	for i := range t.Samples {
		t.Samples[i].Time += shift
	}
}
