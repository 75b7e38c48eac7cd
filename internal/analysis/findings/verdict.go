package findings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/words"
)

// tooShort reports a run in which chance decides who waits. A simulated one has no chance in it.
func (x *examination) tooShort() bool {
	const least = 100 * time.Millisecond
	if x.rankTime > 0 && (x.length >= least || x.Manifest.Settings.Simulated != nil) {
		return false
	}
	if !x.has(stoppedKind) {
		x.found = append(x.found, Finding{
			Kind: "too_short", Text: fmt.Sprintf("The run is too short to judge: %s between MPI_Init and MPI_Finalize", words.Duration(x.length)),
			Evidence: []string{fmt.Sprintf("In less than %s there are few samples, and first calls and chance decide who waits.", words.Duration(least))},
			Advice:   "Record a run of a second or more.", Commands: "-breakdown",
		})
		if x.Scope().From != 0 || x.Scope().Until != 0 {
			last := &x.found[len(x.found)-1]
			last.Text, last.Advice = fmt.Sprintf("The selected time is too short to judge: it holds %s of the run", words.Duration(x.length)), "Select a second or more."
		}
	}
	return true
}

func (x *examination) has(kind string) bool {
	return slices.ContainsFunc(x.found, func(f Finding) bool { return f.Kind == kind })
}

// verdict says what the findings leave unexplained, or that the run is sound.
func (x *examination) verdict() {
	const enough, mostLost = 0.8, 0.2
	left := sumBy(x.losses.open(func(*loss) bool { return true }), func(l *loss) lossKind { return l.kind })
	lost, faults := left.sum(), 0
	for _, f := range x.found {
		if f.Kind != "startup" && f.Kind != stoppedKind {
			lost, faults = lost+f.Stake, faults+1
		}
	}
	switch {
	case faults == 0 && !x.reaches(lost, mostLost):
		if !x.has(stoppedKind) {
			x.sound(lost)
		}
	case !atLeast(lost-left.sum(), enough, lost) && x.reaches(left.sum(), notable/5):
		var parts []string
		for _, kind := range left.ranked() {
			if atLeast(left[kind], large, left.sum()) {
				parts = append(parts, words.Duration(left[kind])+" of "+lossWords[kind])
			}
		}
		x.found = append(x.found, Finding{
			Kind: "unexplained", Stake: left.sum(), Commands: "-breakdown -callsites",
			Text:     fmt.Sprintf("%.0f%% of the lost time has no single cause that is large enough to name", percent(left.sum(), lost)),
			Evidence: []string{fmt.Sprintf("That is %s: %s.", x.shareText(left.sum()), strings.Join(parts, ", "))},
			Advice:   "Look at the call sites with most time.",
		})
	}
}

// sound names the functions whose speed-up gains most.
func (x *examination) sound(lost time.Duration) {
	const mostTried, mostNamed, mostly = 5, 3, 0.75
	// Unless threads were watched, time outside MPI that no sample covers may have been sleep.
	seen := x.computing.sum()
	if seen == 0 || !x.Processes[0].Watched && x.Manifest.Settings.Simulated == nil && !atLeast(seen, mostly, x.useful().sum()) {
		x.found = append(x.found, Finding{
			Kind: "sound", Text: "The run's use of MPI is sound: it loses " + x.shareText(lost) + " there", Commands: "-efficiency",
			Evidence: []string{"The experiment does not show whether the ranks compute or are blocked for the rest."},
			Advice:   "Record again with -p on, to see what they do outside MPI.",
		})
		return
	}
	f := Finding{
		Kind: "sound", Commands: "-gains", Advice: "Only faster or less computing will shorten it.",
		Text:     fmt.Sprintf("The run is sound and compute-bound: it loses %s to MPI and other waiting", x.shareText(lost)),
		Evidence: []string{},
	}
	own := tally[string]{}
	for stack, length := range x.computing {
		if l := x.paths[stack]; l != nil {
			own[l.name] += length
		}
	}
	var tried []subject
	for _, name := range own.ranked()[:min(len(own), mostTried)] {
		if s := (subject{stacks: x.stacksWhere(func(stack experiment.StackID) bool { return x.paths[stack] != nil && x.paths[stack].name == name })}); x.reaches(own[name], notable/5) {
			s.fault = x.computing.only(func(stack experiment.StackID) bool { return s.stacks[stack] })
			s.function = x.paths[s.fault.heaviest()].function
			tried, f.trials = append(tried, s), append(f.trials, whatif.Trial{Stacks: s.stacks, Factor: 2})
		}
	}
	f.price = func(f *Finding, saved []time.Duration) {
		gains := tally[int]{}
		for i, gain := range saved {
			gains[i] = gain
		}
		for n, i := range gains.ranked()[:min(len(gains), mostNamed)] {
			f.Evidence = append(f.Evidence, strings.TrimSpace(fmt.Sprintf("Twice as fast, %s would save %s, %.0f%% of the run. %s",
				x.placeOf(tried[i]), words.Duration(saved[i]), percent(saved[i], x.length), x.hotSpot(tried[i]))))
			if n == 0 {
				f.Subject, f.Advice = tried[i].name, fmt.Sprintf("Make %s faster, or use more cores.", x.nameOf(tried[i]))
			}
		}
	}
	x.found = append(x.found, f)
}
