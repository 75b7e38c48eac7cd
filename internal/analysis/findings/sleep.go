package findings

import (
	"fmt"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/words"
)

// sleeps finds functions that sleep, or block on something other than files and locks.
func (x *examination) sleeps() {
	all := x.losses.ofKind(asleep)
	fault := all.stacks()
	for _, s := range x.eachSubject(fault, x.besides(fault), nearlyAsPure, notable/float64(len(x.Ranks)), mostOfAKind) {
		blocked := x.stacksWhere(func(stack experiment.StackID) bool {
			return s.fault[stack] > 0 && x.spent[stack] >= 2*x.computing[stack]
		})
		own, explained := all.at(blocked), x.losses.at(blocked)
		if !x.reaches(explained.sum(), notable) {
			continue
		}
		verb, advice := "is blocked for", "Find what it waits for (a pipe, a socket, a device or another thread), and start that earlier or do it in the background."
		if parts := sumsByActivity(x, s.fault); 2*parts[sleeping] > parts.sum() {
			verb, advice = "sleeps for", "Remove or shorten the sleep; if it waits for something, block on that itself."
		}
		x.report(Finding{
			Kind: "sleep", Subject: s.Name(), AtMost: true, Advice: advice, Commands: "-metrics sleep -lines",
			Text:     fmt.Sprintf("%s %s %s on %s", x.placeOf(s), verb, words.Duration(own.sum()), words.Ranks(own.ranks().leaders(1.0/4))),
			Evidence: []string{x.stakeWithWaiting(explained, explained.sum(), blocked), x.hotSpot(s)},
			trials:   []whatif.Trial{{Stacks: blocked, Factor: math.Inf(1)}}, price: firstSaving,
		}, explained)
	}
}

func firstSaving(f *Finding, saved []time.Duration) { f.Gain = saved[0] }
