package findings

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
)

// tally is time by key.
type tally[K cmp.Ordered] map[K]time.Duration

type (
	byStack = tally[experiment.StackID]
	byRank  = tally[experiment.Rank]
)

// ranked returns the keys, heaviest first.
func (t tally[K]) ranked() []K {
	return slices.SortedFunc(maps.Keys(t), func(a, b K) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a, b)) })
}

// heaviest returns the first of ranked, or the zero key.
func (t tally[K]) heaviest() (key K) {
	most := time.Duration(-1)
	for k, d := range t {
		if d > most || d == most && k < key {
			key, most = k, d
		}
	}
	return key
}

// leaders returns, in order, the keys with at least a share of the heaviest one's time.
func (t tally[K]) leaders(share float64) []K {
	most := t[t.heaviest()]
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(k K) bool { return !atLeast(t[k], share, most) })
}

func (t tally[K]) sum() (sum time.Duration) {
	for _, d := range t {
		sum += d
	}
	return sum
}

func (t tally[K]) only(chosen func(K) bool) tally[K] {
	kept := maps.Clone(t)
	maps.DeleteFunc(kept, func(k K, _ time.Duration) bool { return !chosen(k) })
	return kept
}

// limit lowers each time to that of its key in another tally, if that has the key.
func (t tally[K]) limit(most tally[K]) {
	for k, d := range t {
		if bound, known := most[k]; known {
			t[k] = min(d, bound)
		}
	}
}

func atLeast(part time.Duration, share float64, whole time.Duration) bool {
	return float64(part) >= share*float64(whole)
}

func percent(part, whole time.Duration) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
