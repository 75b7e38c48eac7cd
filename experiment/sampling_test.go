package experiment_test

import (
	"testing"

	"github.com/waitall/waitall/internal/format/wire"
)

func TestSamplingFailureNeedsACauseAndNoSamples(t *testing.T) {
	for _, c := range []struct {
		noted, sampled bool
		want           string
	}{{true, false, "CPU time is missing: why"}, {true, true, ""}, {false, false, ""}} {
		e := open(t, sealedJob(t, 1, func(log *wire.Log, _ int) {
			log.Note("CPU time is missing: a plain note")
			if c.noted {
				log.SamplesLost("why")
			}
			if c.sampled {
				log.Stream(wire.LaneSamples, wire.OwnRank, 1).Sample(1, 1, 0, 0)
			}
		}))
		if got := e.SamplingFailure(); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
