package report

import (
	"context"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

const longestSizeBar = 30

// Matrix returns the messages that the selected ranks sent, by pair of ranks.
func Matrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	sent, err := tallySends(ctx, subject, func(from experiment.Rank, send *experiment.Op) [2]experiment.Rank {
		return [2]experiment.Rank{from, send.Peer}
	})
	if err != nil {
		return nil, err
	}
	return matrix(sent).table("Point-to-point messages"+subject.selectionCaveat(), limit), nil
}

// Sizes returns a histogram, by powers of two, of the messages that the selected ranks sent.
func Sizes(ctx context.Context, subject Subject) (*table.Table, error) {
	bins, err := tallySends(ctx, subject, func(_ experiment.Rank, send *experiment.Op) int { return bits.Len64(uint64(send.Bytes)) })
	if err != nil {
		return nil, err
	}
	t := &table.Table{Title: "Point-to-point messages by size" + subject.selectionCaveat(), Columns: []table.Column{
		{Key: "min_size", Title: "At least", Kind: table.Bytes}, {Key: "max_size", Kind: table.Bytes}, {Title: "Below", Kind: table.Bytes},
		{Key: "messages", Title: "Messages", Kind: table.Count}, {Key: "bytes", Title: "Bytes", Kind: table.Bytes},
		{Title: "Histogram"},
	}}
	var most int64
	for _, sum := range bins {
		most = max(most, sum.messages)
	}
	for _, bin := range slices.Sorted(maps.Keys(bins)) {
		sum, below := bins[bin], uint64(1)<<bin
		bar := strings.Repeat("#", int((sum.messages*longestSizeBar+most-1)/most))
		t.Add(int64(below/2), int64(below-1), int64(below), sum.messages, sum.bytes, bar)
	}
	return t, nil
}

// tallySends adds up, by key, the sends that mpisend counts. It needs no matching.
func tallySends[K comparable](ctx context.Context, subject Subject, keyOf func(experiment.Rank, *experiment.Op) K) (map[K]traffic, error) {
	if err := subject.Check(metrics.SetOf(metrics.MPISend)); err != nil {
		return nil, err
	}
	sums := map[K]traffic{}
	add := func(from experiment.Rank, send *experiment.Op, sign int64) {
		key := keyOf(from, send)
		sum := sums[key]
		sums[key] = traffic{sum.messages + sign, sum.bytes + sign*send.Bytes}
	}
	for _, run := range subject {
		sieve := run.sieve()
		for _, process := range run.Processes {
			if err := run.countSends(ctx, process, sieve, add); err != nil {
				return nil, err
			}
		}
	}
	maps.DeleteFunc(sums, func(_ K, sum traffic) bool { return sum.messages == 0 })
	return sums, nil
}

// countSends adds every send, and reads again to take back those cancelled or failed, on whatever thread.
func (r *Run) countSends(ctx context.Context, process *experiment.Process, sieve sieve, add func(experiment.Rank, *experiment.Op, int64)) error {
	type request struct {
		rank experiment.Rank
		id   experiment.RequestID
	}
	withdrawn := map[request]bool{}
	err := r.visitSelectedOps(ctx, process, sieve, func(rank experiment.Rank, op *experiment.Op, counts bool) {
		if op.Kind == experiment.OpSend && counts {
			add(rank, op, 1)
		} else if (op.Kind == experiment.OpCancelled || op.Kind == experiment.OpFailed) && op.Request != 0 {
			withdrawn[request{rank, op.Request}] = true
		}
	})
	if err != nil || len(withdrawn) == 0 {
		return err
	}
	return r.visitSelectedOps(ctx, process, sieve, func(rank experiment.Rank, op *experiment.Op, counts bool) {
		if op.Kind == experiment.OpSend && counts && withdrawn[request{rank, op.Request}] {
			add(rank, op, -1)
		}
	})
}

func (r *Run) visitSelectedOps(ctx context.Context, process *experiment.Process, sieve sieve, visit func(rank experiment.Rank, op *experiment.Op, counts bool)) error {
	for _, stream := range process.Streams {
		if stream.Samples || !r.Selected.Has(stream.Rank) {
			continue
		}
		for cursor := stream.Events(); cursor.Next() && ctx.Err() == nil; {
			event := cursor.Event()
			counts := event.Kind != experiment.Unrecorded && sieve.passes(stream, event)
			for i := range event.Ops {
				op := &event.Ops[i]
				visit(stream.Rank, op, counts && sieve.passesOp(stream, event, op))
			}
		}
	}
	return ctx.Err()
}
