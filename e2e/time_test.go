package e2e

import "testing"

// The program burns CPU time, not elapsed time, so these bounds hold on a busy machine too.
func TestSamplesAgreeWithAKnownBurn(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		got := mpi.record(t, 1, mpi.compile(t, "burn.c")).functions(t, "e.totalcpu", "i.totalcpu")
		const slack = 0.06
		for name, seconds := range map[string]float64{"heavy": 0.6, "light": 0.2, "worker": 0.4, "spin": 1.2, "asleep": 0} {
			got.between(t, name, "i.totalcpu", seconds-slack, seconds+slack)
		}
		got.between(t, "heavy", "e.totalcpu", 0, slack)
	})
}

func TestTimeInsideMPI(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		got := mpi.record(t, 2, mpi.compile(t, "late.c")).functions(t, "i.mpitime")
		got.between(t, "kept_waiting", "i.mpitime", 0.29, 3)
		got.between(t, "dawdle", "i.mpitime", 0, 0.25)
	})
}

func TestRanksThatFinalizeApart(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		got := mpi.record(t, 2, mpi.compile(t, "finalize_apart.c")).functions(t, "i.mpitime")
		if gap := got["early"]["i.mpitime"] - got["tardy"]["i.mpitime"]; gap < 0.3 {
			t.Errorf("the early rank spent %g s more in MPI_Finalize, want about 0.5", gap)
		}
	})
}
