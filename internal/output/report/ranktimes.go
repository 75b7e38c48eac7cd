package report

import (
	"context"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/metrics"
)

// RankTimes is how the selected ranks spent their time.
type RankTimes struct {
	// Caveat words the selections and any simulation, to end a title.
	Caveat string
	// Ranks are the selected ranks of which something is left, in order.
	Ranks  []experiment.Rank
	Totals metrics.Table[experiment.Rank]
	// Useful is the time outside MPI, as Efficiency counts it. It is nil if no calls were recorded, and
	// under a filter or a selection of threads, which choose among events and not the time between them.
	Useful map[experiment.Rank]time.Duration
}

// TimesByRank returns the wanted metrics of each selected rank, as Ranks does, and its useful time.
func TimesByRank(ctx context.Context, subject Subject, wanted metrics.Set) (*RankTimes, error) {
	times := &RankTimes{Caveat: subject.selectionCaveat() + subject.timesCaveat()}
	if scope := subject[0].Scope(); scope.Filter == nil && scope.Threads == nil && subject.Available().Has(metrics.MPITime) {
		times.Useful = map[experiment.Rank]time.Duration{}
	}
	for _, run := range subject {
		if times.Useful != nil {
			run.Want(efficiency.Selected)
		}
		found, err := totals.Of(ctx, run, wanted)
		if err != nil {
			return nil, err
		}
		for key, values := range found.All() {
			times.Totals.Add(key.Rank, values)
		}
		if times.Useful == nil {
			continue
		}
		loads, err := efficiency.Selected.Of(ctx, run)
		if err != nil {
			return nil, err
		}
		for _, load := range loads {
			for rank, useful := range load.Useful {
				times.Useful[rank] += useful
			}
		}
	}
	times.Ranks = subject.seenRanks(func(rank experiment.Rank) bool {
		_, found := times.Totals.Get(rank)
		return found
	})
	return times, nil
}
