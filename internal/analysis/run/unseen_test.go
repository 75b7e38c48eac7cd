package run_test

import (
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestFormat1WarnsOfWindowsAndFiles(t *testing.T) {
	for function, warns := range map[string]bool{
		"MPI_Win_fence": true, "MPI_Win_wait": true, "MPI_File_write_at_all_c": true, "MPI_File_close": true,
		"MPI_File_write_at": false, "MPI_Win_allocate": false, "MPI_Put": false,
	} {
		e, err := experiment.Open(experimenttest.Build(t, "0 call 1 2 main>"+function))
		if err != nil {
			t.Fatal(err)
		}
		e.Processes[0].Format = 1
		r := run.New(e)
		if r.NoteWaits(); strings.Contains(r.WaitWarning, function) != warns {
			t.Errorf("with %s the warning is %q", function, r.WaitWarning)
		}
	}
}
