package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// inlinedTraffic is all that inlined.c sends and receives.
var inlinedTraffic = exchanges(5, 36)

// greatestIn returns the greatest value among the nameless functions of an object.
func (tb table) greatestIn(object, metric string) (greatest float64) {
	for name, row := range tb {
		if strings.HasPrefix(name, "<static>@0x") && strings.HasSuffix(name, "(<"+object+">)") {
			greatest = max(greatest, row[metric])
		}
	}
	return greatest
}

func TestSamplesInTheVDSO(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.recordFast(t, mpi.compile(t, "reads_clock.c"))
		got := run.functions(t, "e.totalcpu", "i.totalcpu")
		run.expectParts(t, "watch")
		for name, row := range got {
			if strings.Contains(name, "vdso") && row["i.totalcpu"] > 0 {
				return
			}
		}
		t.Errorf("no frame is labelled as the vDSO:\n%s", run.report(t, "-functions"))
	})
}

func TestNoDebugData(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.record(t, 1, mpi.compile(t, "inlined.c", "-g0")).expect(t, table{"host": exchanges(3, 4), "main": inlinedTraffic})
		expectOffsetsOnly(t, mpi.record(t, 1, mpi.compile(t, "inlined.c", "-s")))
	})
}

func TestAProgramRebuiltBeforeSealing(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program, dir := mpi.compile(t, "inlined.c"), t.TempDir()
		// The copy is made once the ranks have ended, and before collect seals the original.
		script := []string{"-o", "run.er", "--", "sh", "-c", `"$@" && cp -r run.er unsealed.er`, "sh"}
		c := collect(t, slices.Concat(script, mpi.launch(t, 1, program))...)
		c.dir, c.env = dir, mpi.env
		run := &recording{c.run(t), filepath.Join(dir, "unsealed.er")}
		run.expect(t, table{"host": exchanges(3, 4)})
		if err := os.Rename(mpi.compile(t, "inlined.c", "-O0", "-Dhost=renamed"), program); err != nil {
			t.Fatal(err)
		}
		expectOffsetsOnly(t, run)
		run.expectReportWarns(t, "since the run")
	})
}

// expectOffsetsOnly checks that the functions of inlined.c show as a module and an offset.
func expectOffsetsOnly(t *testing.T, run *recording) {
	t.Helper()
	got := run.functions(t, "i.mpisend")
	if got["host"] != nil || got["renamed"] != nil || got.greatestIn("inlined", "i.mpisend") != inlinedTraffic["i.mpisend"] {
		t.Errorf("want every message under an offset, and no name; got %v", got)
	}
}
