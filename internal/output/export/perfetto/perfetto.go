// Package perfetto streams experiments as a protobuf trace for Perfetto.
//
// Packets go out rank by rank and thread by thread; Perfetto puts them in order of time.
package perfetto

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/output/report"
)

// Write writes the selected events of each run.
func Write(ctx context.Context, w io.Writer, subject report.Subject) error {
	e := newEncoder(w)
	for _, run := range subject {
		r := runWriter{
			encoder: e, run: run, scope: run.Filter(), framesOf: run.StackViewer(),
			stacks: make([]shownStack, run.StackCount()),
		}
		if err := r.write(ctx); err != nil {
			return err
		}
	}
	return e.out.Flush()
}

type runWriter struct {
	*encoder
	run      *run.Run
	scope    replay.Filter
	framesOf func(experiment.StackID) []experiment.Frame
	stacks   []shownStack
	list     message // reused by describeOps

	// trace is nil where no calls were recorded.
	trace *trace.Trace
	// keptEnds counts, for each of the trace's messages, the ends that are selected.
	keptEnds []uint8
	// firstFlow is the flow ID of the trace's first message.
	firstFlow uint64
}

// shownStack is a stack that has been interned, with the name of its leaf.
type shownStack struct {
	id   uint64
	leaf string
}

// rank is one rank of one process, with its selected threads in order.
type rank struct {
	process *experiment.Process
	number  experiment.Rank
	threads []*thread
	// withdrawn holds the requests that were cancelled or failed, whose bytes were never sent.
	withdrawn map[experiment.RequestID]bool

	track     trackID
	variables map[variableSeries]trackID
}

func (r *runWriter) write(ctx context.Context) error {
	ranks := r.listRanks()
	if err := r.match(ctx, ranks); err != nil {
		return err
	}
	jobs := map[int]trackID{}
	for _, k := range ranks {
		job := k.process.Job
		if jobs[job] == 0 {
			name := r.run.Path
			if len(r.run.Jobs) > 1 {
				name += fmt.Sprintf(", job %d", job+1)
			}
			jobs[job] = r.track(0, name)
		}
		k.track, k.variables = r.track(jobs[job], fmt.Sprintf("rank %d", k.number)), map[variableSeries]trackID{}
		for _, t := range k.threads {
			if err := r.writeThread(ctx, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// listRanks returns the selected ranks in order of job and number.
func (r *runWriter) listRanks() (ranks []*rank) {
	for _, process := range r.run.Processes {
		var k *rank
		for _, stream := range process.Streams {
			if !r.run.Selected.Has(stream.Rank) {
				continue
			}
			if k == nil || k.number != stream.Rank {
				k = &rank{process: process, number: stream.Rank, withdrawn: map[experiment.RequestID]bool{}}
				ranks = append(ranks, k)
			}
			if len(k.threads) == 0 || k.threads[len(k.threads)-1].number != stream.Thread {
				k.threads = append(k.threads, &thread{rank: k, number: stream.Thread})
			}
			if t := k.threads[len(k.threads)-1]; stream.Samples {
				t.samples = stream
			} else {
				t.calls = stream
			}
		}
	}
	slices.SortStableFunc(ranks, func(a, b *rank) int {
		return cmp.Or(cmp.Compare(a.process.Job, b.process.Job), cmp.Compare(a.number, b.number))
	})
	return ranks
}

func (r *runWriter) keeps(stream *experiment.Stream, event *experiment.Event) bool {
	return r.scope.Keep == nil || r.scope.Keep(stream, event)
}

func (r *runWriter) keepsOp(stream *experiment.Stream, event *experiment.Event, op *experiment.Op) bool {
	return r.scope.KeepOp == nil || r.scope.KeepOp(stream, event, op)
}

// withStack starts an event that is named for the leaf of its stack.
func (r *runWriter) withStack(kind uint64, track trackID, id experiment.StackID) message {
	stack := &r.stacks[id]
	if stack.id == 0 {
		frames := r.framesOf(id)
		stack.id, stack.leaf = r.callstack(frames), frames[0].Function
		// A call keeps its name even where object_api cuts its stack short.
		if leaf := r.run.Leaf(id); len(leaf) > 0 && leaf[0].MPI {
			stack.leaf = leaf[0].Function
		}
	}
	return r.named(kind, track, stack.leaf).varint(eventCallstack, stack.id)
}

func (r *runWriter) writeThread(ctx context.Context, t *thread) error {
	if t.calls != nil {
		for index, call := range inTraceOrder(t.calls) {
			if err := cmp.Or(r.err, ctx.Err()); err != nil {
				return err
			}
			if !r.keeps(t.calls, call) {
				continue
			}
			if call.Kind != experiment.Unrecorded {
				r.writeCall(t, index, call)
				r.countBytes(t, call)
			}
			r.writeReadings(t, call)
		}
		r.writeUnfinished(t)
	}
	if t.samples != nil {
		var track trackID
		for cursor := t.samples.Events(); cursor.Next() && r.err == nil && ctx.Err() == nil; {
			if sample := cursor.Event(); r.keeps(t.samples, sample) {
				if track == 0 {
					track = r.track(t.rank.track, t.title("samples"))
				}
				r.emit(t.time(sample.Start), r.argument(r.withStack(typeInstant, track, sample.Stack), eventAnnotations, "cpu_ns", int64(sample.Busy)))
			}
		}
	}
	return cmp.Or(r.err, ctx.Err())
}

// time moves a recorded time to where the matching of messages puts it.
func (t *thread) time(recorded time.Duration) time.Duration { return recorded + t.shift }
