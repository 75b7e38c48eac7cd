package report

import (
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
	"github.com/waitall/waitall/metrics"
)

func TestRunMatchesOnlyForWaitsAndWarnsOfLooseEnds(t *testing.T) {
	e := experimenttest.Open(t, `
		0 call 1 5 main>MPI_Recv receive peer=1
		1 call 4 5 main>MPI_Send send peer=0
		1 call 6 7 main>MPI_Send send peer=0`)
	run := run.New(e)
	var total metrics.Vector
	var err error
	for i, m := range []metrics.Metric{metrics.MPISend, metrics.MPIWait, metrics.TotalCPU, metrics.MPIWork} {
		if total, err = (Subject{run}).Total(t.Context(), metrics.SetOf(m)); err != nil {
			t.Fatal(err)
		}
		if matched, warned := run.Unpaired > 0, strings.Contains(run.WaitWarning, "lower bounds"); matched != (i > 0) || warned != matched {
			t.Errorf("after %v: matched is %t, and the warning %q", m, matched, run.WaitWarning)
		}
	}
	if total, err = (Subject{run}).Total(t.Context(), metrics.SetOf(metrics.MPISend, metrics.MPIWait)); err != nil || run.Plays != 3 {
		t.Fatalf("%d replays for three kinds of metric; error %v", run.Plays, err)
	}
	for m, want := range map[metrics.Metric]int64{metrics.MPISend: 2, metrics.MPIWait: int64(3 * time.Second), metrics.MPIWork: int64(3 * time.Second)} {
		if got := total.Get(m); got != want {
			t.Errorf("%v is %d, want %d", m, got, want)
		}
	}
}
