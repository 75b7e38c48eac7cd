package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestLookalikeStacks(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 1, mpi.compile(t, "lookalike_stacks.c")).expect(t, table{
			"first_twin":  exchanges(50, 50),
			"second_twin": exchanges(100, 100),
			"large_frame": exchanges(100, 100),
			"small_frame": exchanges(200, 200),
			"with_alloca": exchanges(150, 150),
			"with_array":  exchanges(150, 150),
			"main":        exchanges(450, 450),
		})
	})
}

func TestRecursionAndDeepStacks(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		// The outer frames of the deepest stack may be cut, but its message still counts.
		mpi.record(t, 1, mpi.compile(t, "deep_stacks.c")).expect(t, table{
			total:            exchanges(13, 10+2+4+4),
			"at_every_level": exchanges(10, 10),
			"ping":           exchanges(1, 2),
			"pong":           exchanges(1, 2),
			"hundreds_deep":  exchanges(1, 4),
			"descend":        exchanges(2, 8),
		}.times(3))
	})
}

func TestAThousandStacks(t *testing.T) {
	want := table{}
	for bit := range 10 {
		var bytes [2]float64
		for size := range 1024 {
			bytes[size>>bit&1] += float64(size)
		}
		want[fmt.Sprint("clear_", bit)] = exchanges(512, bytes[0])
		want[fmt.Sprint("set_", bit)] = exchanges(512, bytes[1])
	}
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 1, mpi.compile(t, "many_stacks.c")).expect(t, want.times(5))
	})
}

func compilePlugin(t *testing.T, mpi *library, function string) string {
	t.Helper()
	return mpi.compile(t, "plugin.c", "-shared", "-fPIC", "-DNAME="+function)
}

func TestCallsFromASharedLibrary(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "library_user.c", compilePlugin(t, mpi, "in_library"))
		mpi.record(t, 1, program).expect(t, table{"in_library": exchanges(3, 24), "main": exchanges(3, 24)})
	})
}

func TestAnotherLibraryAtTheSameAddress(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		older, newer := compilePlugin(t, mpi, "in_older"), compilePlugin(t, mpi, "in_newer")
		run := mpi.record(t, 1, mpi.compile(t, "plugin_host.c", "-ldl"), older, newer, older, newer)
		run.expect(t, table{"in_older": exchanges(1+3, 32), "in_newer": exchanges(2+4, 48), "visit": exchanges(10, 80)})
		if at := strings.Fields(run.stdout); at[0] != at[1] && at[1] != at[2] && at[2] != at[3] {
			testenv.Missing(t, "a loader that reuses addresses, unlike "+strings.Join(at, " "))
		}
	})
}

func TestInlinedAndClonedFunctions(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 1, mpi.compile(t, "inlined.c"))
		run.expect(t, table{
			"inner":       exchanges(2, 2),
			"outer":       exchanges(2, 3),
			"host":        exchanges(3, 4),
			"specialised": exchanges(2, 32),
		})
		for name := range run.functions(t, "i.mpicalls", "i.totalcpu") {
			if strings.Contains(strings.ToLower(name), "waitall") || strings.HasPrefix(name, "PMPI_Sendrecv_replace") {
				t.Errorf("the collector's frame %s shows", name)
			}
		}
	})
}
