package report

import (
	"context"
	"slices"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// row is one entry of a list.
type row struct {
	name                 string
	exclusive, inclusive metrics.Vector
}

func (r row) value(c metrics.Column) int64 {
	if c.Flavour == metrics.Exclusive {
		return r.exclusive.Get(c.Metric)
	}
	return r.inclusive.Get(c.Metric)
}

func functionName(frame experiment.Frame) string { return frame.Function }

// rows folds the subject's stacks by name. With MPI metrics it lists whatever made an MPI call,
// since it says something that MPI_Irecv received nothing.
func (s Subject) rows(ctx context.Context, wanted metrics.Set, nameOf func(experiment.Frame) string) (total row, rows []row, err error) {
	if wanted == 0 {
		wanted = metrics.Default(s.Available()).Metrics()
	}
	if wanted&^metrics.SetOf(metrics.TotalCPU) != 0 {
		wanted |= metrics.SetOf(metrics.MPICalls)
	}
	stacks, err := s.Stacks(ctx, wanted)
	if err != nil {
		return row{}, nil, err
	}
	view := attribution.Fold(stacks, nameOf)
	for name, inclusive := range view.Inclusive.All() {
		if inclusive.NonZero()&wanted != 0 {
			exclusive, _ := view.Exclusive.Get(name)
			rows = append(rows, row{name, exclusive, inclusive})
		}
	}
	return row{TotalName, view.Total, view.Total}, rows, nil
}

// List returns the list of functions, lines or objects.
func List(ctx context.Context, subject Subject, by Grouping, layout Layout) (*table.Table, error) {
	total, rows, err := subject.rows(ctx, layout.Columns.Metrics(), by.nameOf)
	if err != nil {
		return nil, err
	}
	t := list(by.title, total, slices.DeleteFunc(rows, layout.hides), layout)
	t.Title += subject.selectionCaveat() + subject.timesCaveat()
	if by.title == ByFunction.title && len(layout.Facts) > 0 {
		err = subject.addFacts(ctx, t, layout)
	}
	return t, err
}

func list(what string, total row, rows []row, layout Layout) *table.Table {
	t := &table.Table{Title: what + " sorted by metric: " + layout.sortTitle()}
	for _, c := range layout.Columns {
		if c.Value {
			t.Columns = append(t.Columns, valueColumn(c))
		}
		if c.Percent {
			t.Columns = append(t.Columns, percentColumn(c))
		}
	}
	t.Columns = append(t.Columns, nameColumn)
	for _, r := range append([]row{total}, arrange(rows, layout, row.value)...) {
		var cells []any
		for _, c := range layout.Columns {
			if c.Value {
				cells = append(cells, r.value(c))
			}
			if c.Percent {
				cells = append(cells, percent(r.value(c), total.value(c)))
			}
		}
		t.Add(append(cells, r.name)...)
	}
	return t
}
