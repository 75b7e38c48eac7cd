package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestAgendaRingsInTheOrderOfAStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 200 {
		var a agenda
		var got, want []int
		alarms, times := make([]alarm, size), map[int]time.Duration{}
		for range 3 * size {
			id, at := random.IntN(size), time.Duration(random.IntN(20))
			alarms[id].ring = func() { got = append(got, id) }
			a.set(&alarms[id], at)
			if old, isSet := times[id]; !isSet || at < old {
				times[id] = at
				want = append(slices.DeleteFunc(want, func(other int) bool { return other == id }), id)
			}
		}
		slices.SortStableFunc(want, func(i, j int) int { return cmp.Compare(times[i], times[j]) })
		for len(a.pending) > 0 {
			a.runNext()
		}
		if !slices.Equal(got, want) {
			t.Fatalf("alarms rang in the order %v, want %v", got, want)
		}
	}
}
