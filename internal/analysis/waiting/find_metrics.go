package waiting

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/metrics"
)

// Selection chooses what counts towards the metrics. It has no say in who waited for whom.
type Selection interface {
	// HasCall says whether a call's waiting and work count.
	HasCall(trace.Ref) bool
	// HasPlace says whether a place's delay and critical path count.
	HasPlace(Place) bool
}

// Everything is the Selection that leaves nothing out.
type Everything struct{}

// HasCall is always true.
func (Everything) HasCall(trace.Ref) bool { return true }

// HasPlace is always true.
func (Everything) HasPlace(Place) bool { return true }

// Metrics returns the wanted ones of metrics.Matched, and no others, in a stable order of places.
func Metrics(t *trace.Trace, waits []Wait, wanted metrics.Set, chosen Selection) *metrics.Table[Place] {
	table := new(metrics.Table[Place])
	if wanted&metrics.Matched()&^metrics.SetOf(metrics.MPIDelay, metrics.CritPath) != 0 {
		tabulateCalls(table, t, waits, wanted, chosen)
	}
	if wanted.Has(metrics.MPIDelay) {
		caused := map[Place]time.Duration{}
		for blame, length := range Delay(t, waits) {
			caused[blame.Culprit] += length
		}
		tabulatePlaces(table, metrics.MPIDelay, caused, chosen)
	}
	if wanted.Has(metrics.CritPath) {
		tabulatePlaces(table, metrics.CritPath, CriticalPath(t, waits), chosen)
	}
	return table
}

func tabulateCalls(table *metrics.Table[Place], t *trace.Trace, waits []Wait, wanted metrics.Set, chosen Selection) {
	type sums struct{ busy, sender, receiver, collective time.Duration }
	for i, thread := range t.Threads {
		byStack := map[experiment.StackID]*sums{}
		for j, call := range thread.Calls {
			ref := trace.Ref{Thread: int32(i), Call: int32(j)}
			var wait Wait
			if len(waits) > 0 && waits[0].Call == ref {
				wait, waits = waits[0], waits[1:]
			}
			if call.Stack == 0 || !chosen.HasCall(ref) {
				continue
			}
			s := byStack[call.Stack]
			if s == nil {
				s = new(sums)
				byStack[call.Stack] = s
			}
			s.busy += call.Busy
			s.sender += wait.LateSender
			s.receiver += wait.LateReceiver
			s.collective += wait.Collective
		}
		for _, stack := range slices.Sorted(maps.Keys(byStack)) {
			s := byStack[stack]
			var values metrics.Vector
			add := func(m metrics.Metric, length time.Duration) {
				if wanted.Has(m) {
					values.Add(m, int64(length))
				}
			}
			waited := s.sender + s.receiver + s.collective
			add(metrics.MPILateSender, s.sender)
			add(metrics.MPILateReceiver, s.receiver)
			add(metrics.MPICollWait, s.collective)
			add(metrics.MPIWait, waited)
			add(metrics.MPIWork, s.busy-waited)
			table.Add(Place{int32(i), stack}, values)
		}
	}
}

func tabulatePlaces(table *metrics.Table[Place], m metrics.Metric, lengths map[Place]time.Duration, chosen Selection) {
	for _, place := range slices.SortedFunc(maps.Keys(lengths), func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.Thread, b.Thread), cmp.Compare(a.Stack, b.Stack))
	}) {
		if chosen.HasPlace(place) {
			var values metrics.Vector
			values.Add(m, int64(lengths[place]))
			table.Add(place, values)
		}
	}
}
