// Package attribution turns the facts in an experiment into metrics.
//
// A send is charged to the call that starts it, and taken back if it is later cancelled or
// fails. A receive is charged to the call that completes it. Collectives are calls and not
// messages. Totals adds these up per thread and stack, and Fold divides a stack's values among
// its frames: the exclusive value to the leaf, and the inclusive value once to each function,
// however it recurses.
//
// The metrics of waiting need every operation paired, so they are computed only when wanted. They
// are lower bounds where an experiment lacks the other half of some operations.
package attribution

import (
	"context"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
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
	// Keep chooses the events that count; nil keeps all. It is called concurrently.
	// A cancellation takes effect whether or not its own event is kept.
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
	share, processes := map[*experiment.Process]bool{}, options.Processes
	if processes == nil {
		processes = e.Processes
	}
	for _, process := range processes {
		share[process] = true
		for _, child := range process.Children {
			share[child] = true
		}
	}
	r := run.New(e)
	r.Only = func(rank *replay.Rank) bool { return share[rank.Process] }
	if options.Keep != nil || options.KeepOp != nil {
		r.Narrow(run.Scope{Own: &replay.Filter{Keep: options.Keep, KeepOp: options.KeepOp}}, 1)
	}
	found, err := totals.Of(ctx, r, options.Metrics)
	if err != nil {
		return nil, err
	}
	table := new(metrics.Table[Key])
	for key, values := range found.All() {
		if share[key.Process] {
			table.Add(Key(key), values)
		}
	}
	return table, nil
}

// Available returns the metrics that the experiment can give. It reads no calls, so only Check
// finds that all the traffic inside collectives bypassed the recorder.
func Available(e *experiment.Experiment) metrics.Set { return totals.Available(e) }

// Check returns an error, saying how to record it, if the experiment cannot give a wanted metric.
func Check(e *experiment.Experiment, wanted metrics.Set) error { return totals.Check(e, wanted) }

// Index stores in a sealed experiment, or a share of one, the totals of each process that lacks
// them, so that Totals need not read its events. It leaves out and returns the processes with
// damaged events, whose every reading must tell of the damage.
func Index(ctx context.Context, e *experiment.Experiment) (damaged []*experiment.Process, err error) {
	return totals.Index(ctx, e, false)
}
