// Package inside ties the messages within collectives to the calls that they belong to, joins the
// ranks' parts of each call, and judges how much of that traffic was seen.
package inside

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
)

// Message is one end of a message inside a collective.
type Message struct {
	Time  time.Duration
	Bytes int64
	Peer  experiment.Rank
	Sent  bool
}

// Place is a call on one thread. Its Stream is nil if the call was not recorded, or not kept.
type Place struct {
	Stream *experiment.Stream
	Stack  experiment.StackID
}

// Part is one rank's share of one collective.
type Part struct {
	Rank experiment.Rank
	// Start and Finish are the calls that started and completed it. One that never completed has Start for both.
	Start, Finish Place
	// Op is the collective's record. It is zero where only messages were recorded.
	Op experiment.Op
	// Sequence counts the rank's earlier collectives on the communicator.
	Sequence int64
	// Messages are in order of time.
	Messages []Message

	began     time.Duration
	completed bool
}

// Keep chooses the events that count. A nil Keep keeps all.
type Keep func(*experiment.Stream, *experiment.Event) bool

// Walk visits the parts of the processes' collectives, rank by rank and in the order in which they
// started. It holds one rank's parts at a time.
func Walk(ctx context.Context, processes []*experiment.Process, keep Keep, visit func(*Part)) error {
	return walk(ctx, processes, keep, nil, visit)
}

// Tally is Walk for those who only add up: parts come in no order, without their Sequence, and with
// their messages unsorted. It holds no blocking collective past its call.
func Tally(ctx context.Context, processes []*experiment.Process, keep Keep, visit func(*Part)) error {
	return walk(ctx, processes, keep, visit, visit)
}

func walk(ctx context.Context, processes []*experiment.Process, keep Keep, early, visit func(*Part)) error {
	for _, process := range processes {
		streams := slices.DeleteFunc(slices.Clone(process.Streams), func(s *experiment.Stream) bool { return s.Samples })
		for len(streams) > 0 {
			threads := 1
			for threads < len(streams) && streams[threads].Rank == streams[0].Rank {
				threads++
			}
			r := rankReader{rank: streams[0].Rank, keep: keep, early: early, requests: map[experiment.RequestID]*Part{}, ends: map[experiment.RequestID]Place{}}
			for i, stream := range streams[:threads] {
				if err := r.read(ctx, stream, i == threads-1); err != nil {
					return err
				}
			}
			r.deliver(visit)
			streams = streams[threads:]
		}
	}
	return nil
}

// rankReader gathers the parts of one rank, whose threads may each see a piece of one request.
type rankReader struct {
	rank     experiment.Rank
	keep     Keep
	early    func(*Part) // if set, takes each blocking collective at once
	parts    []*Part
	requests map[experiment.RequestID]*Part
	ends     map[experiment.RequestID]Place
}

func (r *rankReader) part(request experiment.RequestID) *Part {
	part := r.requests[request]
	if part == nil {
		part = &Part{Rank: r.rank}
		r.parts = append(r.parts, part)
		if request != 0 {
			r.requests[request] = part
		}
	}
	return part
}

func (r *rankReader) read(ctx context.Context, stream *experiment.Stream, last bool) error {
	const eventsBetweenChecks = 1 << 16
	for n, cursor := 0, stream.Events(); cursor.Next(); n++ {
		if n%eventsBetweenChecks == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		event := cursor.Event()
		var here Place
		if event.Kind != experiment.Unrecorded && (r.keep == nil || r.keep(stream, event)) {
			here = Place{stream, event.Stack}
		}
		own := r.addCalls(event, here, last)
		r.addMessages(event, here, own)
		if n := len(r.parts) - 1; r.early != nil && own != nil && own.Op.Request == 0 && r.parts[n] == own {
			r.parts = r.parts[:n]
			r.early(own)
		}
	}
	return nil
}

// addCalls notes the collectives that an event starts and ends, and returns the one that it starts.
func (r *rankReader) addCalls(event *experiment.Event, here Place, lastThread bool) (own *Part) {
	for _, op := range event.Ops {
		switch op.Kind {
		case experiment.OpCollective:
			own = r.part(op.Request)
			own.Op, own.Start, own.Finish, own.began, own.completed = op, here, here, event.Start, op.Request == 0
		case experiment.OpSkippedCollectives:
			gap := r.part(0)
			gap.Op, gap.began = op, event.Start-1 // before any collective of this event
		case experiment.OpDone, experiment.OpFailed:
			// A thread not yet read may have started the request.
			if !lastThread || r.requests[op.Request] != nil {
				r.ends[op.Request] = here
			}
		default:
		}
	}
	return own
}

func (r *rankReader) addMessages(event *experiment.Event, here Place, own *Part) {
	for i := range event.Ops {
		op := &event.Ops[i]
		if !isInner(op) {
			continue
		}
		if op.Request == 0 && own == nil {
			own = r.part(0)
			own.Start, own.Finish, own.began = here, here, event.Start
		}
		part := own
		if op.Request != 0 {
			part = r.part(op.Request)
		}
		part.Messages = append(part.Messages, Message{op.Time, op.Bytes, op.Peer, op.Kind == experiment.OpInnerSend})
	}
}

func isInner(op *experiment.Op) bool {
	return op.Kind == experiment.OpInnerSend || op.Kind == experiment.OpInnerReceive
}

func (r *rankReader) deliver(visit func(*Part)) {
	for request, place := range r.ends {
		if part := r.requests[request]; part != nil {
			part.Finish, part.completed = place, true
		}
	}
	slices.SortStableFunc(r.parts, func(a, b *Part) int { return cmp.Compare(a.began, b.began) })
	earlier := map[experiment.CommID]int64{}
	for _, part := range r.parts {
		if part.Op.Kind == experiment.OpSkippedCollectives {
			earlier[part.Op.Comm] += part.Op.Count
			continue
		}
		part.Sequence = earlier[part.Op.Comm]
		earlier[part.Op.Comm]++
		slices.SortStableFunc(part.Messages, func(a, b Message) int { return cmp.Compare(a.Time, b.Time) })
		visit(part)
	}
}
