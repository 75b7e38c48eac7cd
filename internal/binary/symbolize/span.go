package symbolize

import (
	"cmp"
	"slices"
	"sort"
)

// span is the addresses from low up to, but not including, high.
type span struct{ low, high uint64 }

func (s span) size() uint64              { return s.high - s.low }
func (s span) holds(address uint64) bool { return s.low <= address && address < s.high }

// spanIndex finds values by address. Spans may nest or overlap.
type spanIndex[T any] []spanEntry[T]

type spanEntry[T any] struct {
	span
	reach uint64 // the highest end among this and all earlier entries
	value T
}

func (x *spanIndex[T]) add(s span, value T) {
	*x = append(*x, spanEntry[T]{span: s, value: value})
}

// sort must run between the last add and the first find.
func (x spanIndex[T]) sort() {
	slices.SortFunc(x, func(a, b spanEntry[T]) int { return cmp.Compare(a.low, b.low) })
	var reach uint64
	for i := range x {
		reach = max(reach, x[i].high)
		x[i].reach = reach
	}
}

// find returns the entries that hold address, the latest to start first.
func (x spanIndex[T]) find(address uint64) (found []spanEntry[T]) {
	i := sort.Search(len(x), func(i int) bool { return x[i].low > address })
	for i--; i >= 0 && x[i].reach > address; i-- {
		if x[i].holds(address) {
			found = append(found, x[i])
		}
	}
	return found
}
