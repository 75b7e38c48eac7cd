// Package attribution turns the facts in an experiment into metrics.
//
// A send is charged to the call that starts it, and taken back if it is later cancelled or
// fails. A receive is charged to the call that completes it. Collectives are calls and not
// messages. Totals adds these up per thread and stack, and Fold divides a stack's values among
// its frames: the exclusive value to the leaf, and the inclusive value once to each function,
// however it recurses.
//
// The metrics of waiting need every call in memory, so they are computed only when wanted. They
// are lower bounds where an experiment lacks the other half of some operations.
package attribution

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/index"
	"github.com/waitall/waitall/metrics"
)

// Key is a stack on one thread.
type Key struct {
	Process *experiment.Process
	Rank    experiment.Rank
	Thread  int
	Stack   experiment.StackID
}

// Options says what to total.
type Options struct {
	// Metrics are those wanted. Totals may fill in more, where that costs nothing.
	Metrics metrics.Set
	// Processes limits the work to a share of the logs; nil is the experiment's Processes. Each brings
	// its Children, and Others may be among them. The shares' totals add up.
	// The metrics of metrics.Matched read every log, whatever the share.
	Processes []*experiment.Process
	// Keep chooses the events that count; nil keeps all. It is called concurrently, and perhaps
	// twice for an event. A cancellation takes effect whether or not its own event is kept.
	// Nor does Keep change who waited for whom. Delay and the critical path belong to no one event:
	// a thread's stack has all of its share if any sample or call there, or made from there, is kept.
	Keep func(*experiment.Stream, *experiment.Event) bool
	// KeepOp chooses, within a kept call, the operations whose messages and bytes count; nil keeps all.
	// It has no say in waits, or in the messages inside collectives.
	KeepOp func(*experiment.Stream, *experiment.Event, *experiment.Op) bool
}

// Totals reads the experiment's streams in parallel and adds up their events. Damaged records
// are skipped, and the experiment's Damage names them afterwards. Without a Keep or KeepOp, it
// takes what it can from the totals that Index has stored.
func Totals(ctx context.Context, e *experiment.Experiment, options Options) (*metrics.Table[Key], error) {
	if err := Check(e, options.Metrics); err != nil {
		return nil, err
	}
	processes := options.Processes
	if processes == nil {
		processes = e.Processes
	}
	processes = withChildren(processes)
	stored, err := loadIndex(ctx, e, processes, options)
	if err != nil {
		return nil, err
	}
	totals := new(metrics.Table[Key])
	if err := addEvents(ctx, totals, e, processes, stored, options); err != nil {
		return nil, err
	}
	if options.Metrics&metrics.Inner() != 0 {
		for i, process := range processes {
			streams := stored[i]
			if streams == nil || !indexesInner(e) {
				if streams, err = countInner(ctx, process, options.Keep); err != nil {
					return nil, fmt.Errorf("reading %s: %w", e.Path, err)
				}
			}
			for s, stream := range process.Streams {
				addRows(totals, stream, streams[s].Inner)
			}
		}
	}
	if options.Metrics&metrics.Matched() != 0 {
		if err := addWaits(ctx, totals, e, options); err != nil {
			return nil, err
		}
	}
	return totals, nil
}

func withChildren(processes []*experiment.Process) (all []*experiment.Process) {
	for _, process := range processes {
		all = append(append(all, process), process.Children...)
	}
	return all
}

// addEvents adds the totals of the wanted streams, and counts those that are not stored.
func addEvents(ctx context.Context, totals *metrics.Table[Key], e *experiment.Experiment,
	processes []*experiment.Process, stored [][]index.Stream, options Options,
) error {
	var tallies, uncounted []*tally
	for i, process := range processes {
		for s, stream := range process.Streams {
			if options.Metrics&suppliedBy(stream) == 0 {
				continue
			}
			t := &tally{stream: stream}
			if tallies = append(tallies, t); stored[i] == nil {
				uncounted = append(uncounted, t)
			} else {
				t.rows, stored[i][s].Events = stored[i][s].Events, nil
			}
		}
	}
	if err := countAndRecount(ctx, e, uncounted, options); err != nil {
		return err
	}
	for _, t := range tallies {
		addRows(totals, t.stream, t.rows)
		t.rows = nil
	}
	return nil
}

func addRows(totals *metrics.Table[Key], stream *experiment.Stream, rows []index.Row) {
	for _, row := range rows {
		totals.Add(Key{stream.Process, stream.Rank, stream.Thread, row.Stack}, row.Values)
	}
}

func countAndRecount(ctx context.Context, e *experiment.Experiment, tallies []*tally, options Options) error {
	if err := countAll(ctx, e, tallies, options); err != nil {
		return err
	}
	return countAll(ctx, e, needRecount(tallies), options)
}

func countAll(ctx context.Context, e *experiment.Experiment, tallies []*tally, options Options) error {
	queue := make(chan *tally, len(tallies))
	for _, t := range tallies {
		queue <- t
	}
	close(queue)
	var workers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), len(tallies)) {
		workers.Go(func() error {
			c := counter{keep: options.Keep, keepOp: options.KeepOp, rowOf: make([]int32, e.StackCount())}
			for t := range queue {
				if err := c.count(ctx, t); err != nil {
					return fmt.Errorf("reading %s: %w", e.Path, err)
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// needRecount returns the tallies of ranks that may have withdrawn a send, each told which.
// Withdrawals are rare, so reading such a rank twice is cheaper than following every send, on
// every thread, to its end.
func needRecount(tallies []*tally) []*tally {
	type owner struct {
		process *experiment.Process
		rank    experiment.Rank
	}
	withdrawn := map[owner][]experiment.RequestID{}
	for _, t := range tallies {
		o := owner{t.stream.Process, t.stream.Rank}
		withdrawn[o] = append(withdrawn[o], t.withdrawn...)
	}
	for _, requests := range withdrawn {
		slices.Sort(requests)
	}
	var again []*tally
	for _, t := range tallies {
		t.void = withdrawn[owner{t.stream.Process, t.stream.Rank}]
		if len(t.void) > 0 && !t.stream.Samples {
			again = append(again, t)
		}
	}
	return again
}
