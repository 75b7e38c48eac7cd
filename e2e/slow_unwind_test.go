package e2e

import (
	"path/filepath"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func TestSamplesThatOutlastTheIntervalLetTheProgramRun(t *testing.T) {
	program := filepath.Join(t.TempDir(), "slow_unwind")
	command{args: []string{testenv.Program(t, "gcc"), "-O1", source("slow_unwind.c"), "-o", program}}.run(t)
	run := record(t, "-p", "hi", "--", program)
	expectText(t, run.stdout, "100000000 steps")
	if run.functions(t, "i.totalcpu")["compute"]["i.totalcpu"] == 0 {
		t.Error("no sample fell in compute")
	}
}
