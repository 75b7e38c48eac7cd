package variables

import (
	"math"
	"math/rand/v2"
	"sort"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestALongHistoryStaysShortAndCoversEveryReading(t *testing.T) {
	const allowed, readings = 64, 20_000
	random, s, rank := rand.New(rand.NewPCG(1, 0)), new(series), new(rankSeries)
	values := make([]float64, readings)
	for at := range values {
		if s.total, s.active = float64(at+random.IntN(100)), random.IntN(10) > 0; s.active {
			values[at] = s.total
		} else {
			values[at] = math.NaN()
		}
		rank.remember(s, time.Duration(at), allowed)
	}
	s.total, s.active = -1, true
	rank.remember(s, readings, allowed)
	steps := s.history.steps
	if len(steps) > allowed || len(steps) < allowed/4 || steps[len(steps)-1] != (Step{readings, -1, -1}) {
		t.Fatalf("%d steps, which end in %v", len(steps), steps[len(steps)-1])
	}
	for at, value := range values {
		step := steps[sort.Search(len(steps), func(i int) bool { return steps[i].Time > time.Duration(at) })-1]
		if covered := step.Least <= value && value <= step.Most; !covered && !math.IsNaN(value) {
			t.Fatalf("%v at %d is outside %v", value, at, step)
		}
	}
}

func TestARunWithoutVariablesIsNotReplayed(t *testing.T) {
	r := run.New(experimenttest.Open(t, "0 call 1ms 2ms main>MPI_Barrier"))
	if err := r.Prepare(t.Context(), Histories, ByProcess); err != nil || r.Plays != 0 {
		t.Errorf("%v after %d plays", err, r.Plays)
	}
}
