package findings

import (
	"fmt"

	"github.com/waitall/waitall/internal/base/words"
)

// polling finds polls that take time from the work between them. A loop that only polls is a wait like any other.
func (x *examination) polling() {
	fault, ranks, count := byStack{}, byRank{}, int64(0)
	for place, c := range x.calls {
		if length := c.polled - min(c.spun, c.waited); length > 0 {
			fault[place.Stack] += length
			ranks[x.Threads[place.Thread].Rank.Number] += length
			count += c.count
		}
	}
	if !x.reaches(fault.sum(), large) {
		return
	}
	site, _ := x.mainSite(fault)
	x.report(Finding{
		Kind: "polling", Subject: x.callerOf(fault), Gain: ranks[ranks.heaviest()], AtMost: true,
		Text:     fmt.Sprintf("%s, spends a total of %s on polls that find nothing", site, words.Duration(fault.sum())),
		Evidence: []string{fmt.Sprintf("That is %s, in %s.", x.shareText(fault.sum()), counted(count, "call"))},
		Advice:   "Do more work between polls, or block in a wait once there is nothing else to do.",
		Commands: "-metrics i.mpitime:i.mpicalls -lines",
	}, x.losses.open(func(l *loss) bool { return fault[l.Stack] > 0 || fault[l.victim] > 0 }))
}

// callerOf returns the function that makes most of some calls, by their time.
func (x *examination) callerOf(calls byStack) string {
	callers := tally[string]{}
	for stack, length := range calls {
		if l := x.paths[stack]; l != nil {
			callers[l.name] += length
		}
	}
	return callers.heaviest()
}
