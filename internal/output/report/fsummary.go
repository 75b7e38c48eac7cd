package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// EveryMetric returns the metrics that the runs can give without error. Those that the scope
// divides only roughly are left out, unless they are among the chosen.
func (s Subject) EveryMetric(chosen metrics.Set) metrics.Set {
	var set metrics.Set
	for _, m := range s.Available().Members() {
		if s.Check(metrics.SetOf(m)) == nil {
			set |= metrics.SetOf(m)
		}
	}
	for _, run := range s {
		set &^= run.Scope().Rough() &^ chosen
	}
	return set
}

var functionFacts = []table.Column{
	{Key: "size", Title: "Size", Kind: table.Bytes}, {Key: "address", Title: "PC Address"},
	{Key: "source", Title: "Source File"}, {Key: "object", Title: "Load Object"}, {Key: "mangled", Title: "Mangled Name"},
}

// FactKeys returns the facts about functions that a metric specification may name.
func FactKeys() []string { return []string{"size", "address"} }

// factsByName returns a function that gives the cells of functionFacts.
func factsByName(tree *profile.Tree) func(function string) []any {
	frames := map[string]*experiment.Frame{}
	for _, frame := range tree.Frames {
		frames[frame.Function] = frame
	}
	return func(function string) []any {
		frame := cmp.Or(frames[function], &experiment.Frame{})
		var size, address any = nil, ""
		// An inlined frame has the extent of its host.
		if frame.Size > 0 && !frame.Inlined {
			size, address = int64(frame.Size), fmt.Sprintf("0x%08x", frame.Entry)
		}
		return []any{size, address, frame.File, frame.Object, frame.Linkage}
	}
}

// addFacts puts the columns of some FactKeys before the names of a function list.
func addFacts(t *table.Table, factsOf func(function string) []any, keys []string) {
	for _, key := range keys {
		fact, name := slices.IndexFunc(functionFacts, func(c table.Column) bool { return c.Key == key }), len(t.Columns)-1
		t.Columns = slices.Insert(t.Columns, name, functionFacts[fact])
		for i, cells := range t.Rows {
			function, _ := cells[name].(string)
			t.Rows[i] = slices.Insert(cells, name, factsOf(function)[fact])
		}
	}
}

// FunctionSummary returns a row with every metric for one function or, if only is empty, for each
// of the function list. If labelled, each value has a row of its own instead.
func FunctionSummary(ctx context.Context, subject Subject, only string, layout Layout, labelled bool) (*table.Table, error) {
	every := subject.EveryMetric(layout.Columns.Metrics())
	tree, err := subject.ListedTree(ctx, every, ByFunction)
	if err != nil {
		return nil, err
	}
	factsOf := factsByName(tree)
	total, rows := tree.List()
	if only == "" {
		rows = slices.Insert(layout.sorted(rows), 0, total)
	} else {
		// A function that is not listed has zeros.
		rows = append(rows, total, &profile.Row{Name: only})
		rows = rows[slices.IndexFunc(rows, func(r *profile.Row) bool { return r.Name == only }):][:1]
	}
	var columns metrics.Spec
	for _, m := range every.Members() {
		columns = append(columns, metrics.Column{Metric: m, Flavour: metrics.Exclusive, Percent: true},
			metrics.Column{Metric: m, Flavour: metrics.Inclusive, Percent: true})
	}
	t := &table.Table{Title: "Function summary" + subject.selectionCaveat() + subject.timesCaveat()}
	if labelled {
		t.Columns = []table.Column{{Title: "Function"}, {Title: "Value"}}
		for _, r := range rows {
			addLabelledFunction(t, columns, r, total, factsOf(r.Name))
		}
		return t, nil
	}
	for _, c := range columns {
		t.Columns = append(t.Columns, valueColumn(c), percentColumn(c))
	}
	t.Columns = append(append(t.Columns, functionFacts...), nameColumn)
	for _, r := range rows {
		var cells []any
		for _, c := range columns {
			cells = append(cells, r.Value(c), percent(r.Value(c), total.Value(c)))
		}
		t.Add(append(append(cells, factsOf(r.Name)...), r.Name)...)
	}
	return t, nil
}

func addLabelledFunction(t *table.Table, columns metrics.Spec, r, total *profile.Row, facts []any) {
	if len(t.Rows) > 0 {
		t.Add("", "")
	}
	t.Add("Name:", r.Name)
	for _, c := range columns {
		t.Add("  "+flavourTitles[c.Flavour].long+" "+c.Metric.Title()+":",
			fmt.Sprintf("%s (%.1f%%)", Readable(c.Metric, r.Value(c)), percent(r.Value(c), total.Value(c))))
	}
	for i, c := range functionFacts {
		if facts[i] != nil && facts[i] != "" {
			t.Add("  "+c.Title+":", c.Readable(facts[i]))
		}
	}
}
