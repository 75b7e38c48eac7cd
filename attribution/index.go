package attribution

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/index"
)

// rules names the counting rules in stored totals. Raise its number with any change, here or in
// the reader, to what a log's events add up to.
const rules = "rules 1"

// processesAtOnce bounds the totals that Index holds, and the work that is lost if it is killed.
const processesAtOnce = 256

// indexesInner reports whether the index has the messages inside collectives. On a real MPI it
// would save nothing, since judging how much of them was seen takes the events.
func indexesInner(e *experiment.Experiment) bool { return e.Manifest.Settings.Simulated != nil }

func indexOf(e *experiment.Experiment) *index.Index {
	if indexesInner(e) {
		return index.Of(e, rules+" with inner messages")
	}
	return index.Of(e, rules)
}

// Index stores in a sealed experiment, or a share of one, the totals of each process that lacks
// them, so that Totals need not read its events. It leaves out and returns the processes with
// damaged events, whose every reading must tell of the damage.
func Index(ctx context.Context, e *experiment.Experiment) (damaged []*experiment.Process, err error) {
	stored := indexOf(e)
	for batch := range slices.Chunk(e.Processes, processesAtOnce) {
		left, err := indexBatch(ctx, e, stored, batch)
		if err != nil {
			return nil, err
		}
		damaged = append(damaged, left...)
	}
	return damaged, nil
}

func indexBatch(ctx context.Context, e *experiment.Experiment, stored *index.Index, batch []*experiment.Process) (damaged []*experiment.Process, err error) {
	entries := make([]*index.Entry, len(batch))
	err = inParallel(ctx, len(batch), func(i int) (err error) {
		if _, _, quick := stored.Load(batch[i]); !quick {
			entries[i], err = stored.Begin(batch[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	tallies := make([][]*tally, len(batch))
	for i, process := range batch {
		if entries[i] != nil {
			for _, stream := range process.Streams {
				tallies[i] = append(tallies[i], &tally{stream: stream})
			}
		}
	}
	if err := countAndRecount(ctx, e, slices.Concat(tallies...), Options{}); err != nil {
		return nil, err
	}
	for i, process := range batch {
		if slices.ContainsFunc(tallies[i], func(t *tally) bool { return t.damaged }) {
			damaged, entries[i] = append(damaged, process), nil
		}
	}
	return damaged, inParallel(ctx, len(batch), func(i int) (err error) {
		if entries[i] == nil {
			return nil
		}
		totals := make([]index.Stream, len(tallies[i]))
		if indexesInner(e) {
			if totals, err = countInner(ctx, batch[i], nil); err != nil {
				return err
			}
		}
		for s, t := range tallies[i] {
			totals[s].Events = t.rows
		}
		return entries[i].Store(totals)
	})
}

// loadIndex returns, for each process, the stored totals of its streams, or nil.
func loadIndex(ctx context.Context, e *experiment.Experiment, processes []*experiment.Process, options Options) ([][]index.Stream, error) {
	totals := make([][]index.Stream, len(processes))
	if options.Keep != nil || options.KeepOp != nil {
		return totals, nil
	}
	stored := indexOf(e)
	return totals, inParallel(ctx, len(processes), func(i int) error {
		totals[i], _, _ = stored.Load(processes[i])
		return nil
	})
}

// inParallel calls do for each number below n, and stops at the first error.
func inParallel(ctx context.Context, n int, do func(int) error) error {
	const mostOpenFiles = 64
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostOpenFiles))
	for i := 0; i < n && stopped.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
