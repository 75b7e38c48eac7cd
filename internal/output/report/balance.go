package report

import (
	"context"
	"math"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Balance returns each function's minimum, mean and maximum of the first column over the selected ranks.
func Balance(ctx context.Context, subject Subject, layout Layout) (*table.Table, error) {
	if len(layout.Columns) == 0 {
		return nil, subject.Check(metrics.Every())
	}
	column := layout.Columns[0]
	tree, err := profile.Of(ctx, subject, metrics.SetOf(column.Metric), profile.FunctionName)
	if err != nil {
		return nil, err
	}
	t := balanceTable(column)
	t.Title += subject.selectionCaveat() + subject.timesCaveat()
	values := tree.ByRank(column)
	ranks := subject.seenRanks(values.Has)
	if unseen := slices.DeleteFunc(subject.selectedRanks(), func(rank experiment.Rank) bool {
		_, seen := slices.BinarySearch(ranks, rank)
		return seen
	}); len(unseen) > 0 {
		t.Title += " (without " + words.Ranks(unseen) + ", lost)"
	}
	if len(ranks) == 0 {
		return t, nil
	}
	total, functions := values.Balance(ranks)
	functions = arrange(functions, layout,
		func(s *profile.Spread) string { return s.Name }, func(s *profile.Spread, _ metrics.Column) int64 { return s.Most })
	for _, s := range slices.Insert(functions, 0, total) {
		exact := float64(s.Sum) / float64(len(ranks))
		var mean any = exact
		if column.Metric.Unit() == metrics.Seconds || column.Metric.Unit() == metrics.Bytes {
			mean = int64(math.Round(exact))
		}
		t.Add(s.Least, int64(s.LeastRank), mean, s.Most, int64(s.MostRank), s.Name)
	}
	return t, nil
}

func balanceTable(column metrics.Column) *table.Table {
	kind := valueColumn(column).Kind
	meanKind := kind
	if kind == table.Count {
		meanKind = table.Fraction
	}
	return &table.Table{
		Title: "Balance over ranks: " + flavourTitles[column.Flavour].long + " " + column.Metric.Title(),
		Columns: []table.Column{
			{Key: "min", Title: "Min", Kind: kind}, {Key: "min_rank", Title: "Rank", Kind: table.Number},
			{Key: "mean", Title: "Mean", Kind: meanKind},
			{Key: "max", Title: "Max", Kind: kind}, {Key: "max_rank", Title: "Rank", Kind: table.Number},
			nameColumn,
		},
	}
}
