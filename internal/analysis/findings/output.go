package findings

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/words"
)

var activityWords = [...]string{formatting: "formatting", compressing: "compressing", reading: "reading", writing: "writing"}

// output finds functions that read or write, with all the formatting and compressing that they cost.
func (x *examination) output() {
	fault := x.spent.only(func(stack experiment.StackID) bool { return x.activities[stack] >= formatting })
	for place, c := range x.calls {
		if fault[place.Stack] > 0 {
			fault[place.Stack] -= c.waited
		}
	}
	for _, s := range x.eachSubject(fault, x.besides(fault), halfAsPure, notable/float64(len(x.Ranks)), mostOfAKind) {
		// Only a function that does little else goes with its output.
		if !atLeast(s.fault.sum(), 1.0/3, x.computing.only(func(stack experiment.StackID) bool { return s.stacks[stack] }).sum()) || s.general {
			s.stacks = x.stacksWhere(func(stack experiment.StackID) bool { return s.fault[stack] > 0 })
		}
		x.accuseOutput(s)
	}
}

func (x *examination) accuseOutput(s subject) {
	explained, own, cpu := x.losses.at(s.stacks), byRank{}, time.Duration(0)
	for place, sampled := range x.samples {
		if s.stacks[place.Stack] {
			cpu += x.ofRank(place, sampled.cpu)
			own[x.Threads[place.Thread].Rank.Number] += x.ofRank(place, sampled.cpu+sampled.sleep)
		}
	}
	for rank, length := range explained.ofKind(communicating).ranks() {
		own[rank] += length
	}
	if !x.reaches(cpu+explained.sum(), notable) || !x.isMeasurable(own.sum()) {
		return
	}
	parts, ranks := sumsByActivity(x, s.fault), own.leaders(1.0/4)
	f := Finding{
		Kind: "output", Stake: cpu, Subject: s.Name(), AtMost: true, Commands: "-metrics i.totalcpu:i.sleep -calltree",
		Advice: "Write less often (the program's output interval), in larger pieces, or to a faster file system.",
		trials: []whatif.Trial{{Stacks: s.stacks, Factor: math.Inf(1)}},
		price: func(f *Finding, saved []time.Duration) {
			f.Gain = saved[0] + x.pathTime(func(stack experiment.StackID) bool { return s.stacks[stack] && x.isMPI(stack) })
		},
	}
	if x.Manifest.Settings.Interval == 0 {
		f.Commands = "-callsites"
	} else if !x.Processes[0].Watched {
		f.Commands = "-metrics i.totalcpu -calltree"
	}
	doing := "writing output"
	switch whole := parts.sum(); {
	case 2*parts[reading] > whole:
		f.Kind, doing, f.Advice = "input", "reading or parsing input", "Read less or only once, in large binary pieces, or from a faster file system."
	case len(ranks) == 1 && len(x.Ranks) > 1 && x.holdsUp(explained) != "":
		f.Kind, f.Advice = "funnelled_output", "Write less often, or let each rank write its own part (MPI-IO, parallel HDF5, or a file each)."
	case 3*parts[compressing] > whole:
		f.Advice = "Write less often (the program's output interval), or write binary data without compression."
	case 3*parts[formatting] > whole:
		f.Advice = "Write less often (the program's output interval), or write binary data in place of text."
	}
	// Text and compressed data may never leave memory.
	if parts[writing]+parts[reading] == 0 {
		doing, f.Advice = "formatting text", "If that is for output, w"+f.Advice[1:]
		if parts[compressing] > parts[formatting] {
			doing = "compressing data"
		}
	}
	f.Text = fmt.Sprintf("%s spends %s %s on %s", x.placeOf(s), words.Duration(own.sum()), doing, words.Ranks(ranks))
	var shares []string
	for _, doing := range parts.ranked() {
		if share := percent(parts[doing], parts.sum()); share >= 1 {
			shares = append(shares, fmt.Sprintf("%.0f%% %s", share, activityWords[doing]))
		}
	}
	f.Evidence = []string{
		x.stakeWithWaiting(explained, cpu+explained.sum(), s.stacks),
		"Its time in libraries is " + strings.Join(shares, ", ") + ".", x.hotSpot(s),
	}
	x.report(f, explained)
}

func sumsByActivity(x *examination, stacks byStack) tally[activity] {
	parts := tally[activity]{}
	for stack, length := range stacks {
		parts[x.activities[stack]] += length
	}
	return parts
}
