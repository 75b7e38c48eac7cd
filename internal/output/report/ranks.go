package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Ranks returns the totals of each selected rank. They are in order of rank, unless the user
// chose an order or the limit leaves some out.
func Ranks(ctx context.Context, subject Subject, layout Layout) (*table.Table, error) {
	byRank := new(metrics.Table[experiment.Rank])
	var outside int64
	for _, run := range subject {
		found, err := totals.Of(ctx, run, layout.Columns.Metrics())
		if err != nil {
			return nil, err
		}
		for key, values := range found.All() {
			if key.Rank == experiment.NoRank {
				outside += values.Get(metrics.TotalCPU)
			} else {
				byRank.Add(key.Rank, values)
			}
		}
	}
	value := func(rank experiment.Rank, c metrics.Column) int64 {
		values, _ := byRank.Get(rank)
		return values.Get(c.Metric)
	}

	t := &table.Table{Title: "Ranks", Columns: []table.Column{{Key: "rank", Kind: table.Number}}}
	if outside > 0 && layout.Columns.Metrics().Has(metrics.TotalCPU) {
		t.Notes = []string{"Processes outside the ranks took " + Readable(metrics.TotalCPU, outside) + " more of CPU time; -header names them."}
	}
	ranks := subject.selectedRanks()
	cut := layout.Limit > 0 && layout.Limit < len(ranks)
	if columns := layout.sortColumns(); columns != nil && (cut || layout.Order.Chosen) {
		t.Title += " sorted by metric: " + columns[0].Metric.Title()
		slices.SortStableFunc(ranks, func(a, b experiment.Rank) int { return cmp.Compare(value(b, columns[0]), value(a, columns[0])) })
	}
	if layout.Order.Reverse {
		slices.Reverse(ranks)
	}
	if cut {
		ranks = ranks[:layout.Limit]
	}
	t.Title += subject.selectionCaveat() + subject.timesCaveat()
	t.Columns = append(t.Columns, rankColumns(layout.Columns)...)
	// Text names a row in its last column, which every panel of a wide table repeats.
	t.Columns = append(t.Columns, table.Column{Title: "Rank", Kind: table.Number})
	total, doubtful := byRank.Sum(), subject.doubtfulRanks()
	for _, rank := range ranks {
		cells := []any{int64(rank)}
		for _, c := range layout.Columns {
			var amount, share any
			if v := value(rank, c); v != 0 || !doubtful[rank] {
				amount, share = v, percent(v, total.Get(c.Metric))
			}
			if c.Value {
				cells = append(cells, amount)
			}
			if c.Percent {
				cells = append(cells, share)
			}
		}
		t.Add(append(cells, int64(rank))...)
	}
	return t, nil
}

// rankColumns shows a metric once in text, since a rank's exclusive and inclusive values are the same.
func rankColumns(spec metrics.Spec) (columns []table.Column) {
	shown := map[[2]string]bool{}
	add := func(column table.Column, title string) {
		column.Title = title
		if heading := [2]string{column.Group, title}; shown[heading] {
			column.Title = ""
		} else {
			shown[heading] = true
		}
		columns = append(columns, column)
	}
	for _, c := range spec {
		if c.Value {
			add(valueColumn(c), "Total")
		}
		if c.Percent {
			add(percentColumn(c), "%")
		}
	}
	return columns
}
