package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAnExperimentOutlivesItsPlaceAndItsProgram(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "inlined.c")
		run := mpi.record(t, 1, program)
		run.expect(t, table{"inner": exchanges(2, 2)})
		metrics := []string{"i.mpisend", "i.mpitime", "i.totalcpu"}
		before := run.functions(t, metrics...)
		check := func(change string, err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(before, run.functions(t, metrics...)); diff != "" {
				t.Errorf("after %s:\n%s", change, diff)
			}
		}
		recorded := run.path
		run.path = filepath.Join(t.TempDir(), "moved here.er")
		check("moving the experiment", os.Rename(recorded, run.path))
		check("rebuilding the program", os.Rename(mpi.compile(t, "inlined.c", "-O0", "-Dinner=renamed"), program))
		check("deleting the program", os.Remove(program))
	})
}
