package findings

import (
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/base/words"
)

const heldSends = "Most of the waiting is in sends that are held for a late receiver."

// A suspect is a function whose computing makes other ranks wait.
type suspect struct {
	subject
	delay losses
	// times is each rank's time in it, and ranks are those that have most of the blame.
	times byRank
	ranks []experiment.Rank
}

// openSuspects returns those whose delay is not yet claimed, the heaviest first.
func (x *examination) openSuspects() []*suspect {
	const leastShare, most = 0.005, 16
	if x.suspects == nil {
		all := x.losses.ofKind(delayed).open(func(l *loss) bool { return !x.isMPI(l.Stack) })
		useful := x.useful()
		for _, s := range x.eachSubject(all.stacks(), all.victims(), nearlyAsPure, leastShare, most) {
			own := &suspect{subject: s, delay: all.at(s.stacks)}
			_, own.times = x.sampled(s.stacks)
			own.times.limit(useful) // A sample may weigh more than all that its rank computed.
			own.ranks = own.delay.ranks().leaders(1.0 / 4)
			x.suspects = append(x.suspects, own)
		}
	}
	for _, s := range x.suspects {
		s.delay = s.delay.ofKind(delayed)
	}
	x.suspects = slices.DeleteFunc(x.suspects, func(s *suspect) bool { return len(s.delay) == 0 })
	return slices.Clone(x.suspects)
}

func delayOf(suspects []*suspect) (all losses) {
	for _, s := range suspects {
		all = append(all, s.delay...)
	}
	return all
}

// useful returns each rank's time outside MPI.
func (x *examination) useful() byRank {
	times := byRank{}
	for _, load := range x.loads {
		for rank, length := range load.Useful {
			times[rank] += length
		}
	}
	return times
}

// accuse words the waiting that some suspects cause, in the name of the first, and tries sharing their work evenly.
// It names the ranks that have most of the blame, and those that are also late.
func (x *examination) accuse(suspects []*suspect, alsoLate ...experiment.Rank) Finding {
	s, delay := suspects[0], delayOf(suspects)
	stacks := x.stacksWhere(func(stack experiment.StackID) bool {
		return slices.ContainsFunc(suspects, func(s *suspect) bool { return s.stacks[stack] })
	})
	ranks, victims := union(delay.ranks().leaders(1.0/4), alsoLate), delay.victims()
	f := Finding{
		Subject: s.Name(), Commands: fmt.Sprintf("-rank_select %d -metrics mpidelay -lines", delay.ranks().heaviest()),
		Text: fmt.Sprintf("%s on %s makes %s wait a total of %s%s", x.placeOf(s.subject), words.Ranks(ranks),
			counted(x.countVictims(ranks, victims), "rank"), words.Duration(delay.sum()), x.where(victims)),
		Evidence: []string{x.stakeText(delay.sum(), stacks), x.hotSpot(s.subject), x.mannerOfWaiting(victims)},
		trials:   []whatif.Trial{{Stacks: stacks}},
		price: func(f *Finding, saved []time.Duration) {
			f.Gain = saved[0]
			if most := x.perRank(delay.sum()); 2*f.Gain < most {
				f.Gain, f.AtMost = most, true
				f.Evidence = append(f.Evidence, "Sharing only this work evenly would save less than half as much, so divide the ranks' other work anew too.")
			}
		},
	}
	if len(suspects) > 1 && !atLeast(s.delay.sum(), 0.95, delay.sum()) {
		f.Evidence = append(f.Evidence, fmt.Sprintf("%s causes %.0f%% of that itself; next comes %s, with %.0f%%.",
			x.nameOf(s.subject), percent(s.delay.sum(), delay.sum()), x.nameOf(suspects[1].subject), percent(suspects[1].delay.sum(), delay.sum())))
	}
	if len(s.times) == 0 { // Without samples, nothing can be shared out.
		f.Gain, f.AtMost, f.trials, f.price = x.perRank(delay.sum()), true, nil, nil
	}
	return f
}

func union(a, b []experiment.Rank) []experiment.Rank {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// mannerOfWaiting says how some calls wait, if that is unusual.
func (x *examination) mannerOfWaiting(victims byStack) string {
	var waited, spun, held time.Duration
	for place, c := range x.calls {
		if victims[place.Stack] > 0 {
			waited, spun, held = waited+c.waited, spun+c.spun, held+c.lateReceiver
		}
	}
	switch {
	case 2*spun > waited:
		return "They wait by polling."
	case 2*held > waited:
		return heldSends
	}
	return ""
}

// countVictims counts the ranks that waited noticeably at the stacks, and that a chain of waits links
// to the culprits. Blame itself does not keep its victims' ranks.
func (x *examination) countVictims(culprits []experiment.Rank, stacks byStack) int {
	waited, holdsUp := byRank{}, map[experiment.Rank][]experiment.Rank{}
	for cause, victim := range x.history.HeldUp() {
		rank := x.Threads[cause].Rank.Number
		holdsUp[rank] = append(holdsUp[rank], x.Threads[victim].Rank.Number)
	}
	for place, c := range x.calls {
		if stacks[place.Stack] > 0 {
			waited[x.Threads[place.Thread].Rank.Number] += c.waited
		}
	}
	reached := byRank{}
	for queue := slices.Clone(culprits); len(queue) > 0; queue = queue[1:] {
		for _, victim := range holdsUp[queue[0]] {
			if _, seen := reached[victim]; !seen {
				reached[victim], queue = waited[victim], append(queue, victim)
			}
		}
	}
	if len(culprits) == 1 && len(reached) > 1 {
		delete(reached, culprits[0])
	}
	return len(reached.leaders(1.0 / 20))
}
