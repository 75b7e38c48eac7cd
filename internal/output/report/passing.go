package report

import (
	"context"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// sieve judges by a run's scope exactly as its totals do, for reports that read events themselves.
type sieve struct {
	keep   func(*experiment.Stream, *experiment.Event) bool
	keepOp func(*experiment.Stream, *experiment.Event, *experiment.Op) bool
}

func sieveOf(r *run.Run) sieve {
	options := r.Filter()
	return sieve{options.Keep, options.KeepOp}
}

func (s sieve) passes(stream *experiment.Stream, event *experiment.Event) bool {
	return s.keep == nil || event.Kind != experiment.Unrecorded && s.keep(stream, event)
}

// passesOp judges an operation of an event that passes.
func (s sieve) passesOp(stream *experiment.Stream, event *experiment.Event, op *experiment.Op) bool {
	return s.keepOp == nil || s.keepOp(stream, event, op)
}

// sendFacts is all that a filter can know of a send, so sends with the same facts pass alike.
type sendFacts struct {
	call  trace.Ref
	comm  experiment.CommID
	to    experiment.Rank
	tag   int32
	bytes int64
}

// messageTest returns a function that reports whether a message of the run's Trace passes the filter
// and the selections of threads and time. It does if mpisend counts its send.
func messageTest(ctx context.Context, r *run.Run) (func(*trace.Message) bool, error) {
	if r.Scope() == (run.Scope{}) {
		return func(*trace.Message) bool { return true }, nil
	}
	matched, err := r.Trace(ctx)
	if err != nil {
		return nil, err
	}
	sieve, passed := sieveOf(r), map[sendFacts]bool{}
	for i, thread := range matched.Threads {
		for _, stream := range thread.Process.Streams {
			if stream.Samples || stream.Rank != thread.Rank || stream.Thread != thread.Number {
				continue
			}
			call := trace.Ref{Thread: int32(i)}
			for cursor := stream.Events(); cursor.Next() && ctx.Err() == nil; call.Call++ {
				sieve.noteSends(stream, cursor.Event(), call, passed)
			}
		}
	}
	return func(m *trace.Message) bool {
		return passed[sendFacts{m.Sent, m.Comm, matched.Threads[m.Posted.Thread].Rank, m.Tag, m.Bytes}]
	}, ctx.Err()
}

func (s sieve) noteSends(stream *experiment.Stream, event *experiment.Event, call trace.Ref, passed map[sendFacts]bool) {
	if !s.passes(stream, event) {
		return
	}
	for i := range event.Ops {
		if op := &event.Ops[i]; op.Kind == experiment.OpSend && s.passesOp(stream, event, op) {
			passed[sendFacts{call, op.Comm, op.Peer, op.Tag, op.Bytes}] = true
		}
	}
}
