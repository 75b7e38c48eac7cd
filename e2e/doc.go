// Package e2e tests collect and erprint as users run them, on the programs in testdata/programs.
//
// The harness is in the files named harness_*. A typical test is:
//
//	eachMPI(t, func(t *testing.T, mpi *library) {
//		run := mpi.record(t, 2, mpi.compile(t, "sends.c"))
//		run.expect(t, table{"both_ways": traffic(2, 13, 2, 13).calls(2)}.times(2))
//	})
//
// Tests run on Debian's Open MPI and MPICH. WAITALL_TEST_MPI=PREFIX[:PREFIX] names other
// installations to use instead. MPICH spins while it waits, so tests run one at a time, on few ranks.
// Long ones that measure no time and hardly wait in MPI are parallel, and so run together at the end.
package e2e
