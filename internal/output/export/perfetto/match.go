package perfetto

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
	"github.com/waitall/waitall/metrics"
)

// thread is one thread's streams, either of which may be nil, and what the matched trace knows of it.
type thread struct {
	rank           *rank
	number         int
	calls, samples *experiment.Stream
	shift          time.Duration
	// ends and waits are in order of call, and are used up as calls are written.
	ends  []messageEnd
	waits []waiting.Wait

	lanes          []lane
	sent, received byteCounter
}

// messageEnd is the call that sent a message of the trace, or that completed its receive.
type messageEnd struct {
	message  int
	call     int32
	received bool
}

// match gives the threads their waits and messages, and finds which of those are selected.
func (r *runWriter) match(ctx context.Context, ranks []*rank) error {
	if attribution.Check(r.run.Experiment, metrics.SetOf(metrics.MPICalls)) != nil {
		return nil // A clock profile alone has only samples to show.
	}
	waits, err := r.run.Waits(ctx)
	if err != nil {
		return err
	}
	if r.trace, err = r.run.Trace(ctx); err != nil {
		return err
	}
	threads := r.linkThreads(ranks)
	for i, m := range r.trace.Messages {
		if m.Received == trace.None {
			continue
		}
		if from, to := threads[m.Sent.Thread], threads[m.Received.Thread]; from != nil && to != nil {
			from.ends = append(from.ends, messageEnd{i, m.Sent.Call, false})
			to.ends = append(to.ends, messageEnd{i, m.Received.Call, true})
		}
	}
	r.keptEnds, r.firstFlow = make([]uint8, len(r.trace.Messages)), r.flows+1
	r.flows += uint64(len(r.trace.Messages))
	for index, t := range threads {
		count := sort.Search(len(waits), func(i int) bool { return int(waits[i].Call.Thread) > index })
		if t != nil && t.calls != nil {
			t.waits = waits[:count]
			slices.SortStableFunc(t.ends, func(a, b messageEnd) int { return cmp.Compare(a.call, b.call) })
			if err := r.survey(ctx, t); err != nil {
				return err
			}
		}
		waits = waits[count:]
	}
	return nil
}

// linkThreads returns the thread for each of the trace's, or nil for one of a rank that is not selected.
func (r *runWriter) linkThreads(ranks []*rank) []*thread {
	type key struct {
		process *experiment.Process
		rank    experiment.Rank
		number  int
	}
	byKey := map[key]*thread{}
	for _, k := range ranks {
		for _, t := range k.threads {
			byKey[key{k.process, k.number, t.number}] = t
		}
	}
	// Perfetto has no negative times, and a shift can move a process back past the start.
	var earliest time.Duration
	for _, matched := range r.trace.Threads {
		earliest = min(earliest, matched.Process.Start+matched.Shift)
	}
	threads := make([]*thread, len(r.trace.Threads))
	for i, matched := range r.trace.Threads {
		if threads[i] = byKey[key{matched.Process, matched.Rank, matched.Number}]; threads[i] != nil {
			threads[i].shift = matched.Shift - earliest
		}
	}
	return threads
}

// survey reads ahead for what is needed before a call is written: whether the other end of each
// message is selected too, and whether a send will be withdrawn.
func (r *runWriter) survey(ctx context.Context, t *thread) error {
	ends := t.ends
	for index, call := range inTraceOrder(t.calls) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range call.Ops {
			if op := &call.Ops[i]; op.Request != 0 && (op.Kind == experiment.OpCancelled || op.Kind == experiment.OpFailed) {
				t.rank.withdrawn[op.Request] = true
			}
		}
		own := take(&ends, index, messageEnd.callIndex)
		if len(own) == 0 || call.Kind == experiment.Unrecorded || !r.keeps(t.calls, call) {
			continue
		}
		for _, end := range own {
			if r.scope.KeepOp == nil || r.keepsOp(t.calls, call, new(r.operation(end))) {
				r.keptEnds[end.message]++
			}
		}
	}
	return nil
}

func (e messageEnd) callIndex() int32 { return e.call }

// operation returns one end of a message as its call recorded it.
func (r *runWriter) operation(end messageEnd) experiment.Op {
	m := &r.trace.Messages[end.message]
	kind, other := experiment.OpSend, m.Received
	if end.received {
		kind, other = experiment.OpReceive, m.Sent
	}
	return experiment.Op{Kind: kind, Comm: m.Comm, Peer: r.trace.Threads[other.Thread].Rank, Tag: m.Tag, Bytes: m.Bytes}
}

// take drops from a list, which is in order of call, all up to the given call, and returns that call's.
func take[T any](list *[]T, call int32, callOf func(T) int32) []T {
	rest := *list
	for len(rest) > 0 && callOf(rest[0]) < call {
		rest = rest[1:]
	}
	count := 0
	for count < len(rest) && callOf(rest[count]) == call {
		count++
	}
	*list = rest[count:]
	return rest[:count]
}

// inTraceOrder yields a stream's calls with their indexes in trace.Thread.Calls, where neighbouring
// runs of polls are in order of their start.
func inTraceOrder(stream *experiment.Stream) iter.Seq2[int32, *experiment.Event] {
	return func(yield func(int32, *experiment.Event) bool) {
		var polls []experiment.Event
		index := int32(-1)
		next := func(call *experiment.Event) bool {
			index++
			return yield(index, call)
		}
		flush := func() bool {
			slices.SortStableFunc(polls, func(a, b experiment.Event) int { return cmp.Compare(a.Start, b.Start) })
			for i := range polls {
				if !next(&polls[i]) {
					return false
				}
			}
			polls = polls[:0]
			return true
		}
		for cursor := stream.Events(); cursor.Next(); {
			if call := cursor.Event(); call.Kind == experiment.Polls {
				polls = append(polls, *call)
				polls[len(polls)-1].Ops = slices.Clone(call.Ops)
			} else if !flush() || !next(call) {
				return
			}
		}
		flush()
	}
}
