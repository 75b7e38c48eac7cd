package profile

import (
	"cmp"
	"slices"

	calls "github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/metrics"
)

// foldedFunction stands for all the callees of a node for which there was no room.
const foldedFunction = -1

// tree is the call tree. Node 0 is <Total>, and a parent comes before its children.
type tree struct {
	Parent []int `json:"parent"`
	// Function indexes the function list, or is foldedFunction.
	Function  []int    `json:"function"`
	Exclusive []values `json:"exclusive"`
	// Folded counts the paths of calls that have no node of their own.
	Folded int `json:"folded"`
}

func (t *tree) add(parent, function int, exclusive values) {
	t.Parent, t.Function, t.Exclusive = append(t.Parent, parent), append(t.Function, function), append(t.Exclusive, exclusive)
}

// buildTree returns the heaviest nodes that fit. Each keeps its exclusive and inclusive values,
// since its other callees are summed in one child.
func buildTree(all *calls.Tree, scale *scale, index map[string]int, budget int) tree {
	weights := make([]float32, all.Len())
	for n := all.Len() - 1; n > calls.Root; n-- {
		weights[n] = max(weights[n], float32(scale.weight(all.Inclusive(n))))
		weights[all.Parent(n)] = max(weights[all.Parent(n)], weights[n])
	}
	listed, order := make([]bool, all.Len()), make([]calls.Node, 0, all.Len())
	for n := range all.Len() {
		if listed[n] = n == calls.Root || listed[all.Parent(n)] && index[all.Name(n)] != 0; listed[n] {
			order = append(order, n)
		}
	}
	// No child outweighs its parent, so parents stay first.
	slices.SortFunc(order, func(a, b calls.Node) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
	place := make([]int32, all.Len())
	return fit(len(order), budget, func(count int) tree {
		t := tree{Folded: int(all.Len()) - count}
		clear(place)
		for i, n := range order[:count] {
			place[n] = int32(i)
			t.add(int(place[all.Parent(n)]), index[all.Name(n)], scale.encode(all.Exclusive(n)))
		}
		for i, n := range order[:count] {
			var folded metrics.Vector
			for callee := range all.Children(n) {
				if place[callee] == 0 {
					folded = folded.Plus(all.Inclusive(callee))
				}
			}
			if folded.NonZero() != 0 {
				t.add(i, foldedFunction, scale.encode(folded))
			}
		}
		return t
	})
}
