package e2e

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func TestPollsFold(t *testing.T) {
	want := table{"testing": silent().calls(1e6), "probing": silent().calls(1e6), "alternating": silent().calls(2e6)}
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "polls.c")
		// Yielding at every poll would take minutes on a busy machine.
		eager := *mpi
		eager.env = append([]string{"OMPI_MCA_mpi_yield_when_idle=0"}, mpi.env...)
		whole := eager.record(t, 1, "sh", "-c", `"$0" && cat "$WAITALL_EXPERIMENT"/logs/* | wc -c`, program)
		if size := number(t, strings.TrimSpace(whole.stdout)); size == 0 || size >= 500_000 {
			t.Errorf("the logs take %g bytes before they are compressed", size)
		}
		killed := eager.recordDeath(t, 1, program, "killed")
		for _, run := range []*recording{whole, killed} {
			run.expect(t, want)
			if size := bytesUnder(t, run.path); size >= 500_000 {
				t.Errorf("the experiment takes %d bytes", size)
			}
		}
		killed.expectStatus(t, 0, map[string]string{"state": "polling", "call": "MPI_Test", "requests": "receive from 0, tag 9"})
	})
}

func bytesUnder(t *testing.T, folder string) (size int64) {
	t.Helper()
	err := filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return size
}
