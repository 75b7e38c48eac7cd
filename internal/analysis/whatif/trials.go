package whatif

import (
	"context"
	"strconv"
	"time"

	"github.com/waitall/waitall/internal/analysis/run"
)

// A Trial is a Change to the time at any choice of stacks. With none, it is an ideal network.
type Trial struct {
	// Stacks is by stack.
	Stacks []bool
	Factor float64
}

// Try returns the run length that each trial saves. Code changes only in the scope's span of time.
func Try(ctx context.Context, r *run.Run, trials []Trial) ([]time.Duration, error) {
	if len(trials) == 0 {
		return nil, nil
	}
	var names []string
	scenarios, masks := []Scenario{{}}, make([]mask, r.StackCount())
	for _, trial := range trials {
		if trial.Stacks == nil {
			scenarios = append(scenarios, Scenario{Ideal: true})
			continue
		}
		for stack, chosen := range trial.Stacks {
			if chosen {
				masks[stack] |= 1 << len(names)
			}
		}
		names = append(names, strconv.Itoa(len(names)))
		scenarios = append(scenarios, Scenario{Code: []Change{{names[len(names)-1], trial.Factor}}})
	}
	m, err := newModel(ctx, []*run.Run{r}, names, func(*run.Run) []mask { return masks })
	if err != nil {
		return nil, err
	}
	m.runs[0].span = new(r.Scope().Span())
	lengths, err := m.Lengths(ctx, scenarios...)
	saved := make([]time.Duration, len(trials))
	for i := range saved {
		saved[i] = max(lengths[0]-lengths[1+i], 0)
	}
	return saved, err
}
