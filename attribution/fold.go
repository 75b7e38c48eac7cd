package attribution

import (
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

// Stack is a call stack, leaf first, with the values charged to it.
type Stack struct {
	Frames []experiment.Frame
	Values metrics.Vector
}

// Stacks adds up totals over ranks and threads. Every stack has at least one frame.
func Stacks(e *experiment.Experiment, totals *metrics.Table[Key]) []Stack {
	var byID metrics.Table[experiment.StackID]
	for key, values := range totals.All() {
		byID.Add(key.Stack, values)
	}
	stacks := make([]Stack, 0, byID.Len())
	for id, values := range byID.All() {
		frames := e.Frames(id)
		if len(frames) == 0 {
			frames = []experiment.Frame{{Function: experiment.UnknownFunction}}
		}
		stacks = append(stacks, Stack{frames, values})
	}
	return stacks
}

// View holds values by function, line, object or any other property of a frame.
type View[K comparable] struct {
	Total                metrics.Vector
	Exclusive, Inclusive metrics.Table[K]
}

// Fold charges each stack exclusively to the key of its leaf, and inclusively, once, to each
// distinct key on it.
func Fold[K comparable](stacks []Stack, keyOf func(experiment.Frame) K) *View[K] {
	view := new(View[K])
	lastCharged := map[K]int{}
	for i, stack := range stacks {
		view.Total = view.Total.Plus(stack.Values)
		for depth, frame := range stack.Frames {
			key := keyOf(frame)
			if depth == 0 {
				view.Exclusive.Add(key, stack.Values)
			}
			if lastCharged[key] != i+1 {
				lastCharged[key] = i + 1
				view.Inclusive.Add(key, stack.Values)
			}
		}
	}
	return view
}
