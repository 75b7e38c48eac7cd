package inside

import (
	"context"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/metrics"
)

// Counts charges each collective's sends to the call that started it, and its receives to the one that completed it.
var Counts = &run.Analysis[*run.Sums]{Scoped: true, Derive: func(ctx context.Context, r *run.Run) (*run.Sums, error) {
	sums, threads := r.NewSums(metrics.MPICollSend, metrics.MPICollBytesSent, metrics.MPICollReceive, metrics.MPICollBytesReceived), map[*experiment.Stream]int32{}
	for _, thread := range r.Threads {
		threads[thread.Calls] = thread.Index
	}
	return sums, Tally(ctx, r.Processes, r.Filter().Keep, func(part *Part) {
		for _, m := range part.Messages {
			place, column := part.Finish, 2
			if m.Sent {
				place, column = part.Start, 0
			}
			if place.Stream != nil {
				row := sums.RowOf(threads[place.Stream], place.Stack)
				row[column], row[column+1] = row[column]+1, row[column+1]+m.Bytes
			}
		}
	})
}}
