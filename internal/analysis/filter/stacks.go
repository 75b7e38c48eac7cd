package filter

import (
	"math"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/binary/symbolize"
)

// numberFunctions numbers the functions of each distinct leaf, and finds those of each pattern.
func (j *Judge) numberFunctions() {
	j.leaves = map[*experiment.Frame][]int64{}
	ids := map[string]int64{}
	for stack := experiment.StackID(1); int(stack) < j.experiment.StackCount(); stack++ {
		if j.leaf(stack) != nil {
			continue
		}
		leaf := j.experiment.Leaf(stack)
		for _, frame := range leaf {
			if ids[frame.Function] == 0 {
				ids[frame.Function] = int64(len(ids) + 1)
				j.match(frame, ids[frame.Function])
			}
			j.leaves[&leaf[0]] = append(j.leaves[&leaf[0]], ids[frame.Function])
		}
	}
}

func (j *Judge) match(frame experiment.Frame, id int64) {
	names := []string{frame.Function, frame.PlainName(), symbolize.ShortName(frame.PlainName()), frame.Linkage}
	for i, pattern := range j.filter.patterns {
		if slices.ContainsFunc(names, func(name string) bool { return name != "" && pattern.MatchString(name) }) {
			j.matches[i] = append(j.matches[i], id)
		}
	}
}

// leaf returns the functions that a stack adds to its parent, innermost first.
func (j *Judge) leaf(stack experiment.StackID) []int64 {
	if stack == 0 {
		return nil
	}
	return j.leaves[&j.experiment.Leaf(stack)[0]]
}

// functions returns a stack's functions, leaf first: all, or at least so many.
func (j *Judge) functions(stack experiment.StackID, enough int) (functions []int64) {
	for ; stack != 0 && len(functions) < enough; stack = j.experiment.Parent(stack) {
		functions = append(functions, j.leaf(stack)...)
	}
	return functions
}

// A stackTest relates a list of FNAMEs to STACK. What holds of a stack holds of all under it, and can first hold only
// where a leaf has one of the functions. So it is answered beforehand, for all stacks, without spelling them out.
type stackTest struct {
	relation string
	named    node
}

func (t stackTest) answers(j *Judge) []bool {
	holds, named, isNamed := make([]bool, j.experiment.StackCount()), t.named.members(facts{judge: j}), map[int64]bool{}
	for _, id := range named {
		isNamed[id] = true
	}
	for stack := experiment.StackID(1); int(stack) < len(holds); stack++ {
		switch leaf := j.leaf(stack); {
		case holds[j.experiment.Parent(stack)]:
			holds[stack] = true
		case !slices.ContainsFunc(leaf, func(id int64) bool { return isNamed[id] }):
		case t.relation == "SOME":
			holds[stack] = true
		case t.relation == "ORDERED" || len(named) == 1:
			holds[stack] = relations[t.relation](named, j.functions(stack, len(leaf)+len(named)))
		default:
			holds[stack] = relations[t.relation](named, j.functions(stack, math.MaxInt))
		}
	}
	return holds
}
