package e2e

import (
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestCollectPrintsOneSummary(t *testing.T) {
	expect := func(t *testing.T, got result, status int, want string) {
		t.Helper()
		if got.status != status || got.stdout != "" || strings.Count(got.stderr, want) != 1 {
			t.Errorf("want status %d, and %q once on standard error; got %+v", status, want, got)
		}
	}
	t.Run("no MPI", func(t *testing.T) {
		testenv.Program(t, "cc")
		expect(t, collect(t, "--summary", "--", "sh", "-c", "exit 7").try(t), 7, "no MPI seen")
		expect(t, collect(t, "--summary", "--", "sh", "-c", "kill -KILL $$").try(t), 128+9, "Incomplete")
	})
	eachMPI(t, func(t *testing.T, mpi *library) {
		launch := mpi.launch(t, 4, product(t, "collect"), "--summary", "--", mpi.compile(t, "communicators.c"))
		expect(t, command{args: launch, env: mpi.env}.try(t), 0, ", 4 ranks, ")
	})
}
