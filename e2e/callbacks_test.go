package e2e

import (
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
)

// secondsPrinted sums the times that a program's ranks have printed.
func (r *recording) secondsPrinted(t testing.TB) float64 {
	t.Helper()
	sum := 0.0
	for text := range strings.FieldsSeq(r.stdout) {
		sum += number(t, text)
	}
	return sum
}

func TestCallsInCallbacks(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "callbacks.c"))
		run.expect(t, table{
			"on_copy":        exchanges(1, 4).calls(1),
			"copying":        exchanges(1, 4).calls(4),
			"innermost":      exchanges(1, 8).calls(1),
			"outermost":      exchanges(1, 8).calls(3),
			"nesting":        exchanges(1, 8).calls(5),
			"jumping_to_mpi": silent().calls(3),
			"polling":        exchanges(1, 4).calls(20003),
			"slowly":         silent().calls(2),
			"on_query":       exchanges(8, 8).calls(17),
			"wait_for_both":  traffic(8, 8, 9, 40).calls(19),
			"generalized":    exchanges(10, 56).calls(23),
			"on_error":       exchanges(1, 2).calls(1),
			"failing":        exchanges(1, 2).calls(2),
			"filing":         silent().calls(5),
			"at_the_end":     exchanges(1, 16).calls(3),
			"ending":         exchanges(1, 16).calls(4),
		}.times(2))
		// Each rank sleeps 0.2 s in the outer call, and one waits in the inner call for 0.1 s more of the other's.
		run.functions(t, "i.mpitime").between(t, "slowly", "i.mpitime", 0.5, run.secondsPrinted(t)*1.001)
		run.report(t, "-verify")

		events := run.report(t, "-events")
		if runs := strings.Count(events, " polls "); runs > 4000 {
			t.Errorf("40,000 polls took %d records", runs)
		}
		if !strings.Contains(events, ">on_error@") || strings.Contains(events, "errhandler_invoke") {
			t.Errorf("a callback should stand directly under the program's call:\n%s", events)
		}
	})
}

func TestCallsInAFortranCallback(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "callbacks.f90", "-Wno-unused-dummy-argument", "-foptimize-sibling-calls")
		mpi.record(t, 1, program).expect(t, table{
			"MPI_Barrier": silent().calls(1),
			"main":        exchanges(1, 4),
			total:         exchanges(1, 4).calls(6),
		})
	})
}

func TestAJumpEndsItsCall(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		for _, flags := range []string{"-DJUMP=longjmp", "-DJUMP=_longjmp", "-DJUMP=siglongjmp", "-DJUMP=siglongjmp -D_FORTIFY_SOURCE=2"} {
			run := mpi.record(t, 1, mpi.compile(t, "jumps.c", strings.Fields("-U_FORTIFY_SOURCE "+flags)...))
			got := run.functions(t, "i.mpicalls", "i.mpitime")
			got.expect(t, table{"rejected": {"i.mpicalls": 1}})
			got.between(t, "rejected", "i.mpitime", 0, run.secondsPrinted(t)*1.001+1e-6)
		}
	})
}

func TestRecursionPastTheDepthLimit(t *testing.T) {
	t.Parallel()
	const limit, levels = 1024, 5000
	eachMPI(t, func(t *testing.T, mpi *library) {
		for _, optimisation := range []string{"-O0", "-O2"} {
			run := mpi.record(t, 1, mpi.compile(t, "recursion.c", optimisation))
			got := run.functions(t, "i.mpicalls")
			got.expect(t, table{"descend": {"i.mpicalls": 2 * levels}, "detour": {"i.mpicalls": limit - 1}})
			// A few frames lie under the first level: main and the C library's.
			got.between(t, experiment.TruncatedFunction, "i.mpicalls", 2*(levels-limit), 2*(levels-limit+5))
		}
	})
}
