package report

import (
	"context"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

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
	return &table.Table{
		Title:   what + " sorted by metric: " + l.sortTitle() + s.selectionCaveat() + s.timesCaveat(),
		Columns: append(metricColumns(l.Columns), others...),
	}
}

// Programs get the bare name, and people get the fragment starred.
var neighbourColumns = []table.Column{{Key: "function"}, {Key: "role", Title: "Role"}, {Key: "name"}, {Title: "Name"}}

func addNeighbours(t *table.Table, n *profile.Neighbours, l Layout) {
	subject := strings.Join(n.Fragment, " > ")
	add := func(role, mark string, r *profile.Row) {
		t.Add(metricCells(l.Columns, r, n.Inclusive, subject, role, r.Name, mark+r.Name)...)
	}
	addAll := func(role string, shares *metrics.Table[string]) {
		var rows []*profile.Row
		for name, values := range shares.All() {
			rows = append(rows, &profile.Row{Name: name, Inclusive: values})
		}
		for _, r := range l.sorted(rows) {
			add(role, " ", r)
		}
	}
	addAll("caller", &n.Callers)
	last := len(n.Fragment) - 1
	for _, name := range n.Fragment[:last] {
		add("self", "*", &profile.Row{Name: name})
	}
	add("self", "*", &profile.Row{Name: n.Fragment[last], Inclusive: n.Exclusive})
	addAll("callee", &n.Callees)
}

// Fragment returns the callers and callees of a chain of calls, given outermost first.
func Fragment(ctx context.Context, subject Subject, fragment []string, layout Layout) (*table.Table, error) {
	l := layout.attributed()
	tree, err := subject.ListedTree(ctx, l.Columns.Metrics(), ByFunction)
	if err != nil {
		return nil, err
	}
	t := subject.attributedTable("Callers and callees", l, neighbourColumns...)
	addNeighbours(t, tree.NeighbourFinder()(fragment...), l)
	return t, nil
}

// CallersCallees returns a block of callers and callees for each row of the function list.
// If spaced, an empty row parts the blocks.
func CallersCallees(ctx context.Context, subject Subject, layout Layout, spaced bool) (*table.Table, error) {
	l := layout.attributed()
	tree, err := subject.ListedTree(ctx, l.Columns.Metrics()|layout.Columns.Metrics(), ByFunction)
	if err != nil {
		return nil, err
	}
	t, neighboursOf := subject.attributedTable("Callers and callees", l, neighbourColumns...), tree.NeighbourFinder()
	total, rows := tree.List()
	for at, r := range slices.Insert(layout.sorted(rows), 0, total) {
		if spaced && at > 0 {
			t.Add(slices.Repeat([]any{""}, len(t.Columns))...)
		}
		addNeighbours(t, neighboursOf(r.Name), l)
	}
	return t, nil
}

// CallTree returns every path of calls with its inclusive value. Recursion is not folded.
func CallTree(ctx context.Context, subject Subject, layout Layout) (*table.Table, error) {
	l := layout.attributed()
	tree, err := subject.ListedTree(ctx, l.Columns.Metrics(), ByFunction)
	if err != nil {
		return nil, err
	}
	t := subject.attributedTable("Functions Call Tree,", l,
		table.Column{Key: "depth", Kind: table.Number}, table.Column{Key: "name"}, table.Column{Title: "Name"})
	total := tree.Inclusive(profile.Root)
	var visit func(n profile.Node, depth int64, indent, rail string)
	visit = func(n profile.Node, depth int64, indent, rail string) {
		if layout.Limit > 0 && len(t.Rows) == layout.Limit {
			return
		}
		name := tree.Name(n)
		t.Add(metricCells(l.Columns, &profile.Row{Inclusive: tree.Inclusive(n)}, total, depth, name, indent+"+-"+name)...)
		callees := arrange(slices.Collect(tree.Children(n)), l, tree.Name, func(callee profile.Node, c metrics.Column) int64 {
			values := tree.Inclusive(callee)
			return values.Get(c.Metric)
		})
		indent += rail
		for i, callee := range callees {
			if rail = "| "; i == len(callees)-1 {
				rail = "  "
			}
			visit(callee, depth+1, indent, rail)
		}
	}
	visit(profile.Root, 0, "", "  ")
	return t, nil
}
