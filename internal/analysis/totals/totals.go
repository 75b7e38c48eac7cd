// Package totals gives any metrics of a run by thread and stack, from the analyses that supply them.
package totals

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/openmp"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/waits"
	"github.com/waitall/waitall/internal/base/parallel"
	"github.com/waitall/waitall/metrics"
)

// A supplier is the analysis that gives some metrics.
type supplier struct {
	metrics metrics.Set
	*run.Analysis[*run.Sums]
	// lack says why an experiment cannot give them, or returns "".
	lack func(*experiment.Experiment) string
}

var suppliers = []supplier{
	{metrics.SetOf(metrics.TotalCPU), counts.Samples, lackOfSamples},
	{metrics.SetOf(counts.Sampled[1:]...), counts.Samples, lackOfWatching},
	{metrics.SetOf(openmp.Metrics[:]...), openmp.Times, lackOfOpenMP},
	{metrics.SetOf(counts.Traced[:]...) &^ metrics.SetOf(metrics.MPIPayload), counts.Calls, lackOfCalls},
	{metrics.SetOf(metrics.MPIPayload), counts.Calls, lackOfPayloads},
	{metrics.Inner(), collectives.Counts, lackOfView},
	{metrics.Matched() &^ metrics.SetOf(metrics.MPIDelay, metrics.CritPath), waits.Lengths, lackOfCalls},
	{metrics.SetOf(metrics.MPIDelay), waits.Delay, lackOfCalls},
	{metrics.SetOf(metrics.CritPath), waits.CriticalPath, lackOfCalls},
}

func suppliersOf(wanted metrics.Set) []supplier {
	return slices.DeleteFunc(slices.Clone(suppliers), func(s supplier) bool { return s.metrics&wanted == 0 })
}

// Needs returns the analyses that give the wanted metrics.
func Needs(wanted metrics.Set) (needs []run.Need) {
	for _, s := range suppliersOf(wanted) {
		needs = append(needs, s.Analysis)
	}
	return needs
}

// analysesOf gives each analysis once, though it may supply several groups of metrics.
func analysesOf(wanted metrics.Set) (analyses []*run.Analysis[*run.Sums]) {
	for _, s := range suppliersOf(wanted) {
		if !slices.Contains(analyses, s.Analysis) {
			analyses = append(analyses, s.Analysis)
		}
	}
	return analyses
}

// Key is a stack on one thread.
type Key struct {
	Process *experiment.Process
	Rank    experiment.Rank
	Thread  int
	Stack   experiment.StackID
}

// Totals is some metrics of a run.
type Totals struct {
	run  *run.Run
	sums []*run.Sums
}

// Of returns at least the wanted metrics, within the run's scope. It replays the run only if it must.
func Of(ctx context.Context, r *run.Run, wanted metrics.Set) (Totals, error) {
	if err := Prepare(ctx, r, wanted, Needs(wanted)...); err != nil {
		return Totals{}, err
	}
	if err := supply(ctx, r, wanted); err != nil {
		return Totals{}, err
	}
	if wanted&metrics.Matched() != 0 {
		r.NoteWaits()
	}
	return Known(r, wanted), nil
}

// Prepare plays the run for analyses that need what the wanted metrics do. It returns an
// *UnavailableError if the run cannot give those, and notes in the run what they lack.
func Prepare(ctx context.Context, r *run.Run, wanted metrics.Set, needs ...run.Need) error {
	if err := checkRecorded(r.Experiment, wanted); err != nil {
		return err
	}
	if err := r.Prepare(ctx, needs...); err != nil {
		return err
	}
	if wanted&metrics.Inner() != 0 {
		if err := checkSeen(r, wanted); err != nil {
			return err
		}
		if err := collectives.NoteGaps(ctx, r); err != nil {
			return err
		}
	}
	r.NoteInexact(wanted)
	return nil
}

func supply(ctx context.Context, r *run.Run, wanted metrics.Set) error {
	if err := r.Prepare(ctx, Needs(wanted)...); err != nil {
		return err
	}
	return parallel.Each(ctx, analysesOf(wanted), func(a *run.Analysis[*run.Sums]) error {
		_, err := a.Of(ctx, r)
		return err
	})
}

// Known returns those of the wanted metrics that have been worked out already.
func Known(r *run.Run, wanted metrics.Set) Totals {
	t := Totals{run: r}
	for _, a := range analysesOf(wanted) {
		if sums, known := a.Known(r); known {
			t.sums = append(t.sums, sums)
		}
	}
	return t
}

// All yields each stack of each selected thread that has a value, in order of thread and stack.
func (t Totals) All() iter.Seq2[Key, metrics.Vector] {
	return func(yield func(Key, metrics.Vector) bool) {
		for _, thread := range t.run.Threads {
			if !t.run.Selected.Has(thread.Rank.Number) || !t.run.HasThread(thread.Number) {
				continue
			}
			for stack, values := range t.of(thread) {
				if !yield(Key{thread.Rank.Process, thread.Rank.Number, thread.Number, stack}, values) {
					return
				}
			}
		}
	}
}

func (t Totals) of(thread *replay.Thread) iter.Seq2[experiment.StackID, metrics.Vector] {
	return func(yield func(experiment.StackID, metrics.Vector) bool) {
		sites := make([]int32, len(thread.Stacks))
		for site := range sites {
			sites[site] = int32(site)
		}
		slices.SortFunc(sites, func(a, b int32) int { return cmp.Compare(thread.Stacks[a], thread.Stacks[b]) })
		for _, site := range sites {
			var values metrics.Vector
			for _, sums := range t.sums {
				sums.AddTo(&values, thread.Index, site)
			}
			if values != (metrics.Vector{}) && !yield(thread.Stacks[site], values) {
				return
			}
		}
	}
}

// Sum adds up All.
func (t Totals) Sum() (sum metrics.Vector) {
	for _, values := range t.All() {
		sum = sum.Plus(values)
	}
	return sum
}
