package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
)

// A functionTree is the computing by path of calls, from which the main functions are chosen.
//
// Those are the few into which the time divides, seen from the top. The largest is replaced by its large callees
// for as long as there are colours for them: main by read, solve and write, and then solve by factor and smooth.
// A function with one large callee stays, since its own name says more of the phase.
type functionTree struct {
	root  *function
	nodes map[sourceStack]*function
}

type function struct {
	name    string
	caller  *function
	callees map[string]*function
	cpu     time.Duration
	// library is set if it has no source, or is of a Python package.
	library bool
}

const (
	mostMainFunctions = 6
	// A main function has at least one part in so many of the time.
	smallestPart = 33
)

func newFunctionTree() *functionTree {
	return &functionTree{&function{callees: map[string]*function{}}, map[sourceStack]*function{}}
}

func (t *functionTree) add(s *source) {
	leafOf := s.run.LeafViewer()
	var node func(experiment.StackID) *function
	node = func(stack experiment.StackID) *function {
		if stack == 0 {
			return t.root
		} else if known := t.nodes[sourceStack{s, stack}]; known != nil {
			return known
		}
		at := node(s.run.Parent(stack))
		for _, frame := range slices.Backward(leafOf(stack)) {
			name := shorten(frame.Function)
			if at.callees[name] == nil {
				at.callees[name] = &function{name, at, map[string]*function{}, 0, frame.File == "" || experiment.IsPythonLibrary(frame.Object)}
			}
			at = at.callees[name]
		}
		t.nodes[sourceStack{s, stack}] = at
		return at
	}
	for stack, cpu := range s.samples.cpu {
		for f := node(stack); f != nil; f = f.caller {
			f.cpu += cpu
		}
	}
}

// A part is a function's time, less that of its callees that are parts too.
type part struct {
	*function
	time time.Duration
	// whole is set once it is not to be divided.
	whole bool
}

func largestFirst(a, b part) int {
	return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(a.name, b.name))
}

// divide follows single callees down to where the time divides, and returns the parts there, or else the last callee.
func (t *functionTree) divide(f *function) (parts []part) {
	least, rest := max(t.root.cpu/smallestPart, 1), f.cpu
	for _, callee := range f.callees {
		if callee.cpu >= least {
			parts, rest = append(parts, part{function: callee, time: callee.cpu}), rest-callee.cpu
		}
	}
	if rest >= least || len(parts) == 0 {
		parts = append(parts, part{f, rest, true})
	} else if len(parts) == 1 {
		return t.divide(parts[0].function)
	}
	return parts
}

// mainFunctions returns their names, the largest first.
func (t *functionTree) mainFunctions() []string {
	// The outermost frames name no phase, so they are always divided.
	var parts []part
	for _, outermost := range t.root.callees {
		if outermost.cpu >= t.root.cpu/smallestPart {
			parts = append(parts, t.divide(outermost)...)
		}
	}
	for {
		slices.SortFunc(parts, largestFirst)
		i := slices.IndexFunc(parts, func(p part) bool { return !p.whole })
		if i < 0 {
			break
		}
		parts[i].whole = true
		within := t.divide(parts[i].function)
		intoLibrary := !parts[i].library && !slices.ContainsFunc(within, func(p part) bool { return !p.whole && !p.library })
		if len(within) > 1 && len(parts)+len(within)-1 <= mostMainFunctions && !intoLibrary {
			parts = slices.Replace(parts, i, i+1, within...)
		}
	}
	names := []string{}
	for _, p := range parts {
		if len(names) < mostMainFunctions && !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return names
}

// mainFunction returns the index of the innermost of the names that is on the function's path, or -1.
func (f *function) mainFunction(names []string) int {
	for ; f != nil; f = f.caller {
		if i := slices.Index(names, f.name); i >= 0 {
			return i
		}
	}
	return -1
}
