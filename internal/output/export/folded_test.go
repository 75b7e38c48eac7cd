package export_test

import (
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/output/export"
	"github.com/waitall/waitall/metrics"
)

func TestFoldedLinesAreInOrderOfText(t *testing.T) {
	var got strings.Builder
	subject := open(t, "0 sample 1ms f>g cpu=1ns\n0 sample 2ms f2 cpu=2ns\n0 sample 3ms f cpu=3ns\n")
	check(t, export.Folded(t.Context(), &got, subject, metrics.TotalCPU))
	if got.String() != "f 3\nf2 2\nf;g 1\n" || subject[0].Gaps != nil {
		t.Errorf("wrote %q, with warnings %q", got.String(), subject[0].Gaps)
	}
}

func TestEmptyFoldedStacksWarn(t *testing.T) {
	var got strings.Builder
	subject := open(t, "0 call 1ms 2ms main>MPI_Init\n")
	check(t, export.Folded(t.Context(), &got, subject, metrics.MPISend))
	if got.Len() > 0 || !strings.Contains(strings.Join(subject[0].Gaps, ""), "mpisend is zero everywhere") {
		t.Errorf("wrote %q, with warnings %q", got.String(), subject[0].Gaps)
	}
}

func TestSleepIsExportedApartFromCPUTime(t *testing.T) {
	subject := open(t, `
		0   sample 9ms main>save cpu=0 sleep time=5ns
		0   sample 20ms main>solve cpu=3ns waitcpu time=2ns ompwork leader=1
		0.2 sample 20ms idle cpu=0 sleep time=7ns ompwait leader=1`)
	p := parsed(t, subject)
	for metric, want := range map[metrics.Metric]string{
		metrics.TotalCPU: "main;solve 3\n", metrics.Sleep: "idle 7\nmain;save 5\n", metrics.WaitCPU: "main;solve 2\n", metrics.OMPWait: "idle 7\n",
	} {
		var got strings.Builder
		check(t, export.Folded(t.Context(), &got, subject, metric))
		if samples := samplesOf(t, p, metric.String()); got.String() != want || len(samples) != strings.Count(want, "\n") {
			t.Errorf("%v is folded as %q, and has pprof's samples %v; want %q", metric, got.String(), samples, want)
		}
	}
}
