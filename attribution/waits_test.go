package attribution_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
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

// The early rank waits for nearly all of its call, which is longer or shorter on the common clock than on its own.
func TestWaitAndWorkAddUpWhenClocksDrift(t *testing.T) {
	const span, noon = uint64(100 * time.Second), uint64(1e18)
	for _, timeOfDay := range []uint64{span - span/2000, span + span/2000} {
		path := filepath.Join(t.TempDir(), "test.er")
		check(experiment.Create(path, experiment.Manifest{Settings: experiment.Settings{MPI: true}}))
		for rank, host := range []string{"a", "b"} {
			log := must(wire.Create(filepath.Join(path, "logs", host+".log"), wire.Options{}))
			log.Process(1, 0, host, host, "")
			log.Clock(0, 0, noon)
			log.Clock(span, span, noon+[]uint64{span, timeOfDay}[rank])
			log.Rank(rank, 2, "", "")
			calls := log.Stream(wire.LaneCalls, wire.OwnRank, 1)
			calls.Collective(log.Comm(1, []int32{0, 1}, nil), wire.PatternAllToAll, 0, 0)
			calls.Call(log.Site(0, "MPI_Barrier"), []uint64{timeOfDay/2 - 100, 0}[rank], []uint64{span, span / 2}[rank])
			log.Exit(span)
			check(log.Close())
		}
		wanted := metrics.SetOf(metrics.MPITime, metrics.MPIWait, metrics.MPIWork)
		for key, values := range must(attribution.Totals(t.Context(), must(experiment.Open(path)), attribution.Options{Metrics: wanted})).All() {
			whole, wait, work := values.Get(metrics.MPITime), values.Get(metrics.MPIWait), values.Get(metrics.MPIWork)
			if wait+work != whole || work < 0 || key.Rank == 1 && wait < int64(span/2)-1000 {
				t.Errorf("rank %d waits %d and works %d of %d ns", key.Rank, wait, work, whole)
			}
		}
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
