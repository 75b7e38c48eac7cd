package profile

import (
	"cmp"
	"slices"

	"github.com/waitall/waitall/attribution"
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

type call struct {
	parent int
	name   string
}

type node struct {
	call
	exclusive, inclusive metrics.Vector
	weight               float64
}

// growNodes returns every path of calls that has a value, with parents before their children.
func growNodes(stacks []attribution.Stack, scale *scale) []*node {
	nodes, known := []*node{{}}, map[call]int{}
	for i := range stacks {
		if scale.weight(stacks[i].Values) == 0 {
			continue
		}
		at := 0
		for _, frame := range slices.Backward(stacks[i].Frames) {
			step := call{at, frame.Function}
			if at = known[step]; at == 0 {
				at, known[step] = len(nodes), len(nodes)
				nodes = append(nodes, &node{call: step})
			}
		}
		nodes[at].exclusive = nodes[at].exclusive.Plus(stacks[i].Values)
	}
	for i, n := range slices.Backward(nodes) {
		n.inclusive = n.inclusive.Plus(n.exclusive)
		n.weight = max(n.weight, scale.weight(n.inclusive))
		if parent := nodes[n.parent]; i > 0 {
			parent.inclusive, parent.weight = parent.inclusive.Plus(n.inclusive), max(parent.weight, n.weight)
		}
	}
	return nodes
}

// buildTree returns the heaviest nodes that fit. Each keeps its exclusive and inclusive values,
// since its other callees are summed in one child.
func buildTree(stacks []attribution.Stack, scale *scale, index map[string]int, budget int) tree {
	nodes := growNodes(stacks, scale)
	listed, order := make([]bool, len(nodes)), []int{}
	for i, n := range nodes {
		if listed[i] = i == 0 || listed[n.parent] && index[n.name] != 0; listed[i] {
			order = append(order, i)
		}
	}
	// No child outweighs its parent, so a stable sort leaves parents first.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(nodes[b].weight, nodes[a].weight) })
	return fit(len(order), budget, func(count int) tree {
		t := tree{Folded: len(nodes) - count}
		t.add(0, 0, scale.encode(nodes[0].exclusive))
		place := slices.Repeat([]int{-1}, len(nodes))
		place[0] = 0
		for _, i := range order[1:count] {
			place[i] = len(t.Parent)
			t.add(place[nodes[i].parent], index[nodes[i].name], scale.encode(nodes[i].exclusive))
		}
		var folded metrics.Table[int]
		for i, n := range nodes {
			if place[i] < 0 && place[n.parent] >= 0 {
				folded.Add(place[n.parent], n.inclusive)
			}
		}
		for parent, sum := range folded.All() {
			t.add(parent, foldedFunction, scale.encode(sum))
		}
		return t
	})
}
