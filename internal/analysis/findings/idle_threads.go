package findings

import (
	"fmt"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/words"
)

// idleThreads finds the code during which OpenMP threads wait: first outside regions, and then within them.
func (x *examination) idleThreads() {
	for _, inRegion := range []bool{false, true} {
		all := x.losses.ofKind(idling).open(func(l *loss) bool { return x.inRegion[l.Stack] == inRegion })
		fault := all.stacks()
		subjects := x.eachSubject(fault, x.besides(fault), nearlyAsPure, notable, mostOfAKind)
		// Serial code that is spread over many functions is still one cause.
		if len(subjects) > 0 && x.reaches(all.sum(), large) && !x.reaches(subjects[0].fault.sum(), large) {
			subjects[0].stacks = x.stacksWhere(func(stack experiment.StackID) bool { return fault[stack] > 0 })
		}
		for _, s := range subjects {
			if own := all.at(s.stacks); x.reaches(own.sum(), large) {
				x.accuseIdling(s, own, inRegion)
			}
		}
	}
}

func (x *examination) accuseIdling(s subject, own losses, inRegion bool) {
	stacks := x.stacksWhere(func(stack experiment.StackID) bool { return s.stacks[stack] && x.inRegion[stack] == inRegion })
	var worked time.Duration
	for place, sampled := range x.samples {
		if stacks[place.Stack] {
			worked += x.ofRank(place, sampled.cpu+sampled.sleep+sampled.waitCPU)
		}
	}
	f := Finding{
		Kind: "idle_threads", Subject: s.Name(), Commands: "-metrics ompdelay:ompwork -functions",
		Text:   fmt.Sprintf("OpenMP threads are idle for %s on average while one runs %s, outside any parallel region", words.Duration(x.perRank(own.sum())), x.placeOf(s)),
		Advice: fmt.Sprintf("Run %s in parallel, or use more ranks with fewer threads each.", x.nameOf(s)),
		// Shared evenly, the team's work fills the time for which it waited too.
		trials: []whatif.Trial{{Stacks: stacks, Factor: 1 + float64(own.sum())/float64(max(worked, 1))}},
		price: func(f *Finding, saved []time.Duration) {
			if f.Gain = saved[0]; f.Gain == 0 {
				f.Gain, f.AtMost = x.perRank(own.sum()), true
			}
		},
	}
	if inRegion {
		f.Kind, f.Text = "uneven_region", fmt.Sprintf("OpenMP threads wait %s on average in a parallel region while others still run %s", words.Duration(x.perRank(own.sum())), x.placeOf(s))
		f.Advice = "Share the region's work evenly among its threads, as with schedule(dynamic) or smaller chunks."
	}
	f.Evidence = []string{x.stakeText(own.sum(), stacks), x.hotSpot(s)}
	if !atLeast(s.fault.sum(), 0.9, own.sum()) {
		f.Evidence = append(f.Evidence, fmt.Sprintf("%s has %.0f%% of that, and other functions the rest.", x.nameOf(s), percent(s.fault.sum(), own.sum())))
	}
	x.report(f, own)
}
