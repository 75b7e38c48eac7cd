package whatif

import (
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
)

// computing changes the gaps between calls, for one sweep.
type computing struct {
	*gauge
	balances [][]balance
	plans    []plan
	span     *experiment.Span
	// balanced has the functions that some plan balances.
	balanced mask
	// places is by thread and function. excesses has each function's, in the latest gap.
	places   [][]place
	excesses []float64
}

// A plan is a scenario's changes to code.
type plan struct {
	// factors is by function, for those in sped.
	factors        []float64
	sped, balanced mask
	// stretch scales the whole change, for doubt in the functions' time.
	stretch float64
}

func (m *model) newComputing(scenarios []Scenario) *computing {
	if m.survey == nil {
		return nil
	}
	c := &computing{gauge: m.survey.newGauge(), balances: m.balances, span: m.span, places: make([][]place, len(m.Threads)), excesses: make([]float64, len(m.balances))}
	for _, scenario := range scenarios {
		p, doubt := plan{factors: slices.Repeat([]float64{1}, len(m.balances))}, 0.0
		for _, change := range scenario.Code {
			i := slices.IndexFunc(c.evidence, func(e Evidence) bool { return e.Function == change.Function })
			if doubt = max(doubt, c.evidence[i].Error); change.Factor == 0 {
				p.balanced |= 1 << i
			} else {
				p.sped, p.factors[i] = p.sped|1<<i, p.factors[i]/change.Factor
			}
		}
		p.stretch = max(1+scenario.doubt*doubt, 0)
		c.plans, c.balanced = append(c.plans, p), c.balanced|p.balanced
	}
	return c
}

// factor returns what is left of time under some functions.
func (p *plan) factor(functions mask) float64 {
	factor := 1.0
	for i := range (functions & p.sped).each {
		factor *= p.factors[i]
	}
	return factor
}

// change gives the gap before a thread's step its length in each scenario.
func (c *computing) change(t *thread, lengths times) error {
	portions := c.divide(t.Index, &t.cursor)
	if c.balanced != 0 && c.places[t.Index] == nil {
		c.places[t.Index] = c.newPlaces(c.balances, t.Index)
	}
	var present mask
	for _, p := range portions {
		present |= p.mask
	}
	t.kept = 1
	for i := range c.balanced.each {
		own, _ := under(portions, 1<<i)
		if c.excesses[i] = c.places[t.Index][i].excess(&t.cursor, own); own > 0 {
			t.kept = max(1-c.excesses[i]/own, 0)
		}
	}
	share := 1.0
	if gap := t.start - t.previousEnd; c.span != nil && gap > 0 {
		share = float64(run.Within(*c.span, t.previousEnd, t.start, gap)) / float64(gap)
	}
	for k := range c.plans {
		p, saved := &c.plans[k], 0.0
		for i := 0; present&p.sped != 0 && i < len(portions); i++ {
			saved += portions[i].time * (1 - p.factor(portions[i].mask))
		}
		for i := range p.balanced.each {
			saved += c.excesses[i] * p.factor(c.enclosing[i])
		}
		lengths[leading+k] = max(lengths[leading+k]-time.Duration(math.Round(saved*p.stretch*share)), 0)
	}
	return c.Err()
}
