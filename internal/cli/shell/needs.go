package shell

import (
	"context"
	"slices"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/metrics"
)

// foresee has the next replay serve the reports among the steps, up to a setting that changes what
// is selected. It returns how many steps that is.
func (s *session) foresee(ctx context.Context, steps []step) int {
	trial := *s
	trial.rehearsing = true
	for i, t := range steps {
		if t.needs != nil {
			s.subject.Want(t.needs(&trial)...)
		}
		if t.kind == setting && (t.do(ctx, &trial) != nil ||
			trial.scope != s.scope || trial.machineView != s.machineView || !slices.Equal(trial.ranks, s.ranks) || !slices.Equal(trial.subject, s.subject)) {
			return i
		}
	}
	return len(steps)
}

func needing(needs ...run.Need) func(*session) []run.Need {
	return func(*session) []run.Need { return needs }
}

// chosen is the needs of a report that shows the chosen metrics.
func chosen(s *session) []run.Need {
	return totals.Needs(s.layout.Columns.Metrics() & s.subject.Available())
}

// listed is chosen for a list of functions, which with any metric of MPI has all that called it.
func listed(s *session) []run.Need {
	if s.layout.Columns.Metrics()&^metrics.Sampled() == 0 {
		return chosen(s)
	}
	return append(chosen(s), totals.Needs(metrics.SetOf(metrics.MPICalls))...)
}

func everyMetric(s *session) []run.Need { return totals.Needs(s.subject.Available()) }
