package report

import (
	"context"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/output/table"
)

// Grouping is what the rows of a list stand for.
type Grouping struct {
	title  string
	nameOf func(*experiment.Frame) string
}

// The groupings.
var (
	ByFunction = Grouping{"Functions", profile.FunctionName}
	ByLine     = Grouping{"Lines", profile.LineName}
	ByObject   = Grouping{"Objects", profile.ObjectName}
	ByPC       = Grouping{"PCs", profile.PCName}
)

// List returns the list of functions, lines, objects or addresses.
func List(ctx context.Context, subject Subject, by Grouping, layout Layout) (*table.Table, error) {
	tree, err := subject.ListedTree(ctx, layout.Columns.Metrics(), by)
	if err != nil {
		return nil, err
	}
	total, rows := tree.List()
	t := list(by.title, total, slices.DeleteFunc(rows, layout.hides), layout)
	t.Title += subject.selectionCaveat() + subject.timesCaveat()
	if by.title == ByFunction.title && len(layout.Facts) > 0 {
		addFacts(t, factsByName(tree), layout.Facts)
	}
	return t, nil
}

func list(what string, total *profile.Row, rows []*profile.Row, layout Layout) *table.Table {
	t := &table.Table{Title: what + " sorted by metric: " + layout.sortTitle(), Columns: append(metricColumns(layout.Columns), nameColumn)}
	for _, r := range slices.Insert(layout.sorted(rows), 0, total) {
		t.Add(metricCells(layout.Columns, r, total.Inclusive, r.Name)...)
	}
	return t
}
