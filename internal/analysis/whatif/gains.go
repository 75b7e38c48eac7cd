package whatif

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Gain is the run length that a change to a function would save.
type Gain struct {
	Evidence
	TwiceAsFast, Balanced time.Duration
}

// Gains returns those of the functions that matter, the largest first.
func Gains(ctx context.Context, runs []*run.Run) (*Model, []Gain, error) {
	functions, err := notable(ctx, runs)
	if err != nil {
		return nil, nil, err
	}
	m, err := NewModel(ctx, runs, functions)
	if err != nil {
		return nil, nil, err
	}
	scenarios := []Scenario{{}}
	for _, function := range functions {
		scenarios = append(scenarios, Scenario{Code: []Change{{function, 2}}}, Scenario{Code: []Change{{Function: function}}})
	}
	lengths, err := m.Lengths(ctx, scenarios...)
	gains := make([]Gain, len(functions))
	for i := range gains {
		gains[i] = Gain{m.Evidence[i], max(lengths[0]-lengths[1+2*i], 0), max(lengths[0]-lengths[2+2*i], 0)}
	}
	slices.SortStableFunc(gains, func(a, b Gain) int {
		return cmp.Compare(max(b.TwiceAsFast, b.Balanced), max(a.TwiceAsFast, a.Balanced))
	})
	return m, gains, err
}

// notable chooses the functions with most time outside MPI. It leaves out what merely encloses the whole program,
// and where there are too many, first those that merely pass their time to one callee.
func notable(ctx context.Context, runs []*run.Run) ([]string, error) {
	const mostListed, leastShare, mere = 20, 0.005, 0.98
	own, inclusive, toCallee := map[string]time.Duration{}, map[string]time.Duration{}, map[[2]string]time.Duration{}
	var whole time.Duration
	starting, ending := map[string]bool{}, map[string]bool{}
	for _, r := range runs {
		if err := r.Prepare(ctx, Needs(true)...); err != nil {
			return nil, err
		}
		script, _ := Recorded.Known(r)
		framesOf := r.FrameViewer()
		for stack, s := range script.samples {
			if id := experiment.StackID(stack); script.StartsMPI(id) || script.EndsMPI(id) {
				for _, frame := range framesOf(id) {
					starting[frame.Function] = starting[frame.Function] || script.StartsMPI(id)
					ending[frame.Function] = ending[frame.Function] || script.EndsMPI(id)
				}
			}
			if s.count == 0 {
				continue
			}
			seen, callee := map[string]bool{}, ""
			for _, frame := range framesOf(experiment.StackID(stack)) {
				if !seen[frame.Function] {
					seen[frame.Function] = true
					inclusive[frame.Function] += s.time
					toCallee[[2]string{frame.Function, callee}] += s.time
				}
				callee = frame.Function
			}
			whole += s.time
		}
	}
	passed := map[string]time.Duration{}
	for call, length := range toCallee {
		if call[1] == "" {
			own[call[0]] = length
		} else {
			passed[call[0]] = max(passed[call[0]], length)
		}
	}
	reaches := func(part, of time.Duration, share float64) bool { return float64(part) >= share*float64(of) }
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(inclusive)), func(name string) bool {
		encloses := (starting[name] && ending[name] || reaches(inclusive[name], whole, mere)) && !reaches(own[name], whole, 0.1)
		return encloses || !reaches(inclusive[name], whole, leastShare) || strings.HasPrefix(name, "<") && !strings.HasPrefix(name, "<static>")
	})
	weight := func(name string) time.Duration {
		if reaches(passed[name], inclusive[name], mere) {
			return inclusive[name] / 8
		}
		return inclusive[name]
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(weight(b), weight(a)) })
	return names[:min(len(names), mostListed)], nil
}
