package findings

import (
	"fmt"

	"github.com/waitall/waitall/internal/base/words"
)

// locks finds threads that wait for each other's locks, of OpenMP or of the C library.
func (x *examination) locks() {
	fault := x.losses.ofKind(asleep).open(func(l *loss) bool { return x.activities[l.Stack] == locking }).stacks()
	for place, s := range x.samples {
		if s.locked > 0 {
			fault[place.Stack] += x.ofRank(place, s.locked)
		}
	}
	for _, s := range x.eachSubject(fault, x.besides(fault), nearlyAsPure, notable, mostOfAKind) {
		if !x.reaches(s.fault.sum(), notable) {
			continue
		}
		// OpenMP's waiting stands in the ledger at the code that held the lock, which is beside the waiters' or under it.
		callers := map[*function]bool{}
		for stack := range s.fault {
			if l := x.paths[stack]; l != nil {
				callers[l.function] = true
			}
		}
		explained := x.losses.open(func(l *loss) bool {
			if l.kind == idling && x.inRegion[l.Stack] {
				for link := range x.walk(l.Stack) {
					if callers[link.function] {
						return true
					}
				}
			}
			return s.fault[l.Stack] > 0
		})
		// An unfair lock makes one thread do all the waiting, and the run waits for that one.
		waited := tally[int32]{}
		for place, own := range x.samples {
			if s.fault[place.Stack] > 0 {
				waited[place.Thread] += own.locked + own.sleep
			}
		}
		x.report(Finding{
			Kind: "locks", Subject: s.Name(), Gain: max(x.perRank(explained.sum()), waited[waited.heaviest()]), AtMost: true,
			Text:     fmt.Sprintf("Threads wait for a lock or a critical section in %s, for %s on average", x.placeOf(s), words.Duration(x.perRank(s.fault.sum()))),
			Evidence: []string{x.stakeText(s.fault.sum(), s.stacks), x.hotSpot(s)},
			Advice:   "Move work out of the locked section, or give each thread data of its own and combine it afterwards (a reduction).",
			Commands: "-metrics i.total:i.totalcpu -lines",
		}, explained)
	}
}
