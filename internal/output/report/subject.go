// Package report builds the tables that erprint prints. It prints nothing and keeps no settings.
package report

import (
	"context"
	"fmt"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
	"github.com/waitall/waitall/metrics"
)

// Run is an open experiment, with the totals that have been computed from it so far.
type Run struct {
	*experiment.Experiment
	// Selected is the ranks that Totals covers.
	Selected Selection
	// Gaps warn of what the view inside collectives lacks, or a filter cannot divide, once a report has used it.
	Gaps []string
	// WaitWarning says why waits are lower bounds, once a report has used them, or is empty.
	WaitWarning string

	scope    Scope
	view     FrameView
	number   int // in its subject, from 1
	trace    *trace.Trace
	waits    []waiting.Wait
	waited   metrics.Table[attribution.Key] // the part of totals that comes from waits
	totals   *metrics.Table[attribution.Key]
	computed metrics.Set
}

// Totals returns at least the wanted metrics, and reads the logs only if it must.
func (r *Run) Totals(ctx context.Context, wanted metrics.Set) (*metrics.Table[attribution.Key], error) {
	r.noteInexact(wanted)
	missing := wanted &^ r.computed
	if r.totals != nil && missing == 0 {
		return r.Selected.filter(r.totals), nil
	}
	if err := attribution.Check(r.Experiment, missing&metrics.Matched()); err != nil {
		return nil, err
	}
	if r.totals == nil || missing&^metrics.Matched() != 0 {
		if err := r.count(ctx, wanted&^metrics.Matched()); err != nil {
			return nil, err
		}
	}
	if missing&metrics.Matched() != 0 {
		if err := r.addWaits(ctx, missing&metrics.Matched()); err != nil {
			return nil, err
		}
	}
	return r.Selected.filter(r.totals), nil
}

// count reads the logs again for metrics that need no matching.
func (r *Run) count(ctx context.Context, wanted metrics.Set) error {
	totals, err := r.scopedTotals(ctx, wanted|r.computed&^metrics.Matched())
	if err != nil {
		return err
	}
	if wanted&^r.computed&metrics.Inner() != 0 {
		if err := r.noteGaps(ctx); err != nil {
			return err
		}
	}
	totals.AddTable(&r.waited)
	sum := totals.Sum()
	r.totals, r.computed = totals, r.computed|wanted|sum.NonZero()
	return nil
}

// scopedTotals chooses threads among the totals, and not among the events, where that lets an index serve.
func (r *Run) scopedTotals(ctx context.Context, wanted metrics.Set) (*metrics.Table[attribution.Key], error) {
	if r.scope.Threads == nil || r.scope != (Scope{Threads: r.scope.Threads}) {
		return attribution.Totals(ctx, r.Experiment, r.options(wanted))
	}
	all, err := attribution.Totals(ctx, r.Experiment, r.everything(wanted))
	if err != nil {
		return nil, err
	}
	kept := new(metrics.Table[attribution.Key])
	for key, values := range all.All() {
		if r.HasThread(key.Thread) {
			kept.Add(key, values)
		}
	}
	return kept, nil
}

// addWaits adds metrics that the totals lack, from the session's one trace.
func (r *Run) addWaits(ctx context.Context, missing metrics.Set) error {
	waits, err := r.Waits(ctx)
	if err != nil {
		return err
	}
	if r.scope != (Scope{}) {
		return r.addScopedWaits(ctx, missing)
	}
	for place, values := range waiting.Metrics(r.trace, waits, missing, waiting.Everything{}).All() {
		thread := r.trace.Threads[place.Thread]
		key := attribution.Key{Process: thread.Process, Rank: thread.Rank, Thread: thread.Number, Stack: place.Stack}
		r.waited.Add(key, values)
		r.totals.Add(key, values)
	}
	r.computed |= missing
	return nil
}

// Trace returns the run's matched calls, which it loads once. The caller must not change them.
func (r *Run) Trace(ctx context.Context) (*trace.Trace, error) {
	if r.trace == nil {
		if err := attribution.Check(r.Experiment, metrics.SetOf(metrics.MPICalls)); err != nil {
			return nil, err
		}
		loaded, err := trace.Load(ctx, r.Experiment)
		if err != nil {
			return nil, err
		}
		r.trace = loaded
	}
	return r.trace, nil
}

// Waits returns the waits of the run's Trace, which it finds once. The caller must not change them.
func (r *Run) Waits(ctx context.Context) ([]waiting.Wait, error) {
	t, err := r.Trace(ctx)
	if err != nil {
		return nil, err
	}
	if r.waits == nil {
		r.waits = waiting.Find(t)
		const warning = "waits are lower bounds, since %s; erprint -verify says more"
		switch {
		case r.Incomplete() != nil || len(r.Damage()) > 0:
			r.WaitWarning = fmt.Sprintf(warning, "part of the run is missing")
		case len(t.Loose) > 0:
			r.WaitWarning = fmt.Sprintf(warning, "some operations do not pair")
		}
	}
	return r.waits, nil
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
		stacks = append(stacks, run.Stacks(totals)...)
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
