package findings

import (
	"fmt"

	"github.com/waitall/waitall/internal/base/words"
)

// lateReceivers finds sends that are held until their receives are posted. Much other waiting then follows from them.
func (x *examination) lateReceivers() {
	open, held, ranks := x.losses.ofKind(delayed), byStack{}, byRank{}
	victims := open.victims()
	for place, c := range x.calls {
		if c.lateReceiver > 0 && 2*c.lateReceiver > c.waited && victims[place.Stack] > 0 {
			held[place.Stack] += c.lateReceiver
			ranks[x.Threads[place.Thread].Rank.Number] += c.lateReceiver
		}
	}
	explained := open.open(func(l *loss) bool { return held[l.victim] > 0 && !x.isMPI(l.Stack) })
	if !x.reaches(explained.sum(), large) {
		return
	}
	site, _ := x.mainSite(held)
	late, useful := x.subjectOf(explained.stacks(), victims, nearlyAsPure), x.useful()
	f := Finding{
		Kind: "late_receiver", Subject: x.callerOf(held), AtMost: true, Gain: min(ranks[ranks.heaviest()], x.length-useful[useful.heaviest()]),
		Text: fmt.Sprintf("%s, is held for a total of %s because the receiver is late", site, words.Duration(explained.sum())),
		Evidence: []string{
			fmt.Sprintf("That is %s. The receivers are still in %s.", x.shareText(explained.sum()), x.placeOf(late)),
		},
		Advice:   fmt.Sprintf("Post the receives with MPI_Irecv before %s, or send with MPI_Isend and wait later.", x.nameOf(late)),
		Commands: "-metrics mpilatereceiver -lines",
	}
	if computing := delayOf(x.openSuspects()); 3*explained.sum() > computing.sum() {
		explained = open.open(func(l *loss) bool { return !x.isMPI(l.Stack) })
	}
	x.report(f, explained)
}
