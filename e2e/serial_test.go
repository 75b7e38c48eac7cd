package e2e

import (
	"path/filepath"
	"testing"

	"github.com/waitall/waitall/internal/testenv"
)

func TestASerialProfileAgreesWithTheProgramsOwnTimers(t *testing.T) {
	program := filepath.Join(t.TempDir(), "self_timed")
	command{args: []string{testenv.Program(t, "gcc"), "-O2", "-g", "-Wall", "-Wextra", "-Werror", source("self_timed.c"), "-o", program}}.run(t)
	run := record(t, "--", program)
	got, timed := run.functions(t, "i.totalcpu"), parseCSV(t, run.stdout)
	if len(timed) != 2 {
		t.Fatalf("the program printed %q", run.stdout)
	}
	// A sample at either end of a part may fall on the wrong side, and be late on a busy machine.
	const slack = 0.05
	for _, row := range timed {
		seconds := number(t, row["seconds"])
		got.between(t, row["name"], "i.totalcpu", seconds-slack, seconds+slack)
	}
}
