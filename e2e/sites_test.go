package e2e

import (
	"slices"
	"strings"
	"testing"
)

// sorted is columns in an order that does not depend on times.
func (r *recording) sorted(t *testing.T, command string, keys ...string) []string {
	t.Helper()
	return slices.Sorted(slices.Values(r.columns(t, command, keys...)))
}

func TestCallSitesAndCommunicators(t *testing.T) {
	keys := []string{"name", "size", "count", "calls", "bytes", "created_by"}
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 4, mpi.compile(t, "communicators.c"))
		expectList(t, "the communicators", run.sorted(t, "-communicators", keys...),
			"<unnamed> 4 2 8 40 MPI_Comm_dup in main (communicators.c:24)", "MPI_COMM_SELF 1 4 4 0 ", "MPI_COMM_WORLD 4 1 8 0 ",
			"even 2 1 6 24 MPI_Comm_split in main (communicators.c:10)", "odd 2 1 6 27 MPI_Comm_split in main (communicators.c:10)",
			"ring 4 1 56 1200 MPI_Comm_dup in main (communicators.c:11)")
		sites := run.sorted(t, "-callsites", "call", "caller", "line", "calls", "bytes")
		expectList(t, "the sites", slices.DeleteFunc(sites, func(site string) bool { return strings.HasPrefix(site, "MPI_Comm_") }),
			"MPI_Allreduce main 25 8 40", "MPI_Barrier main 28 4 0", "MPI_Bcast main 20 12 51", "MPI_Finalize main 29 4 0", "MPI_Init main 8 4 0",
			"MPI_Irecv main 16 12 0", "MPI_Issend main 17 12 1200", "MPI_Wait main 18 12 1200", "MPI_Wait main 19 12 0")
	})
	t.Run("simulated", func(t *testing.T) {
		run := record(t, "-np", "4", "--", compileGo(t, "communicators"))
		expectList(t, "the communicators", run.sorted(t, "-communicators", keys...), "MPI_COMM_WORLD 4 1 8 0 ",
			"even 2 1 6 24 MPI_Comm_split in main.main.func1 (main.go:12)", "odd 2 1 6 27 MPI_Comm_split in main.main.func1 (main.go:12)",
			"ring 4 1 48 1200 MPI_Comm_dup in main.main.func1 (main.go:13)")
	})
}

func TestAReusedHandleIsANewCommunicator(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "reused_handle.c"))
		expectList(t, "the pairs", run.sorted(t, "-matrix", "from", "to", "messages", "bytes"), "0 1 2 4", "1 0 2 6")
	})
}
