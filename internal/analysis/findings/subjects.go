package findings

import (
	"cmp"
	"maps"
	"slices"

	"github.com/waitall/waitall/experiment"
)

// Which function should a user look at? The innermost is often a helper that all the program shares, and the outermost
// is main. So of those that hold most of a fault, take the outermost whose own time is about as much the fault as any's:
//
//	main > step > assemble > fill      all of the fault is in each, but only assemble and fill hold little else
//
// A function that also holds nearly all that is not the fault, as a time loop does, is general. It is the subject
// only for what it does itself.

// A subject is the function that holds a fault. It has none if no code of the user is on those stacks.
type subject struct {
	*function
	general bool
	// stacks are those that it stands for, and fault is the part of the fault that lies there.
	stacks []bool
	fault  byStack
}

// Shares of the purest candidate's purity that an outer one must reach. Output is wrapped in much of a program's own code.
const nearlyAsPure, halfAsPure = 0.7, 0.5

func (x *examination) subjectOf(fault, rest byStack, purity float64) subject {
	const nearlyAll = 0.8
	held, others := x.inclusive(fault), x.inclusive(rest)
	general, allOthers := map[*function]bool{}, float64(rest.sum())
	for f := range held {
		general[f] = others[f] > 0 && others[f] >= nearlyAll*allOthers
	}
	// A general function keeps what runs in no other.
	weights := maps.Clone(held)
	maps.DeleteFunc(weights, func(f *function, _ float64) bool { return general[f] })
	for stack, length := range fault {
		if l := x.paths[stack]; l == nil {
			weights[nil] += float64(length)
		} else if general[l.function] {
			weights[l.function] += float64(length)
		}
	}
	s := subject{function: x.choose(weights, min(float64(fault.sum())/2, 0.6*slices.Max(slices.AppendSeq([]float64{0}, maps.Values(weights)))), purity)}
	s.general = s.function == nil || general[s.function]
	s.stacks = x.stacksWhere(func(stack experiment.StackID) bool {
		l := x.paths[stack]
		for ; l != nil && l.function != s.function && !s.general; l = l.caller {
		}
		return l == nil && s.function == nil || l != nil && l.function == s.function
	})
	s.fault = fault.only(func(stack experiment.StackID) bool { return s.stacks[stack] })
	return s
}

// choose takes one of the functions that have at least some weight.
func (x *examination) choose(weights map[*function]float64, least, purity float64) *function {
	var candidates []*function
	for f, weight := range weights {
		if f != nil && weight >= least {
			candidates = append(candidates, f)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	// The user's own code comes first, unless it has only a part: a library's templates are compiled into the program too.
	const mostOfIt = 0.75
	most, nearest := slices.Max(slices.Collect(maps.Values(weights))), system
	for _, f := range candidates {
		if weights[f] >= mostOfIt*most {
			nearest = max(nearest, f.owner)
		}
	}
	candidates = slices.DeleteFunc(candidates, func(f *function) bool { return f.owner < nearest })
	spent := x.inclusive(x.spent)
	pure := func(f *function) float64 { return weights[f] / max(spent[f], 1) }
	best := pure(slices.MaxFunc(candidates, func(a, b *function) int { return cmp.Compare(pure(a), pure(b)) }))
	candidates = slices.DeleteFunc(candidates, func(f *function) bool { return pure(f) < purity*best })
	return slices.MinFunc(candidates, func(a, b *function) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(weights[b], weights[a]), cmp.Compare(a.name, b.name))
	})
}

// eachSubject divides a fault among a few subjects, the heaviest first, for as long as a share of the ranks' time is left.
func (x *examination) eachSubject(fault, rest byStack, purity, share float64, most int) (all []subject) {
	for len(all) < most && x.reaches(fault.sum(), share) {
		s := x.subjectOf(fault, rest, purity)
		for _, earlier := range all {
			for stack, taken := range earlier.stacks {
				s.stacks[stack] = s.stacks[stack] && !taken
			}
		}
		all, fault = append(all, s), fault.only(func(stack experiment.StackID) bool { return !s.stacks[stack] })
	}
	return all
}

// besides returns the time that was spent elsewhere than at a fault's stacks.
func (x *examination) besides(fault byStack) byStack {
	return x.spent.only(func(stack experiment.StackID) bool { return fault[stack] == 0 })
}

// Name returns the subject's function, or "".
func (s subject) Name() string {
	if s.function == nil {
		return ""
	}
	return s.name
}

// sampled returns the number of samples at the subject's stacks, and their time by rank.
func (x *examination) sampled(stacks []bool) (count int64, times byRank) {
	times = byRank{}
	for place, s := range x.samples {
		if stacks[place.Stack] {
			count += s.count
			times[x.Threads[place.Thread].Rank.Number] += x.ofRank(place, s.cpu+s.sleep)
		}
	}
	return count, times
}
