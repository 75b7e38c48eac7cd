package report

import (
	"context"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// neighbours divides the inclusive value of a fragment: a chain of calls, outermost first.
type neighbours struct {
	fragment             []string
	exclusive, inclusive metrics.Vector
	callers, callees     metrics.Table[string]
}

// add charges a path to the deepest place of the fragment in it, so that recursion counts once.
// The calls at its other places are listed, and get nothing.
func (n *neighbours) add(p callPath) {
	values := *p.values
	for end := len(p.functions); end >= len(n.fragment); end-- {
		start := end - len(n.fragment)
		if !slices.Equal(p.functions[start:end], n.fragment) {
			continue
		}
		n.inclusive = n.inclusive.Plus(values)
		if start > 0 {
			n.callers.Add(p.functions[start-1], values)
		}
		if end < len(p.functions) {
			n.callees.Add(p.functions[end], values)
		} else {
			n.exclusive = n.exclusive.Plus(values)
		}
		values = metrics.Vector{}
	}
}

// Programs get the bare name, and people get the fragment starred.
var neighbourColumns = []table.Column{{Key: "function"}, {Key: "role", Title: "Role"}, {Key: "name"}, {Title: "Name"}}

func (n *neighbours) write(t *table.Table, l Layout) {
	subject := strings.Join(n.fragment, " > ")
	add := func(role, mark, name string, values metrics.Vector) {
		t.Add(attributedCells(l, values, n.inclusive, subject, role, name, mark+name)...)
	}
	for _, r := range shares(&n.callers, l) {
		add("caller", " ", r.name, r.inclusive)
	}
	last := len(n.fragment) - 1
	for _, name := range n.fragment[:last] {
		add("self", "*", name, metrics.Vector{})
	}
	add("self", "*", n.fragment[last], n.exclusive)
	for _, r := range shares(&n.callees, l) {
		add("callee", " ", r.name, r.inclusive)
	}
}

// Fragment returns the callers and callees of a chain of calls, given outermost first.
func Fragment(ctx context.Context, subject Subject, fragment []string, layout Layout) (*table.Table, error) {
	l := layout.attributed()
	paths, err := subject.callPaths(ctx, l.Columns.Metrics())
	if err != nil {
		return nil, err
	}
	n := neighbours{fragment: fragment}
	for _, p := range paths {
		n.add(p)
	}
	t := subject.attributedTable("Callers and callees", l, neighbourColumns...)
	n.write(t, l)
	return t, nil
}

// CallersCallees returns a block of callers and callees for each row of the function list.
// If spaced, an empty row parts the blocks.
func CallersCallees(ctx context.Context, subject Subject, layout Layout, spaced bool) (*table.Table, error) {
	l := layout.attributed()
	wanted := l.Columns.Metrics() | layout.Columns.Metrics()
	total, rows, err := subject.rows(ctx, wanted, functionName)
	if err != nil {
		return nil, err
	}
	paths, err := subject.callPaths(ctx, wanted)
	if err != nil {
		return nil, err
	}
	through := map[string][]int{}
	for i, p := range paths {
		for _, name := range p.functions {
			if seen := through[name]; len(seen) == 0 || seen[len(seen)-1] != i {
				through[name] = append(seen, i)
			}
		}
	}
	t := subject.attributedTable("Callers and callees", l, neighbourColumns...)
	for at, r := range append([]row{total}, arrange(rows, layout, row.value)...) {
		if spaced && at > 0 {
			t.Add(slices.Repeat([]any{""}, len(t.Columns))...)
		}
		n := neighbours{fragment: []string{r.name}}
		for _, i := range through[r.name] {
			n.add(paths[i])
		}
		n.write(t, l)
	}
	return t, nil
}

// CallTree returns every path of calls with its inclusive value. Recursion is not folded.
func CallTree(ctx context.Context, subject Subject, layout Layout) (*table.Table, error) {
	l := layout.attributed()
	paths, err := subject.callPaths(ctx, l.Columns.Metrics())
	if err != nil {
		return nil, err
	}
	var total metrics.Vector
	for _, p := range paths {
		total = total.Plus(*p.values)
	}
	t := subject.attributedTable("Functions Call Tree,", l,
		table.Column{Key: "depth", Kind: table.Number}, table.Column{Key: "name"}, table.Column{Title: "Name"})
	var visit func(node row, paths []callPath, depth int, indent, rail string)
	visit = func(node row, paths []callPath, depth int, indent, rail string) {
		if layout.Limit > 0 && len(t.Rows) == layout.Limit {
			return
		}
		t.Add(attributedCells(l, node.inclusive, total, int64(depth), node.name, indent+"+-"+node.name)...)
		var callees metrics.Table[string]
		below := map[string][]callPath{}
		for _, p := range paths {
			if depth+1 < len(p.functions) {
				name := p.functions[depth+1]
				callees.Add(name, *p.values)
				below[name] = append(below[name], p)
			}
		}
		for i, child := range shares(&callees, l) {
			next := "| "
			if i == callees.Len()-1 {
				next = "  "
			}
			visit(child, below[child.name], depth+1, indent+rail, next)
		}
	}
	visit(row{name: TotalName, inclusive: total}, paths, 0, "", "  ")
	return t, nil
}
