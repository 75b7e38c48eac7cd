package findings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
)

// charge is the blame of one stack.
type charge struct {
	path   []*experiment.Frame
	length time.Duration
	blames []blame
}

type blame struct {
	rank   experiment.Rank
	victim experiment.StackID
	length time.Duration
}

// delays names the functions that make other ranks wait.
func (x *examination) delays() []Finding {
	charges := x.charges()
	var findings []Finding
	for range mostOfAKind {
		if !x.reaches(lengthOf(charges), notable) {
			break
		}
		culprit := x.culprit(charges)
		var own, rest []charge
		for _, c := range charges {
			if path, ok := cutAt(c.path, culprit); ok {
				c.path = path
				own = append(own, c)
			} else {
				rest = append(rest, c)
			}
		}
		if finding, ok := x.accuse(own); ok {
			findings = append(findings, finding)
		}
		charges = rest
	}
	return findings
}

// charges returns the run's blame by stack, less that of starting up.
func (x *examination) charges() []charge {
	var charges []charge
	index := map[experiment.StackID]int{}
	for b, length := range x.blames {
		if b.Victim == 0 || x.StartsMPI(b.Culprit.Stack) {
			continue
		}
		i, ok := index[b.Culprit.Stack]
		if !ok {
			i, index[b.Culprit.Stack] = len(charges), len(charges)
			charges = append(charges, charge{path: x.own.of(b.Culprit.Stack)})
		}
		charges[i].length += length
		charges[i].blames = append(charges[i].blames, blame{x.Threads[b.Culprit.Thread].Rank.Number, b.Victim, length})
	}
	return charges
}

func lengthOf(charges []charge) (length time.Duration) {
	for _, c := range charges {
		length += c.length
	}
	return length
}

// culprit walks down the call tree for as long as one callee holds most of its caller's blame, or a
// good part that matters on its own. It returns the functions on the way.
func (x *examination) culprit(charges []charge) (functions []string) {
	for depth := 0; ; depth++ {
		callees := tally[string]{}
		for _, c := range charges {
			callees[functionAt(c.path, depth)] += c.length
		}
		callee, whole := callees.ranked()[0], callees.sum()
		part := callees[callee]
		leads := depth == 0 || 2*part > whole || 4*part > whole && x.reaches(part, notable)
		if callee == "" || !leads {
			if shared := sharedCallee(charges, depth); shared != "" {
				return append(functions, shared)
			}
			return functions
		}
		functions = append(functions, callee)
		charges = slices.DeleteFunc(slices.Clone(charges), func(c charge) bool { return functionAt(c.path, depth) != callee })
	}
}

// sharedCallee returns the function below a depth that holds most of the blame through several callers, if any.
func sharedCallee(charges []charge, depth int) string {
	inclusive := tally[string]{}
	for _, c := range charges {
		seen := map[string]bool{}
		for _, frame := range c.path[min(depth, len(c.path)):] {
			if !seen[frame.Function] {
				seen[frame.Function] = true
				inclusive[frame.Function] += c.length
			}
		}
	}
	if ranked := inclusive.ranked(); len(ranked) > 0 && 2*inclusive[ranked[0]] > lengthOf(charges) {
		return ranked[0]
	}
	return ""
}

func functionAt(path []*experiment.Frame, depth int) string {
	if depth < len(path) {
		return path[depth].Function
	}
	return ""
}

// cutAt ends a path at the culprit, whoever called it, and reports whether it is there.
func cutAt(path []*experiment.Frame, culprit []string) ([]*experiment.Frame, bool) {
	if len(culprit) == 0 {
		return nil, len(path) == 0
	}
	for i, frame := range slices.Backward(path) {
		if frame.Function == culprit[len(culprit)-1] {
			return path[:i+1], true
		}
	}
	return nil, false
}

// accuse words the charges against one function, if they matter.
func (x *examination) accuse(charges []charge) (Finding, bool) {
	byRank, places := tally[experiment.Rank]{}, tally[string]{}
	for _, c := range charges {
		places[placeText(c.path)] += c.length
		for _, b := range c.blames {
			byRank[b.rank] += b.length
		}
	}
	ranks := byRank.leaders(1.0 / 4)
	victims := tally[experiment.StackID]{}
	for _, c := range charges {
		for _, b := range c.blames {
			if _, named := slices.BinarySearch(ranks, b.rank); named {
				victims[b.victim] += b.length
			}
		}
	}
	stake, threshold := victims.sum(), notable
	if 2*len(ranks) > x.Experiment.Ranks() {
		threshold = large
	}
	if !x.reaches(stake, threshold) {
		return Finding{}, false
	}
	sites := x.bySite(victims)
	site := sites.ranked()[0]
	where := " in " + site
	if share := percent(sites[site], stake); share < 99.5 {
		where = fmt.Sprintf(", %.0f%% of it%s", share, where)
	}
	var waited time.Duration
	for _, u := range x.uses {
		waited += u.waited
	}
	culprit := places.ranked()[0] + " on " + words.Ranks(ranks)
	if strings.Contains(culprit, calledFrom) {
		culprit += ","
	}
	return Finding{
		Kind: "delay", Stake: stake,
		Text: fmt.Sprintf("%s makes %s wait %s%s", culprit,
			countText(x.countVictims(ranks, victims)), words.Duration(stake), where),
		Evidence: fmt.Sprintf("That is %.0f%% of the waiting, and %s.", percent(stake, waited), x.shareText(stake)),
		Commands: fmt.Sprintf("-rank_select %d -metrics mpidelay -lines", byRank.ranked()[0]),
	}, true
}

// countVictims counts the ranks that waited noticeably at the stacks, and that a chain of waits links
// to the culprits. Blame itself does not keep its victims' ranks.
func (x *examination) countVictims(culprits []experiment.Rank, stacks tally[experiment.StackID]) int {
	waited, holdsUp := tally[experiment.Rank]{}, map[experiment.Rank][]experiment.Rank{}
	for cause, victim := range x.history.HeldUp() {
		rank := x.Threads[cause].Rank.Number
		holdsUp[rank] = append(holdsUp[rank], x.Threads[victim].Rank.Number)
	}
	for place, u := range x.uses {
		if stacks[place.Stack] > 0 {
			waited[x.Threads[place.Thread].Rank.Number] += u.waited
		}
	}
	reached := tally[experiment.Rank]{}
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
