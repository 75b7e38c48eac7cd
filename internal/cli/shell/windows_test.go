package shell

import (
	"regexp"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestFormat1SaysHowToRecordWhatItLacks(t *testing.T) {
	for _, commands := range []string{"-metrics mpipayload -functions", "-files", "-putmatrix", "-getmatrix"} {
		printed, said, failed := erprint(t, append(strings.Fields(commands), "../../../testdata/format1/openmpi.er")...)
		if printed != "" || !failed || !strings.Contains(said, "record it again") {
			t.Errorf("%s printed %q, and said %q", commands, printed, said)
		}
	}
}

func TestFormat1LeavesTheBytesOfCollectivesEmpty(t *testing.T) {
	printed, said, failed := erprint(t, "-printmode", "csv", "-callsites", "-communicators", "../../../testdata/format1/openmpi.er")
	for _, row := range []string{`MPI_Allreduce,([^,]*,){5},`, `MPI_\w*[sS]end\w*,([^,]*,){5}[1-9]`, `MPI_COMM_WORLD,([^,]*,){5},1$`} {
		if failed || !regexp.MustCompile("(?m)^"+row).MatchString(printed) {
			t.Errorf("no row is like %s in:\n%s%s", row, printed, said)
		}
	}
}

func TestWaitsWarnOfLocks(t *testing.T) {
	for function, warns := range map[string]bool{"MPI_Win_lock": true, "MPI_File_write_shared": true, "MPI_Win_fence": false} {
		_, warnings, _ := erprint(t, "-metrics", "mpiwait", "-functions", experimenttest.Build(t, "0 call 1 2 main>"+function))
		if strings.Contains(warnings, function) != warns {
			t.Errorf("with %s the warnings are %q", function, warnings)
		}
	}
}
