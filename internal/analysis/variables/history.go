package variables

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// History is the changes of one variable on one rank, whatever the filter.
type History struct {
	experiment.Variable
	Rank  *replay.Rank
	Steps []Step
	// Merged is set if some steps stand for several readings.
	Merged bool
}

// Step has the range of a variable's values from its Time until the next step's. NaN starts a gap.
type Step struct {
	Time        time.Duration
	Least, Most float64
}

// A run's histories have about mostSteps together, unless that leaves one fewer than leastSteps.
const mostSteps, leastSteps = 1 << 19, 16

// Histories has one for each variable that a selected rank read, in order of rank.
var Histories = &run.Analysis[[]History]{Selective: true, Stored: none[History], Listen: func(r *run.Run) (replay.Listener, run.Finish[[]History]) {
	selected := 0
	for _, rank := range r.Ranks {
		if r.Selected.Has(rank.Number) {
			selected++
		}
	}
	f := newFollower(r, "", max(mostSteps/max(selected, 1), 1))
	return f.listener(), func(context.Context) (all []History, _ error) {
		for i, own := range f.ranks {
			for j := 0; own != nil && j < len(own.all); j++ {
				if s := own.all[j]; len(s.history.steps) > 0 {
					all = append(all, History{s.Variable, r.Ranks[i], s.history.steps, s.history.width > 0})
				}
			}
		}
		return all, nil
	}
}}

// A history that grows too long is cut into bins of time, which double as it goes on. A bin keeps two
// steps: the range of its earlier readings, and its last reading, which may hold for long.
type history struct {
	steps []Step
	width time.Duration
}

// remember adds a variable's present value to its history, if it has changed.
func (r *rankSeries) remember(s *series, at time.Duration, allowed int) {
	h, value := &s.history, math.NaN()
	if s.active {
		value = s.total
	}
	if len(h.steps) > 0 && cmp.Compare(h.steps[len(h.steps)-1].Least, value) == 0 {
		return
	}
	if len(h.steps) == 1 {
		r.changing++
	}
	h.add(Step{at, value, value})
	for limit := max(allowed/max(r.changing, 1), leastSteps); len(h.steps) > limit; {
		steps := h.steps
		h.steps, h.width = steps[:0], max(2*h.width, 4*(at-steps[0].Time)/time.Duration(limit), 1)
		for _, step := range steps {
			h.add(step)
		}
	}
}

func (h *history) add(step Step) {
	n := len(h.steps)
	if h.width == 0 || n < 2 || h.steps[n-2].Time/h.width != step.Time/h.width {
		h.steps = append(h.steps, step)
		return
	}
	if into, last := &h.steps[n-2], h.steps[n-1]; math.IsNaN(into.Least) {
		into.Least, into.Most = last.Least, last.Most
	} else if !math.IsNaN(last.Least) {
		into.Least, into.Most = min(into.Least, last.Least), max(into.Most, last.Most)
	}
	h.steps[n-1] = step
}
