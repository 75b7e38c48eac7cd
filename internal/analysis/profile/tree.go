// Package profile divides the totals of stacks among functions, lines, objects and calls.
//
// Everything is read from one Tree of calls, whose nodes are numbered in the order of a walk from the root.
// So the nodes under one are a range of numbers, and with running sums of the values that nodes have of their
// own, an inclusive value is one subtraction. No stack is ever spelled out, however deep it is.
//
//	node  frame       own  sum before  end  inclusive
//	0     <Total>          0           4    7 - 0
//	1       main           0           4    7 - 0
//	2         solve   5    0           3    5 - 0
//	3         write   2    5           4    7 - 5
//	                       7
package profile

import (
	"context"
	"iter"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/metrics"
)

// TotalName stands for the whole program, and is the caller of every outermost frame.
const TotalName = "<Total>"

// Node is a path of calls in a Tree. A parent is less than its children.
type Node int32

// Root is the node of TotalName.
const Root Node = 0

// part is the totals of one run, and the node of each of its stacks.
type part struct {
	totals totals.Totals
	nodeOf []Node
}

// Tree is the paths of calls that lead to some value, with frames as the runs' FrameView shows them.
type Tree struct {
	// Frames and Names are by label, of which the root's is first. Of the frames that
	// share a name, Frames has one that is not inlined, if there is any.
	Frames []*experiment.Frame
	Names  []string

	wanted  metrics.Set
	metrics []metrics.Metric
	parts   []part
	// nodes has one more at the end, for its row.
	nodes []node
	// sums has a row of running sums before each node with values of its own, and one after the last.
	sums []int64
}

type node struct {
	call
	end Node
	row int32
}

type call struct {
	parent Node
	label  int32
}

// Of adds up the wanted metrics of some runs. Callees with one name are one node; if nameOf is nil, all frames stay apart.
func Of(ctx context.Context, runs []*run.Run, wanted metrics.Set, nameOf func(*experiment.Frame) string) (*Tree, error) {
	t := &Tree{
		Frames: []*experiment.Frame{{Function: TotalName}}, Names: []string{TotalName},
		wanted: wanted, metrics: wanted.Members(),
	}
	b := builder{
		Tree: t, nameOf: nameOf, calls: []call{{}},
		callees: map[call]Node{}, labels: map[*experiment.Frame]int32{}, named: map[string]int32{},
	}
	for _, r := range runs {
		found, err := totals.Of(ctx, r, wanted)
		if err != nil {
			return nil, err
		}
		b.add(r, found)
	}
	b.number()
	for key, values := range t.Values() {
		row := t.row(key.Node + 1)
		for i, m := range t.metrics {
			row[i] += values.Get(m)
		}
	}
	for i := len(t.metrics); i < len(t.sums); i++ {
		t.sums[i] += t.sums[i-len(t.metrics)]
	}
	return t, ctx.Err()
}

// A builder numbers nodes as it finds them, and at last in the order of the walk.
type builder struct {
	*Tree
	nameOf  func(*experiment.Frame) string
	calls   []call
	valued  []Node
	callees map[call]Node
	labels  map[*experiment.Frame]int32
	named   map[string]int32
}

var unknownFrame = experiment.Frame{Function: experiment.UnknownFunction}

func (b *builder) add(r *run.Run, found totals.Totals) {
	valued := make([]bool, r.StackCount())
	for key, values := range found.All() {
		valued[key.Stack] = valued[key.Stack] || values.NonZero()&b.wanted != 0
	}
	needed := slices.Clone(valued)
	for stack := len(needed) - 1; stack > 0; stack-- {
		if needed[stack] {
			needed[r.Parent(experiment.StackID(stack))] = true
		}
	}
	nodeOf, leafOf := make([]Node, len(needed)), r.LeafViewer()
	for stack := range experiment.StackID(len(needed)) {
		if !needed[stack] {
			continue
		}
		at, leaf := nodeOf[r.Parent(stack)], leafOf(stack)
		for i := range slices.Backward(leaf) {
			at = b.callee(at, &leaf[i])
		}
		if nodeOf[stack] = at; valued[stack] && stack != 0 {
			b.valued = append(b.valued, at)
		}
	}
	if valued[0] {
		nodeOf[0] = b.callee(Root, &unknownFrame)
		b.valued = append(b.valued, nodeOf[0])
	}
	b.parts = append(b.parts, part{found, nodeOf})
}

func (b *builder) callee(parent Node, frame *experiment.Frame) Node {
	c := call{parent, b.label(frame)}
	found := b.callees[c]
	if found == Root {
		found = Node(len(b.calls))
		b.calls, b.callees[c] = append(b.calls, c), found
	}
	return found
}

func (b *builder) label(frame *experiment.Frame) int32 {
	if label := b.labels[frame]; label != 0 {
		return label
	}
	name := frame.Function
	if b.nameOf != nil {
		name = b.nameOf(frame)
	}
	label := b.named[name]
	if label == 0 {
		label = int32(len(b.Frames))
		b.Frames, b.Names = append(b.Frames, frame), append(b.Names, name)
	} else if b.Frames[label].Inlined {
		b.Frames[label] = frame
	}
	if b.labels[frame] = label; b.nameOf != nil {
		b.named[name] = label
	}
	return label
}

// number gives each node the next free range in its parent's, and a row if it has values.
func (b *builder) number() {
	b.callees = nil
	count := len(b.calls)
	below, place, free := make([]Node, count), make([]Node, count), make([]Node, count)
	for i := count - 1; i > 0; i-- {
		below[b.calls[i].parent] += below[i] + 1
	}
	b.nodes = make([]node, count+1)
	for i, c := range b.calls {
		if i > 0 {
			place[i] = free[c.parent]
			free[c.parent] += below[i] + 1
		}
		free[i] = place[i] + 1
		b.nodes[place[i]] = node{call: call{place[c.parent], c.label}, end: free[i] + below[i]}
	}
	for _, part := range b.parts {
		for stack, found := range part.nodeOf {
			part.nodeOf[stack] = place[found]
		}
	}
	for _, found := range b.valued {
		b.nodes[place[found]+1].row = 1
	}
	for i := range count {
		b.nodes[i+1].row += b.nodes[i].row
	}
	b.sums = make([]int64, int(b.nodes[count].row+1)*len(b.metrics))
}

// Key is a node on one thread.
type Key struct {
	Rank   experiment.Rank
	Thread int
	Node   Node
}

// Values yields the values that make up the tree, thread by thread. A key may come several times.
func (t *Tree) Values() iter.Seq2[Key, metrics.Vector] {
	return func(yield func(Key, metrics.Vector) bool) {
		for _, part := range t.parts {
			for key, values := range part.totals.All() {
				if values.NonZero()&t.wanted != 0 && !yield(Key{key.Rank, key.Thread, part.nodeOf[key.Stack]}, values) {
					return
				}
			}
		}
	}
}

// Len returns the number of nodes.
func (t *Tree) Len() Node { return Node(len(t.nodes) - 1) }

// Parent returns the caller of a node. That of Root is Root.
func (t *Tree) Parent(n Node) Node { return t.nodes[n].parent }

// Frame returns the last frame of a node's path.
func (t *Tree) Frame(n Node) *experiment.Frame { return t.Frames[t.nodes[n].label] }

// Name returns the name of that frame.
func (t *Tree) Name(n Node) string { return t.Names[t.nodes[n].label] }

// Children yields the callees of a node, in ascending order.
func (t *Tree) Children(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n + 1; child < t.nodes[n].end && yield(child); {
			child = t.nodes[child].end
		}
	}
}

// Exclusive returns the values of the stacks that end at a node.
func (t *Tree) Exclusive(n Node) metrics.Vector { return t.between(n, n+1) }

// Inclusive returns the values of the stacks that pass through a node, or end there.
func (t *Tree) Inclusive(n Node) metrics.Vector { return t.between(n, t.nodes[n].end) }

func (t *Tree) between(from, until Node) (values metrics.Vector) {
	before, after := t.row(from), t.row(until)
	for i, m := range t.metrics {
		values.Add(m, after[i]-before[i])
	}
	return values
}

func (t *Tree) row(n Node) []int64 { return t.sums[int(t.nodes[n].row)*len(t.metrics):] }

func (t *Tree) hasValues(n Node) bool { return t.nodes[n].row != t.nodes[n+1].row }
