package profile

import (
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

// Spread is how a name's value varies over some ranks.
type Spread struct {
	Name             string
	Least, Most, Sum int64
	// LeastRank and MostRank are the first ranks with these values.
	LeastRank, MostRank experiment.Rank

	counted int // of the ranks
}

// add counts the value of ranks[at], and zero for those that were passed over.
func (s *Spread) add(ranks []experiment.Rank, at int, value int64) {
	if s.counted < at {
		s.add(ranks, s.counted, 0)
	}
	if s.counted == 0 || value < s.Least {
		s.Least, s.LeastRank = value, ranks[at]
	}
	if s.counted == 0 || value > s.Most {
		s.Most, s.MostRank = value, ranks[at]
	}
	s.Sum, s.counted = s.Sum+value, at+1
}

// RankValues is one column of a tree, rank by rank.
type RankValues struct {
	tree      *Tree
	inclusive bool
	byRank    map[experiment.Rank][]nodeValue
}

type nodeValue struct {
	node  Node
	value int64
}

// ByRank divides a column among the ranks.
func (t *Tree) ByRank(c metrics.Column) RankValues {
	v := RankValues{t, c.Flavour != metrics.Exclusive, map[experiment.Rank][]nodeValue{}}
	for key, values := range t.Values() {
		if value := values.Get(c.Metric); value != 0 {
			v.byRank[key.Rank] = append(v.byRank[key.Rank], nodeValue{key.Node, value})
		}
	}
	return v
}

// Has reports whether a rank has any value.
func (v RankValues) Has(rank experiment.Rank) bool { return len(v.byRank[rank]) > 0 }

// Balance returns the spread over some ranks, one at least, of the whole program and of each name that has a value there.
// A rank costs only as much as the nodes that it has.
func (v RankValues) Balance(ranks []experiment.Rank) (total *Spread, names []*Spread) {
	t := v.tree
	spreads := make([]Spread, len(t.Names))
	// These are of one rank. A label's countedUntil is as in fold, and zero if the rank lacks it.
	var nodes []Node
	var labels []int32
	reached, ofNode := make([]bool, t.Len()), make([]int64, t.Len())
	countedUntil, ofLabel := make([]Node, len(t.Names)), make([]int64, len(t.Names))
	for at, rank := range ranks {
		var sum int64
		for _, own := range v.byRank[rank] {
			ofNode[own.node], sum = ofNode[own.node]+own.value, sum+own.value
			for n := own.node; n != Root && !reached[n] && (v.inclusive || n == own.node); n = t.Parent(n) {
				reached[n], nodes = true, append(nodes, n)
			}
		}
		spreads[0].add(ranks, at, sum)
		if v.inclusive {
			slices.Sort(nodes)
			for _, n := range slices.Backward(nodes) {
				ofNode[t.Parent(n)] += ofNode[n]
			}
		}
		for _, n := range nodes {
			label := t.nodes[n].label
			if countedUntil[label] == 0 {
				labels = append(labels, label)
			}
			if !v.inclusive || n >= countedUntil[label] {
				ofLabel[label], countedUntil[label] = ofLabel[label]+ofNode[n], t.nodes[n].end
			}
			reached[n], ofNode[n] = false, 0
		}
		for _, label := range labels {
			spreads[label].add(ranks, at, ofLabel[label])
			countedUntil[label], ofLabel[label] = 0, 0
		}
		nodes, labels = nodes[:0], labels[:0]
	}
	for label := range spreads {
		if s := &spreads[label]; s.counted > 0 {
			if s.counted < len(ranks) {
				s.add(ranks, s.counted, 0)
			}
			s.Name, names = t.Names[label], append(names, s)
		}
	}
	return names[0], names[1:]
}
