package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/waitall/waitall/internal/testenv"
)

const meltInput = "/usr/share/lammps/examples/melt/in.melt"

// Open MPI marks the program's messages E, and those that it sends for itself I.
var monitoredPair = regexp.MustCompile(`(?m)^E\s+\d+\s+\d+\s+(\d+) bytes\s+(\d+) msgs sent`)

func TestLAMMPSEqualsOpenMPIsOwnCount(t *testing.T) {
	const ranks = 4
	lammps := testenv.Program(t, "lmp")
	if _, err := os.Stat(meltInput); err != nil {
		testenv.Missing(t, "LAMMPS's examples")
	}
	monitor := filepath.Join(t.TempDir(), "monitor")
	run := debianOpenMPI.record(t, ranks,
		"--mca", "pml_monitoring_enable", "2", "--mca", "pml_monitoring_enable_output", "3",
		"--mca", "pml_monitoring_filename", monitor, lammps, "-in", meltInput, "-log", "none")

	var messages, bytes float64
	for rank := range ranks {
		text, err := os.ReadFile(fmt.Sprintf("%s.%d.prof", monitor, rank))
		if err != nil {
			t.Fatal(err)
		}
		for _, pair := range monitoredPair.FindAllStringSubmatch(string(text), -1) {
			bytes += number(t, pair[1])
			messages += number(t, pair[2])
		}
	}
	if messages == 0 {
		t.Fatal("Open MPI counted no message")
	}
	run.expect(t, table{total: exchanges(messages, bytes)})
}
