package report

import (
	"context"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/variables"
)

// Reading is a variable's value from the end of a call on, summed over communicators. NaN starts a gap.
type Reading struct {
	Time  time.Duration
	Value float64
}

// VariableHistory is the changes of one variable on one rank.
type VariableHistory struct {
	experiment.Variable
	Process  *experiment.Process
	Rank     experiment.Rank
	Readings []Reading
}

// VariableHistories is variables.Histories, by each process's own clock.
func VariableHistories(ctx context.Context, r *run.Run) (all []VariableHistory, _ error) {
	histories, err := variables.Histories.Of(ctx, r)
	for _, h := range histories {
		var readings []Reading
		for _, step := range h.Steps {
			if step.Least < step.Most {
				readings = append(readings, Reading{step.Time - h.Rank.Shift, step.Least})
			}
			readings = append(readings, Reading{step.Time - h.Rank.Shift, step.Most})
		}
		all = append(all, VariableHistory{h.Variable, h.Rank.Process, h.Rank.Number, readings})
	}
	return all, err
}
