package attribution

import (
	"context"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/inside"
	"github.com/waitall/waitall/metrics"
)

// addInner charges each collective's sends to the call that started it, and its receives to the one that completed it.
func addInner(ctx context.Context, totals *metrics.Table[Key], processes []*experiment.Process, keep inside.Keep) error {
	charge := func(place inside.Place, values metrics.Vector) {
		if s := place.Stream; s != nil && values.NonZero() != 0 {
			totals.Add(Key{s.Process, s.Rank, s.Thread, place.Stack}, values)
		}
	}
	return inside.Walk(ctx, processes, keep, func(part *inside.Part) {
		var sent, received metrics.Vector
		for _, m := range part.Messages {
			if m.Sent {
				sent.Add(metrics.MPICollSend, 1)
				sent.Add(metrics.MPICollBytesSent, m.Bytes)
			} else {
				received.Add(metrics.MPICollReceive, 1)
				received.Add(metrics.MPICollBytesReceived, m.Bytes)
			}
		}
		charge(part.Start, sent)
		charge(part.Finish, received)
	})
}
