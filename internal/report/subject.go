// Package report builds the tables that erprint prints. It prints nothing and keeps no settings.
package report

import (
	"context"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/metrics"
)

// Run is an open experiment, with the totals that have been computed from it so far.
type Run struct {
	*experiment.Experiment
	// Selected is the ranks that Totals covers.
	Selected Selection
	// Gaps warn of what the view inside collectives lacks, once a report has used it.
	Gaps     []string
	totals   *metrics.Table[attribution.Key]
	computed metrics.Set
}

// Totals returns at least the wanted metrics, and reads the logs only if it must.
func (r *Run) Totals(ctx context.Context, wanted metrics.Set) (*metrics.Table[attribution.Key], error) {
	if r.totals == nil || wanted&^r.computed != 0 {
		totals, err := attribution.Totals(ctx, r.Experiment, attribution.Options{Metrics: wanted | r.computed})
		if err != nil {
			return nil, err
		}
		if wanted&^r.computed&metrics.Inner() != 0 {
			if err := r.noteGaps(ctx); err != nil {
				return nil, err
			}
		}
		sum := totals.Sum()
		r.totals, r.computed = totals, r.computed|wanted|sum.NonZero()
	}
	return r.Selected.filter(r.totals), nil
}

// Subject is the runs that a report adds up.
type Subject []*Run

// Available returns the metrics that every run can give.
func (s Subject) Available() metrics.Set {
	available := metrics.All()
	for _, run := range s {
		available &= attribution.Available(run.Experiment)
	}
	return available
}

// Check explains why some run cannot give a wanted metric, or returns nil.
func (s Subject) Check(wanted metrics.Set) error {
	for _, run := range s {
		if err := attribution.Check(run.Experiment, wanted); err != nil {
			return err
		}
	}
	return nil
}

// Stacks returns the stacks of all runs, with at least the wanted metrics.
func (s Subject) Stacks(ctx context.Context, wanted metrics.Set) ([]attribution.Stack, error) {
	var stacks []attribution.Stack
	for _, run := range s {
		totals, err := run.Totals(ctx, wanted)
		if err != nil {
			return nil, err
		}
		stacks = append(stacks, attribution.Stacks(run.Experiment, totals)...)
	}
	return stacks, nil
}

// Total returns the wanted metrics for the whole of all runs.
func (s Subject) Total(ctx context.Context, wanted metrics.Set) (metrics.Vector, error) {
	var total metrics.Vector
	for _, run := range s {
		totals, err := run.Totals(ctx, wanted)
		if err != nil {
			return total, err
		}
		total = total.Plus(totals.Sum())
	}
	return total, nil
}
