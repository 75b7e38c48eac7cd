package trace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/waitall/waitall/experiment"
)

// operation is a send, receive, probe or share in a collective, joined with its completion.
type operation struct {
	start, end Ref
	// amount is bytes, or how many operations were skipped.
	amount  int64
	comm    experiment.CommID
	peer    experiment.Rank
	tag     int32
	kind    experiment.OpKind
	state   state
	pattern experiment.Pattern
}

// state says how an operation ended.
type state uint8

const (
	open state = iota
	completed
	freed
	// truncated is a receive that took its message and failed.
	truncated
	// void moved nothing.
	void
)

// request leads from a request to the operation that started it.
type request struct {
	id      experiment.RequestID
	started *list[operation]
	index   int
}

// ending is an operation that ends a request, and its call.
type ending struct {
	op   experiment.Op
	call Ref
}

// reader gathers the operations of one rank, thread after thread.
type reader struct {
	sends, receives, collectives list[operation]
	// requests ascend, since they are numbered by thread and then by start.
	requests list[request]
	// early ends requests of threads that are yet to be read.
	early []ending
}

func (r *rank) read(ctx context.Context, t *Trace) error {
	var from reader
	for _, stream := range r.streams {
		thread := t.Threads[stream.index]
		if stream.Samples {
			thread.Samples = readSamples(t.Experiment, stream.Stream)
		} else if err := from.readCalls(ctx, stream, thread); err != nil {
			return err
		}
	}
	r.gather(t, &from)
	return nil
}

// gather takes the operations once all threads have been read.
func (r *rank) gather(t *Trace, from *reader) {
	for i := range from.early {
		from.end(&from.early[i].op, from.early[i].call)
	}
	r.sends, r.receives = t.byStart(&from.sends), t.byStart(&from.receives)
	r.collectives = seriesOf(t.byStart(&from.collectives))
}

// byStart interleaves the operations of a rank's threads.
func (t *Trace) byStart(from *list[operation]) []operation {
	all := from.slice()
	if len(all) == 0 || all[0].start.Thread == all[len(all)-1].start.Thread {
		return all
	}
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(t.Call(all[a].start).Start, t.Call(all[b].start).Start), a-b)
	})
	for i, index := range order {
		all[i] = *from.at(index)
	}
	return all
}

func readSamples(e *experiment.Experiment, stream *experiment.Stream) []Sample {
	var samples list[Sample]
	for cursor := stream.Events(); cursor.Next(); {
		event := cursor.Event()
		if leaf := e.Leaf(event.Stack); len(leaf) == 0 || !leaf[0].MPI {
			samples.add(Sample{Time: event.Start, CPU: event.Busy, Stack: event.Stack})
		}
	}
	return samples.slice()
}

func (r *reader) readCalls(ctx context.Context, stream threadStream, thread *Thread) error {
	var calls list[Call]
	for cursor := stream.Events(); cursor.Next(); {
		event, index := cursor.Event(), calls.len()
		if index%pageLength == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if index == math.MaxInt32 {
			return fmt.Errorf("thread %d of rank %d has more than %d calls, too many to match", thread.Number, thread.Rank, index)
		}
		call := Call{Start: event.Start, End: event.End, Busy: event.Busy, Stack: event.Stack, Polls: event.Kind == experiment.Polls}
		calls.add(call)
		// Overlapping runs of polls are recorded in any order. No Ref names one, so they can move.
		for i := index; call.Polls && i > 0 && calls.at(i-1).Polls && calls.at(i-1).Start > call.Start; i-- {
			*calls.at(i), *calls.at(i - 1) = *calls.at(i - 1), call
		}
		for i := range event.Ops {
			r.add(&event.Ops[i], Ref{stream.index, int32(index)})
		}
	}
	thread.Calls = calls.slice()
	return nil
}

func (r *reader) add(op *experiment.Op, call Ref) {
	switch op.Kind {
	case experiment.OpSend, experiment.OpSkippedSends:
		r.start(&r.sends, op, call)
	case experiment.OpPost, experiment.OpMatch, experiment.OpProbe, experiment.OpSkippedReceives:
		r.start(&r.receives, op, call)
	case experiment.OpCollective, experiment.OpSkippedCollectives:
		r.start(&r.collectives, op, call)
	case experiment.OpReceive, experiment.OpDone, experiment.OpCancelled, experiment.OpFreed, experiment.OpFailed:
		if op.Request == 0 {
			if op.Kind == experiment.OpReceive {
				r.start(&r.receives, op, call)
			}
		} else if !r.end(op, call) {
			r.early = append(r.early, ending{*op, call})
		}
	default:
	}
}

func (r *reader) start(into *list[operation], op *experiment.Op, call Ref) {
	o := operation{
		start: call, end: call, state: completed, amount: max(op.Bytes, op.Count),
		comm: op.Comm, peer: op.Peer, tag: op.Tag, kind: op.Kind, pattern: op.Pattern,
	}
	if op.Request != 0 {
		o.end, o.state = None, open
		r.requests.add(request{op.Request, into, into.len()})
	}
	into.add(o)
}

// end completes the operation of a request, and reports whether its start has been read.
func (r *reader) end(op *experiment.Op, call Ref) bool {
	o := r.find(op.Request)
	if o == nil || o.state != open {
		return o != nil
	}
	receives := o.kind == experiment.OpPost || o.kind == experiment.OpMatch
	switch {
	case op.Kind == experiment.OpReceive && receives:
		o.state, o.end, o.peer, o.tag, o.amount = completed, call, op.Peer, op.Tag, op.Bytes
	case op.Kind == experiment.OpDone && !receives:
		o.state, o.end = completed, call
	case op.Kind == experiment.OpFreed:
		o.state = freed
	case op.Kind == experiment.OpFailed && receives && op.Peer != experiment.NoRank:
		o.state, o.peer, o.tag = truncated, op.Peer, op.Tag
	case o.kind == experiment.OpMatch:
		o.state = truncated // The probe has taken the message, whatever became of it.
	default:
		o.state = void
	}
	return true
}

func (r *reader) find(id experiment.RequestID) *operation {
	count := r.requests.len()
	if count == 0 {
		return nil
	}
	// A thread's requests are consecutive unless a chunk was lost.
	i := count - 1 - int(min(r.requests.at(count-1).id-id, experiment.RequestID(count-1)))
	if r.requests.at(i).id != id {
		i = sort.Search(count-1, func(i int) bool { return r.requests.at(i).id >= id })
	}
	if found := r.requests.at(i); found.id == id {
		return found.started.at(found.index)
	}
	return nil
}
