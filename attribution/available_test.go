package attribution_test

import (
	"strings"
	"testing"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/metrics"
)

func TestCPUTimeIsRefusedOnlyWhenSamplingFailedWholly(t *testing.T) {
	const call, sample = "0 call 0ms 1ms main>MPI_Barrier\n", "0 sample 2ms main\n"
	for _, c := range []struct {
		text, note string
		refused    bool
	}{
		{call, wire.SamplingNote + "the clock timer did not fire", true},
		{call + sample, wire.SamplingNote + "the clock timer did not fire", false},
		{call, "the simulated job ended early", false},
	} {
		e := open(t, c.text)
		e.Warnings = append(e.Warnings, c.note)
		err := attribution.Check(e, metrics.SetOf(metrics.TotalCPU))
		if (err != nil) != c.refused || err != nil && !strings.Contains(err.Error(), c.note) {
			t.Errorf("%q with note %q: got %v, want refused=%v", c.text, c.note, err, c.refused)
		}
		if available := attribution.Available(e); available.Has(metrics.TotalCPU) == c.refused || !available.Has(metrics.MPICalls) {
			t.Errorf("%q with note %q: available are %v", c.text, c.note, available.Members())
		}
	}
}
