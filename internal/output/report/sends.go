package report

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

const longestSizeBar = 30

// Matrix returns the messages that the selected ranks sent, by pair of ranks.
func Matrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	sent, err := addFlows(ctx, subject, counts.ByReceiver, func(from experiment.Rank, to int32) [2]experiment.Rank {
		return [2]experiment.Rank{from, experiment.Rank(to)}
	})
	if err != nil {
		return nil, err
	}
	return matrix(sent).table("Point-to-point messages"+subject.selectionCaveat(), limit), nil
}

// Sizes returns a histogram, by powers of two, of the messages that the selected ranks sent.
func Sizes(ctx context.Context, subject Subject) (*table.Table, error) {
	bins, err := addFlows(ctx, subject, counts.BySize, func(_ experiment.Rank, bits int32) int32 { return bits })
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

func addFlows[K comparable](ctx context.Context, subject Subject, of *run.Analysis[counts.Flows], keyOf func(experiment.Rank, int32) K) (map[K]traffic, error) {
	if err := subject.Check(metrics.SetOf(metrics.MPISend)); err != nil {
		return nil, err
	}
	sums := map[K]traffic{}
	for _, r := range subject {
		flows, err := of.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		for i, own := range flows {
			for _, flow := range own {
				key := keyOf(r.Ranks[i].Number, flow.Key)
				sums[key] = traffic{sums[key].messages + flow.Messages, sums[key].bytes + flow.Bytes}
			}
		}
	}
	return sums, nil
}
