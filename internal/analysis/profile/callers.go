package profile

import (
	"slices"

	"github.com/waitall/waitall/metrics"
)

// Neighbours divides the inclusive value of a fragment: a chain of calls, outermost first. A stack is charged
// to the deepest place of the fragment in it, so that recursion counts once. The calls at its other places
// are listed, and get nothing.
type Neighbours struct {
	Fragment             []string
	Exclusive, Inclusive metrics.Vector
	Callers, Callees     metrics.Table[string]
}

// NeighbourFinder returns a function that gives the Neighbours of a fragment, in time
// that follows the number of the calls to and from its last function.
func (t *Tree) NeighbourFinder() func(fragment ...string) *Neighbours {
	nodesOf := map[string][]Node{}
	for n := range t.Len() {
		nodesOf[t.Name(n)] = append(nodesOf[t.Name(n)], n)
	}
	return func(fragment ...string) *Neighbours {
		found := &Neighbours{Fragment: fragment}
		places := slices.DeleteFunc(slices.Clone(nodesOf[fragment[len(fragment)-1]]), func(n Node) bool {
			_, fits := t.start(fragment, n)
			return !fits
		})
		for len(places) > 0 {
			places = t.divide(found, places)
		}
		return found
	}
}

// start returns the first node of a fragment, if it ends at the last.
func (t *Tree) start(fragment []string, last Node) (first Node, fits bool) {
	first = last
	for i := len(fragment) - 2; i >= 0; i-- {
		if first == Root || t.Name(t.Parent(first)) != fragment[i] {
			return Root, false
		}
		first = t.Parent(first)
	}
	return first, true
}

// divide charges the first of the places where the fragment ends, and those under it, and returns the rest.
func (t *Tree) divide(n *Neighbours, places []Node) []Node {
	at, places := places[0], places[1:]
	share := t.Exclusive(at)
	n.Exclusive = n.Exclusive.Plus(share)
	for callee := range t.Children(at) {
		from, values := callee, metrics.Vector{}
		for len(places) > 0 && places[0] < t.nodes[callee].end {
			values, from = values.Plus(t.between(from, places[0])), t.nodes[places[0]].end
			places = t.divide(n, places)
		}
		values = values.Plus(t.between(from, t.nodes[callee].end))
		n.Callees.Add(t.Name(callee), values)
		share = share.Plus(values)
	}
	n.Inclusive = n.Inclusive.Plus(share)
	if first, _ := t.start(n.Fragment, at); first != Root {
		n.Callers.Add(t.Name(t.Parent(first)), share)
	}
	return places
}
