package e2e

import "testing"

func TestSamplesAgreeWithAKnownBurn(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 1, mpi.compile(t, "burn.c"))
		run.expectParts(t, "heavy", "light", "aside")
		got, own := run.functions(t, "e.totalcpu", "i.totalcpu"), run.ownTimers(t, "heavy", "light", "aside")
		got.between(t, "burn", "i.totalcpu", 0.6+0.2+0.4-partSlack, own["heavy"]+own["light"]+own["aside"]+partSlack)
		got.between(t, "asleep", "i.totalcpu", 0, partSlack)
		got.between(t, "heavy", "e.totalcpu", 0, partSlack)
	})
}

func TestTimeInsideMPI(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "late.c")).expectCallTimes(t, map[string]float64{"kept_waiting": 0.3, "dawdle": 0})
	})
}

func TestRanksThatFinalizeApart(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "finalize_apart.c")).expectCallTimes(t, map[string]float64{"early": 0.5, "tardy": 0})
	})
}
