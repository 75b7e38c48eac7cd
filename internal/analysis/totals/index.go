package totals

import (
	"context"
	"iter"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/index"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/metrics"
)

// Index stores in a sealed experiment, or a share of one, the totals of each process, so that reports need
// not read its events. If the experiment is whole, it stores those of the waits too. It leaves out and
// returns the processes with damaged events.
func Index(ctx context.Context, e *experiment.Experiment, whole bool) (damaged []*experiment.Process, err error) {
	r, counted, matched := run.New(e), metrics.Every()&^metrics.Matched(), metrics.Set(0)
	// On a real MPI the inner messages would save nothing, since judging how much of them was seen takes the events.
	if e.Manifest.Settings.Simulated == nil {
		counted &^= metrics.Inner()
	}
	if whole {
		matched = metrics.Matched() & Available(e)
	}
	damaged, err = index.StoreProcesses(ctx, r, func() (index.Rows, error) {
		err := supply(ctx, r, counted|matched)
		return Known(r, counted).rows, err
	})
	if err != nil || matched == 0 {
		return damaged, err
	}
	return damaged, index.StoreWaits(r, Known(r, matched).rows)
}

func (t Totals) rows(threads []*replay.Thread) iter.Seq[index.Row] {
	return func(yield func(index.Row) bool) {
		for i, thread := range threads {
			for stack, values := range t.of(thread) {
				if !yield(index.Row{Thread: i, Stack: stack, Values: values}) {
					return
				}
			}
		}
	}
}
