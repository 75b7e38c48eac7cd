package report

import (
	"context"
	"slices"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// TotalName stands for the whole program, and is the caller of every outermost frame.
const TotalName = "<Total>"

// callPath is the functions of a stack, from TotalName to the leaf.
type callPath struct {
	functions []string
	values    *metrics.Vector
}

// callPaths returns the stacks that the function list draws on for these metrics.
func (s Subject) callPaths(ctx context.Context, wanted metrics.Set) ([]callPath, error) {
	stacks, wanted, err := s.listedStacks(ctx, wanted)
	var paths []callPath
	for i := range stacks {
		stack := &stacks[i]
		if stack.Values.NonZero()&wanted == 0 {
			continue
		}
		functions := append(make([]string, 0, len(stack.Frames)+1), TotalName)
		for _, frame := range slices.Backward(stack.Frames) {
			functions = append(functions, frame.Function)
		}
		paths = append(paths, callPath{functions, &stack.Values})
	}
	return paths, err
}

// listedStacks returns the stacks, and the metrics that earn a stack its place in a report.
func (s Subject) listedStacks(ctx context.Context, wanted metrics.Set) ([]attribution.Stack, metrics.Set, error) {
	if wanted == 0 {
		wanted = metrics.Default(s.Available()).Metrics()
	}
	if wanted&^metrics.SetOf(metrics.TotalCPU) != 0 {
		wanted |= metrics.SetOf(metrics.MPICalls)
	}
	stacks, err := s.Stacks(ctx, wanted)
	return stacks, wanted, err
}

// Function resolves a name as findFunction does, and knows TotalName too.
func (s Subject) Function(ctx context.Context, wanted metrics.Set, name string, n int) (string, error) {
	stacks, _, err := s.listedStacks(ctx, wanted)
	if err != nil || name == TotalName {
		return name, err
	}
	return findFunction(stacks, name, n)
}

// attributed returns the layout of values along calls. Its columns are those chosen, or else one
// for each of l's metrics, and it has no limit, since the values must add up.
func (l Layout) attributed() Layout {
	columns := l.Attributed
	if len(columns) == 0 {
		for _, c := range l.Columns {
			c.Flavour = metrics.Attributed
			columns = columns.With(c)
		}
	}
	order := l.Order
	order.Column = 0
	if sorted := l.sortColumns(); sorted != nil && order.Chosen {
		key := metrics.Column{Metric: sorted[0].Metric, Flavour: metrics.Attributed}
		columns = columns.With(key)
		order.Column = columns.Index(key)
	}
	return Layout{Columns: columns, Order: order}
}

// attributedTable returns a table with l's columns, and then the others.
func (s Subject) attributedTable(what string, l Layout, others ...table.Column) *table.Table {
	t := &table.Table{Title: what + " sorted by metric: " + l.sortTitle() + s.selectionCaveat() + s.timesCaveat()}
	for _, c := range l.Columns {
		if c.Value {
			t.Columns = append(t.Columns, valueColumn(c))
		}
		if c.Percent {
			t.Columns = append(t.Columns, percentColumn(c))
		}
	}
	t.Columns = append(t.Columns, others...)
	return t
}

func attributedCells(l Layout, part, whole metrics.Vector, others ...any) []any {
	var cells []any
	for _, c := range l.Columns {
		if c.Value {
			cells = append(cells, part.Get(c.Metric))
		}
		if c.Percent {
			cells = append(cells, percent(part.Get(c.Metric), whole.Get(c.Metric)))
		}
	}
	return append(cells, others...)
}

// shares sorts the functions at the other end of some calls.
func shares(values *metrics.Table[string], l Layout) []row {
	var rows []row
	for name, v := range values.All() {
		rows = append(rows, row{name: name, inclusive: v})
	}
	return arrange(rows, l, row.value)
}
