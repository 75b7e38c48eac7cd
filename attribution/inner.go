package attribution

import (
	"context"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/index"
	"github.com/waitall/waitall/internal/analysis/inside"
	"github.com/waitall/waitall/metrics"
)

// countInner charges each collective's sends to the call that started it, and its receives to the
// one that completed it. It returns the totals of each of the process's streams.
func countInner(ctx context.Context, process *experiment.Process, keep inside.Keep) ([]index.Stream, error) {
	var charged metrics.Table[inside.Place]
	charge := func(place inside.Place, values metrics.Vector) {
		if place.Stream != nil && values.NonZero() != 0 {
			charged.Add(place, values)
		}
	}
	err := inside.Tally(ctx, []*experiment.Process{process}, keep, func(part *inside.Part) {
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
	rows := map[*experiment.Stream][]index.Row{}
	for place, values := range charged.All() {
		rows[place.Stream] = append(rows[place.Stream], index.Row{Stack: place.Stack, Values: values})
	}
	totals := make([]index.Stream, len(process.Streams))
	for i, stream := range process.Streams {
		totals[i].Inner = rows[stream]
	}
	return totals, err
}
