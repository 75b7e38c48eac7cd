package attribution_test

import (
	"testing"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

func TestChoosingRanksLeavesMatchingAlone(t *testing.T) {
	e := open(t, `
		0 call 0ns 1ns main>MPI_Init
		0 call 1ns 10ns main>MPI_Recv receive peer=1
		1 call 0ns 1ns main>MPI_Init
		1 call 8ns 9ns main>slow>MPI_Send send peer=0`)
	// In order: late sender, late receiver, collective, wait, work, delay, critical path.
	for rank, want := range [][]int64{{7, 0, 0, 7, 3, 0, 2}, {0, 0, 0, 0, 2, 7, 8}} {
		for name, options := range map[string]attribution.Options{
			"Processes": {Processes: e.Processes[rank : rank+1]},
			"Keep":      {Keep: func(s *experiment.Stream, _ *experiment.Event) bool { return int(s.Rank) == rank }},
		} {
			options.Metrics = metrics.Matched()
			totals, err := attribution.Totals(t.Context(), e, options)
			if err != nil {
				t.Fatal(err)
			}
			sum := totals.Sum()
			for i, m := range metrics.Matched().Members() {
				if got := sum.Get(m); got != want[i] {
					t.Errorf("rank %d by %s: %v is %d, want %d", rank, name, m, got, want[i])
				}
			}
		}
	}
}
