package findings

import (
	"fmt"
	"time"

	"github.com/waitall/waitall/internal/base/words"
)

// serialSections finds functions that one rank runs alone, in a program whose ranks share the other work.
func (x *examination) serialSections() {
	const alone, leastShared = 0.98, 0.5
	useful, found := x.useful(), 0
	for _, s := range x.openSuspects() {
		rank := s.times.heaviest()
		others := (useful.sum() - useful[rank]) / time.Duration(max(len(useful)-1, 1))
		if len(s.times) == 0 || !x.reaches(s.delay.sum(), notable) || !atLeast(s.times[rank], alone, s.times.sum()) ||
			!atLeast(others, leastShared, useful[rank]-s.times[rank]-x.length/20) || found == mostOfAKind {
			continue
		}
		f := x.accuse([]*suspect{s})
		// Serial code is seldom divided without a remainder.
		f.Kind, f.Text, f.AtMost, found = "serial", "A serial section: "+f.Text, true, found+1
		f.Evidence = append(f.Evidence, fmt.Sprintf("Only rank %d runs it, for %s.", rank, words.Duration(s.times[rank])))
		f.Advice = fmt.Sprintf("Divide the work of %s among the ranks, so that each does its own part.", x.nameOf(s.subject))
		x.report(f, s.delay)
	}
}
