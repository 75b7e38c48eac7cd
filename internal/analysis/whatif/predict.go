package whatif

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/waits"
	"github.com/waitall/waitall/internal/base/parallel"
)

// Needs returns what a prediction listens for, with or without changes to code.
func Needs(code bool) []run.Need {
	if code {
		return []run.Need{Recorded, efficiency.Whole, waits.Recorded}
	}
	return []run.Need{Recorded, efficiency.Whole}
}

// Model predicts the length of some runs, as if one followed the other.
type Model struct {
	runs []*model
	// Measured is their length as recorded.
	Measured time.Duration
	// Evidence is for each function that may change.
	Evidence []Evidence
	// Forced counts the calls that kept their recorded length in the latest prediction, since what they needed is not in the run.
	Forced int64
}

type model struct {
	*Script
	survey   *survey
	balances [][]balance
	// span, if set, is the only time in which code changes.
	span *experiment.Span
}

// NewModel prepares for scenarios that change some functions, named as the runs' views show them.
func NewModel(ctx context.Context, runs []*run.Run, functions []string) (*Model, error) {
	return newModel(ctx, runs, functions, func(r *run.Run) []mask { return findMasks(r, functions) })
}

func newModel(ctx context.Context, runs []*run.Run, functions []string, masks func(*run.Run) []mask) (*Model, error) {
	if len(functions) > mostChanges {
		return nil, fmt.Errorf("at most %d functions can be changed at once", mostChanges)
	}
	m := &Model{Evidence: make([]Evidence, len(functions))}
	for _, r := range runs {
		err := r.Prepare(ctx, Needs(len(functions) > 0)...)
		if err != nil {
			return nil, err
		}
		own := new(model)
		own.Script, _ = Recorded.Known(r)
		loads, _ := efficiency.Whole.Known(r)
		for _, load := range loads {
			m.Measured += load.Length
		}
		if m.runs = append(m.runs, own); len(functions) == 0 {
			continue
		}
		if own.survey, err = newSurvey(ctx, r, own.Script, functions, masks(r)); err != nil {
			return nil, err
		}
		if own.balances, err = own.survey.measure(ctx); err != nil {
			return nil, err
		}
		for i, e := range own.survey.evidence {
			sum := &m.Evidence[i]
			*sum = Evidence{e.Function, sum.Time + e.Time, sum.Samples + e.Samples, max(sum.Error, e.Error), sum.Aside + e.Aside}
		}
	}
	return m, nil
}

// Lengths returns the run length in each scenario. The first is the most exact. Each core sweeps for it and some of the others.
func (m *Model) Lengths(ctx context.Context, scenarios ...Scenario) ([]time.Duration, error) {
	const leastShare = 12 // Most of the cost of a sweep is the same for fewer.
	lengths, size := make([]time.Duration, len(scenarios)), max((len(scenarios)-2)/parallel.Workers()+1, leastShare)
	starts := []int{1}
	for start := 1 + size; start < len(scenarios); start += size {
		starts = append(starts, start)
	}
	return lengths, parallel.Each(ctx, starts, func(start int) error {
		own, forced, err := m.sweep(ctx, slices.Concat(scenarios[:1], scenarios[start:min(start+size, len(scenarios))]))
		if err != nil {
			return err
		}
		if copy(lengths[start:], own[1:]); start == 1 {
			lengths[0], m.Forced = own[0], forced
		}
		return nil
	})
}

func (m *Model) sweep(ctx context.Context, scenarios []Scenario) (lengths []time.Duration, forced int64, _ error) {
	lengths = slices.Repeat([]time.Duration{m.Measured}, len(scenarios))
	for _, own := range m.runs {
		s := own.newSweep(scenarios, own.newComputing(scenarios))
		longer, err := s.run(ctx)
		if err != nil {
			return nil, 0, err
		}
		for k := range lengths {
			lengths[k] = max(lengths[k]+longer[k], 0)
		}
		forced += s.forced
	}
	return lengths, forced, nil
}

// Functions returns the functions that a scenario changes, each once.
func (s *Scenario) Functions() (names []string) {
	for _, change := range s.Code {
		if !slices.Contains(names, change.Function) {
			names = append(names, change.Function)
		}
	}
	return names
}

// Slowdowns are the shares by which added latency may lengthen a run, in a Prediction.
var Slowdowns = [...]float64{0.01, 0.05}

// Prediction is a run's length in a scenario.
type Prediction struct {
	Length time.Duration
	// Low and High bound it, if the functions' time is off by two standard errors.
	Low, High time.Duration
	// Tolerated is the added latency that lengthens it by each of Slowdowns, or zero if none does.
	Tolerated [len(Slowdowns)]time.Duration
}

// Predict takes one sweep or two. Run length is convex in latency, and straight between few bends. So the first tries
// latencies far apart. If it bends between the two that enclose a slowdown, the second tries some there.
func (m *Model) Predict(ctx context.Context, scenario Scenario) (p Prediction, _ error) {
	const coarse, fine, leastProbe = 8, 4, 10 * time.Nanosecond
	low, high := scenario, scenario
	low.doubt, high.doubt = -2, 2
	// No run that has a message on its critical path tolerates more than this.
	scenarios := []Scenario{scenario}
	if len(scenario.Code) > 0 {
		scenarios = append(scenarios, low, high)
	}
	lengths, probes, err := m.probe(ctx, scenarios, spaced(leastProbe, max(m.Measured, time.Millisecond), coarse))
	if err != nil {
		return p, err
	}
	p.Length, p.Low, p.High = lengths[0], slices.Min(lengths), slices.Max(lengths)
	var between []time.Duration
	probes = slices.Insert(probes, 0, probe{0, p.Length})
	for _, share := range Slowdowns {
		if below, above, found := enclose(probes, p.Length, share); found && bends(probes, below, above) {
			guess := interpolate(below, above, float64(p.Length)*(1+share))
			between = append(between, spaced(max(guess, 1), above.latency, fine+1)[:fine]...)
		}
	}
	if between != nil {
		_, finer, err := m.probe(ctx, []Scenario{scenario}, between)
		if err != nil {
			return p, err
		}
		probes = append(probes, finer...)
	}
	for i, share := range Slowdowns {
		if below, above, found := enclose(probes, p.Length, share); found {
			p.Tolerated[i] = max(interpolate(below, above, float64(p.Length)*(1+share)), 1)
		}
	}
	return p, nil
}

// A probe is the run length with some more latency.
type probe struct{ latency, length time.Duration }

// probe returns the lengths of some scenarios, and of the first with each latency added.
func (m *Model) probe(ctx context.Context, scenarios []Scenario, latencies []time.Duration) (lengths []time.Duration, probes []probe, err error) {
	given := len(scenarios)
	for _, latency := range latencies {
		scenarios = append(scenarios, scenarios[0])
		scenarios[len(scenarios)-1].probe = latency
	}
	if lengths, err = m.Lengths(ctx, scenarios...); err != nil {
		return nil, nil, err
	}
	for i, latency := range latencies {
		probes = append(probes, probe{latency, lengths[given+i]})
	}
	return lengths[:given], probes, nil
}

// spaced returns so many times from one to another, each the same multiple of the last.
func spaced(from, to time.Duration, count int) (all []time.Duration) {
	for i := range count {
		all = append(all, time.Duration(float64(from)*math.Pow(float64(to)/float64(from), float64(i)/float64(count-1))))
	}
	return all
}

// enclose returns the nearest probes on either side of a slowdown.
func enclose(probes []probe, length time.Duration, share float64) (below, above probe, found bool) {
	below = probes[0]
	for _, p := range probes {
		if float64(p.length) > float64(length)*(1+share) && (!found || p.latency < above.latency) {
			above, found = p, true
		}
	}
	for _, p := range probes {
		if p.latency < above.latency && p.latency > below.latency {
			below = p
		}
	}
	return below, above, found
}

// bends reports whether the run length may bend between two probes. Being convex, it cannot if it is as steep before them.
func bends(probes []probe, below, above probe) bool {
	slope := func(a, b probe) float64 { return float64(b.length-a.length) / float64(b.latency-a.latency) }
	at := slices.Index(probes, below)
	return at > 0 && slope(probes[at-1], below) < 0.9*slope(below, above)
}

func interpolate(below, above probe, length float64) time.Duration {
	return below.latency + time.Duration(float64(above.latency-below.latency)*(length-float64(below.length))/float64(above.length-below.length))
}

// Ideal gives the run's length on a network that takes no time.
var Ideal = &run.Analysis[time.Duration]{Needs: Needs(false), Derive: func(ctx context.Context, r *run.Run) (time.Duration, error) {
	m, err := NewModel(ctx, []*run.Run{r}, nil)
	if err != nil {
		return 0, err
	}
	lengths, err := m.Lengths(ctx, Scenario{Ideal: true})
	if err != nil {
		return 0, err
	}
	return lengths[0], nil
}}
