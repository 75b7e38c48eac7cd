package findings

import (
	"fmt"
	"time"
)

// turns explains waiting among ranks whose totals are even. If sharing each step's work would cure it, the excess
// moves from rank to rank. If not, the ranks work one after another.
func (x *examination) turns() {
	suspects := x.openSuspects()
	delay := x.losses.ofKind(delayed).open(func(l *loss) bool { return !x.isMPI(l.Stack) })
	if len(suspects) == 0 || !x.reaches(delayOf(suspects).sum(), large) {
		return
	}
	f, name, useful := x.accuse(suspects), x.nameOf(suspects[0].subject), x.useful()
	text, most := f.Text, min(x.perRank(delay.sum()), x.length-useful.sum()/time.Duration(len(useful)))
	f.price = func(f *Finding, saved []time.Duration) {
		switch {
		case len(saved) == 0:
			f.Kind, f.Text, f.Advice = "moving", "Ranks hold each other up: "+text, "To see which code is late, "+x.howToGetSamples()
		case 2*saved[0] > most:
			f.Kind, f.Text, f.Gain = "moving", "Uneven work that moves from rank to rank: "+text, saved[0]
			f.Advice = fmt.Sprintf("Even out the work of %s within each step, or synchronise less often so that the differences cancel.", name)
		default:
			f.Kind, f.Text, f.Gain, f.AtMost = "chain", "A chain of waits: "+text, most, true
			f.Evidence = append(f.Evidence, "The ranks have about equal work, but each starts it only when another has finished.")
			f.Advice = fmt.Sprintf("Send what the next rank needs before running %s, or cut the work into smaller pieces that flow through the ranks.", name)
		}
	}
	x.report(f, delay)
}
