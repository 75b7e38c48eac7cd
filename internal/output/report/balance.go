package report

import (
	"context"
	"math"
	"slices"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// rankValues is a function's value on each rank that has it.
type rankValues map[experiment.Rank]int64

// extremes returns the first of the ranks with the least value, the first with the most, and their sum.
func (v rankValues) extremes(ranks []experiment.Rank) (least, most experiment.Rank, sum int64) {
	least, most = ranks[0], ranks[0]
	for _, rank := range ranks {
		if v[rank] < v[least] {
			least = rank
		}
		if v[rank] > v[most] {
			most = rank
		}
		sum += v[rank]
	}
	return least, most, sum
}

// Balance returns each function's minimum, mean and maximum of the first column over the selected ranks.
func Balance(ctx context.Context, subject Subject, layout Layout) (*table.Table, error) {
	if len(layout.Columns) == 0 {
		return nil, subject.Check(metrics.All())
	}
	column := layout.Columns[0]
	total, functions, err := subject.valuesByRank(ctx, column)
	if err != nil {
		return nil, err
	}
	t := balanceTable(column)
	t.Title += subject.selectionCaveat() + subject.timesCaveat()
	ranks := subject.seenRanks(func(rank experiment.Rank) bool { return total[rank] != 0 })
	if unseen := slices.DeleteFunc(subject.selectedRanks(), func(rank experiment.Rank) bool {
		_, seen := slices.BinarySearch(ranks, rank)
		return seen
	}); len(unseen) > 0 {
		t.Title += " (without " + words.Ranks(unseen) + ", lost)"
	}
	if len(ranks) == 0 {
		return t, nil
	}
	add := func(name string, values rankValues) {
		least, most, sum := values.extremes(ranks)
		exact := float64(sum) / float64(len(ranks))
		var mean any = exact
		if column.Metric.Unit() == metrics.Seconds || column.Metric.Unit() == metrics.Bytes {
			mean = int64(math.Round(exact))
		}
		t.Add(values[least], int64(least), mean, values[most], int64(most), name)
	}
	add(TotalName, total)
	var rows []row
	peaks := map[string]int64{}
	for name, values := range functions {
		_, most, _ := values.extremes(ranks)
		rows, peaks[name] = append(rows, row{name: name}), values[most]
	}
	for _, r := range arrange(rows, layout, func(r row, _ metrics.Column) int64 { return peaks[r.name] }) {
		add(r.name, functions[r.name])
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

// valuesByRank returns a column's values for the whole program and for each function that has any.
func (s Subject) valuesByRank(ctx context.Context, column metrics.Column) (rankValues, map[string]rankValues, error) {
	total, functions := rankValues{}, map[string]rankValues{}
	for _, run := range s {
		totals, err := TotalsOf(ctx, run, metrics.SetOf(column.Metric))
		if err != nil {
			return nil, nil, err
		}
		byRank := map[experiment.Rank]*metrics.Table[experiment.StackID]{}
		for key, values := range totals.All() {
			if values.Get(column.Metric) == 0 || key.Rank == experiment.NoRank {
				continue
			}
			if byRank[key.Rank] == nil {
				byRank[key.Rank] = &metrics.Table[experiment.StackID]{}
			}
			byRank[key.Rank].Add(key.Stack, values)
		}
		for rank, own := range byRank {
			view := attribution.Fold(stacksOf(run, own), functionName)
			total[rank] += view.Total.Get(column.Metric)
			flavour := &view.Inclusive
			if column.Flavour == metrics.Exclusive {
				flavour = &view.Exclusive
			}
			for name, values := range flavour.All() {
				if functions[name] == nil {
					functions[name] = rankValues{}
				}
				functions[name][rank] += values.Get(column.Metric)
			}
		}
	}
	return total, functions, nil
}
