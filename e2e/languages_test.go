package e2e

import (
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestCPlusPlusNames(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 1, mpi.compile(t, "names.cpp")).expect(t, table{
			"mesh::Grid::exchange()":           exchanges(1, 1),
			"mesh::Grid::flush()":              exchanges(1, 2),
			"void mesh::share<float>(float)":   exchanges(1, 4),
			"void mesh::share<double>(double)": exchanges(1, 8),
			"mesh::Guard::~Guard()":            exchanges(1, 16),
			"mesh::fail()":                     exchanges(1, 16),
			"main":                             exchanges(5, 31),
		})
	})
}

func TestFortran(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 2, mpi.compile(t, "bindings.f90")).expect(t, table{
			"modern::swap": exchanges(1, 12).calls(3),
			"classic":      exchanges(1, 20).calls(4),
			"MPI_Isend":    sends(2, 32),
			"MPI_Waitall":  receives(2, 32),
		}.times(2))
	})
}

// python returns the interpreter that has Debian's mpi4py.
func python(t *testing.T) string {
	t.Helper()
	interpreter := testenv.Program(t, "/usr/bin/python3")
	if (command{args: []string{interpreter, "-c", "import mpi4py"}}).try(t).status != 0 {
		testenv.Missing(t, "mpi4py")
	}
	return interpreter
}

func TestPython(t *testing.T) {
	debianOpenMPI.record(t, 2, python(t), source("buffers.py")).expect(t, table{
		"MPI_Send":    sends(3, 48),
		"MPI_Waitall": receives(3, 48).calls(1),
	}.times(2))
}

func TestGoOnTheSimulatedRuntime(t *testing.T) {
	record(t, "-np", "5", "--", compileGo(t, "ring")).expect(t, table{
		total:         exchanges(3, 24),
		"MPI_Isend":   sends(3, 24),
		"MPI_Waitall": receives(3, 24).calls(1),
		"main.pass":   exchanges(3, 24).calls(7),
		"main.silent": silent().calls(4),
	}.times(5))
}

func TestFortranSpecialValues(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		for _, binding := range []string{"HEADER", "MODULE", "F08"} {
			t.Run(binding, func(t *testing.T) {
				// mpif.h declares every constant, used or not.
				program := mpi.compile(t, "special_values.f90", "-cpp", "-D"+binding, "-Wno-unused-parameter")
				mpi.record(t, 2, program).expect(t, table{
					"special":       exchanges(2, 20).calls(8),
					"MPI_Waitall":   receives(1, 12).calls(1),
					"MPI_Recv":      receives(1, 8).calls(1),
					"MPI_Wait":      silent().calls(1),
					"MPI_Allreduce": silent().calls(1),
					"MPI_Allgather": silent().calls(1),
				}.times(2))
			})
		}
	})
}

func TestOpenMP(t *testing.T) {
	t.Setenv("OMP_WAIT_POLICY", "passive") // Fortran's cpu_time would count threads that spin
	eachMPI(t, func(t *testing.T, mpi *library) {
		parts := mpi.compile(t, "parts_for_fortran.c", "-c")
		for _, name := range []string{"openmp.c", "openmp.f90"} {
			t.Run(name, func(t *testing.T) {
				run := mpi.record(t, 1, mpi.compile(t, name, "-fopenmp", parts))
				run.expect(t, table{"share": exchanges(3, 24).calls(3), total: exchanges(3, 24)})
				run.expectParts(t, "share")
				got := run.functions(t, "i.totalcpu", "i.mpisend")
				got.between(t, experiment.TruncatedFunction, "i.totalcpu", 0, 0.03)
				got.between(t, experiment.TruncatedFunction, "i.mpisend", 0, 0)
			})
		}
	})
}

func TestRequestsThatCrossThreads(t *testing.T) {
	const rounds = 5000
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 1, mpi.compile(t, "crossing_threads.c"))
		run.expect(t, table{
			"post":           sends(2, 3+7).calls(4),
			"complete_small": receives(1, 3).calls(1),
			"complete_large": receives(1, 7).calls(1),
		}.times(rounds))
	})
}
