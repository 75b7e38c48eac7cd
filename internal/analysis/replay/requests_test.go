package replay

import (
	"math/rand/v2"
	"testing"

	"github.com/waitall/waitall/experiment"
)

func TestATableKeepsEveryRequestThroughBursts(t *testing.T) {
	random, active := rand.New(rand.NewPCG(1, 2)), newTable[experiment.RequestID](1)
	var open []experiment.RequestID
	var request experiment.RequestID
	for range 50 {
		for range random.IntN(1000) {
			request += experiment.RequestID(1 + random.IntN(5))
			active.put(request, 3*request)
			open = append(open, request)
		}
		random.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
		left := min(random.IntN(3), len(open))
		for _, ended := range open[left:] {
			value, found := active.take(ended)
			if _, still := active.get(ended); !found || still || value != 3*ended {
				t.Fatalf("request %d gave %d; found %t, and still there %t", ended, value, found, still)
			}
		}
		if open = open[:left]; left == 0 && (len(active.ring) > 64 || active.far != nil) {
			t.Fatalf("an empty table has %d slots, and the map %v", len(active.ring), active.far)
		}
	}
}
