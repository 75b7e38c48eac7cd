// Package waits says how long ranks waited, which code is to blame, and what set the length of the run.
//
// The replay finds each call's wait. Blame and the critical path run backwards in time, so a listener
// first writes each thread's history, in pages that spill to disk, and they sweep over that.
package waits

import (
	"context"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/index"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/metrics"
)

// Place is a stack on one of the replay's threads.
type Place struct {
	Thread int32
	Stack  experiment.StackID
}

var lengths = []metrics.Metric{metrics.MPILateSender, metrics.MPILateReceiver, metrics.MPICollWait, metrics.MPIWait, metrics.MPIWork}

// Lengths gives the metrics that divide each kept call's time into waiting and work.
var Lengths = &run.Analysis[*run.Sums]{Scoped: true, Stored: index.Waits(lengths...), Listen: func(r *run.Run) (replay.Listener, run.Finish[*run.Sums]) {
	sums := r.NewSums(lengths...)
	return replay.Listener{Paired: func(e *replay.Event) {
		if !e.Kept || e.Kind == experiment.Sample {
			return
		}
		row := (*[5]int64)(sums.Row(e.Thread, e.Site))
		if row[4] += int64(e.Busy); e.Wait != nil {
			row[0] += int64(e.Wait.LateSender)
			row[1] += int64(e.Wait.LateReceiver)
			row[2] += int64(e.Wait.Collective)
			row[3] += int64(e.Wait.Length())
			row[4] -= int64(e.Wait.Length())
		}
	}}, run.Result(sums)
}}

// Delay gives mpidelay.
var Delay = placed(metrics.MPIDelay, Blames, func(blames map[Blame]time.Duration) map[Place]time.Duration {
	caused := map[Place]time.Duration{}
	for blame, length := range blames {
		caused[blame.Culprit] += length
	}
	return caused
})

// CriticalPath gives critpath.
var CriticalPath = placed(metrics.CritPath, onPath, func(spent map[Place]time.Duration) map[Place]time.Duration { return spent })

// placed makes a metric of times that belong to places, and to no one event.
func placed[T any](m metrics.Metric, source *run.Analysis[T], byPlace func(T) map[Place]time.Duration) *run.Analysis[*run.Sums] {
	derive := func(ctx context.Context, r *run.Run) (*run.Sums, error) {
		found, err := source.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		kept, err := keptPlaces.Of(ctx, r)
		sums := r.NewSums(m)
		for place, length := range byPlace(found) {
			if kept == nil || kept[place.Thread][place.Stack] {
				sums.RowOf(place.Thread, place.Stack)[0] = int64(length)
			}
		}
		return sums, err
	}
	return &run.Analysis[*run.Sums]{Scoped: true, Stored: index.Waits(m), Needs: []run.Need{source, keptPlaces}, Derive: derive}
}

// keptPlaces has, by thread, the stacks of the kept events and of the code that made the kept calls. It is nil if all are kept.
var keptPlaces = &run.Analysis[[]map[experiment.StackID]bool]{Scoped: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[[]map[experiment.StackID]bool]) {
	if !r.Filters() {
		return replay.Listener{}, run.Result[[]map[experiment.StackID]bool](nil)
	}
	kept := make([]map[experiment.StackID]bool, len(r.Threads))
	keep := func(thread int32, stack experiment.StackID) {
		if kept[thread] == nil {
			kept[thread] = map[experiment.StackID]bool{}
		}
		kept[thread][stack] = true
	}
	return replay.Listener{Calls: true, Samples: true, Event: func(e *replay.Event) {
		switch own := r.Threads[e.Thread]; {
		case !e.Kept:
		case own.Calls == nil: // A worker's code is charged on the threads that wait for it.
			for _, thread := range own.Rank.Threads {
				if thread.Calls != nil {
					keep(thread.Index, e.Stack)
				}
			}
		default:
			if keep(e.Thread, e.Stack); e.Kind != experiment.Sample {
				keep(e.Thread, r.Parent(e.Stack))
			}
		}
	}}, run.Result(kept)
}}
