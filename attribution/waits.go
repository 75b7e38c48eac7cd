package attribution

import (
	"context"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
	"github.com/waitall/waitall/metrics"
)

// addWaits matches the whole experiment, and charges what the options choose of the result.
func addWaits(ctx context.Context, totals *metrics.Table[Key], e *experiment.Experiment, options Options) error {
	t, err := trace.Load(ctx, e)
	if err != nil {
		return err
	}
	var chosen waiting.Selection = waiting.Everything{}
	if options.Keep != nil {
		if chosen, err = findKept(ctx, t, options.Keep); err != nil {
			return err
		}
	}
	share := map[*experiment.Process]bool{}
	for _, process := range options.Processes {
		share[process] = true
	}
	for place, values := range waiting.Metrics(t, waiting.Find(t), options.Metrics, chosen).All() {
		if thread := t.Threads[place.Thread]; options.Processes == nil || share[thread.Process] {
			totals.Add(Key{thread.Process, thread.Rank, thread.Number, place.Stack}, values)
		}
	}
	return nil
}

// kept is what an Options.Keep chose, in the terms of a trace.
type kept struct {
	trace  *trace.Trace
	calls  map[keptCall]bool
	places map[waiting.Place]bool
}

type keptCall struct {
	place      waiting.Place
	start, end time.Duration
}

func (k *kept) HasCall(ref trace.Ref) bool {
	call := k.trace.Call(ref)
	return k.calls[keptCall{waiting.Place{Thread: ref.Thread, Stack: call.Stack}, call.Start, call.End}]
}

func (k *kept) HasPlace(place waiting.Place) bool { return k.places[place] }

func findKept(ctx context.Context, t *trace.Trace, keep func(*experiment.Stream, *experiment.Event) bool) (*kept, error) {
	k := &kept{t, map[keptCall]bool{}, map[waiting.Place]bool{}}
	indexes := map[Key]int32{}
	for i, thread := range t.Threads {
		indexes[Key{Process: thread.Process, Rank: thread.Rank, Thread: thread.Number}] = int32(i)
	}
	for _, process := range t.Experiment.Processes {
		for _, stream := range process.Streams {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if thread, known := indexes[Key{Process: process, Rank: stream.Rank, Thread: stream.Thread}]; known {
				k.read(thread, stream, keep)
			}
		}
	}
	return k, nil
}

func (k *kept) read(thread int32, stream *experiment.Stream, keep func(*experiment.Stream, *experiment.Event) bool) {
	for cursor := stream.Events(); cursor.Next(); {
		event := cursor.Event()
		if event.Kind == experiment.Unrecorded || !keep(stream, event) {
			continue
		}
		place := waiting.Place{Thread: thread, Stack: event.Stack}
		k.places[place] = true
		if event.Kind != experiment.Sample {
			k.calls[keptCall{place, event.Start, event.End}] = true
			k.places[waiting.Place{Thread: thread, Stack: k.trace.Experiment.Parent(event.Stack)}] = true
		}
	}
}
