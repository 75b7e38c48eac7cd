package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Layout is what the user chose about a list's columns and rows.
type Layout struct {
	Columns metrics.Spec
	Order   Order
	// Limit is the most rows to show, <Total> among them, or 0 for all.
	Limit int
	// Facts names the columns, of FactKeys, that follow the metrics in a function list.
	Facts []string
	// HideZeros leaves out of lists the rows that are zero in every column.
	HideZeros bool
	// Attributed is the columns of callers and callees, if they are not to follow Columns.
	Attributed metrics.Spec
}

// Order says how rows are sorted. The zero Order puts the largest of the first column on top.
type Order struct {
	// Column indexes Layout.Columns.
	Column          int
	ByName, Reverse bool
	// Chosen is set if the user asked for this order.
	Chosen bool
}

// sortColumns returns the columns that decide the order: the chosen one, then the rest for ties.
func (l Layout) sortColumns() metrics.Spec {
	if l.Order.ByName || len(l.Columns) == 0 {
		return nil
	}
	return append(metrics.Spec{l.Columns[l.Order.Column]}, l.Columns...)
}

// sortTitle says in words what rows are sorted by.
func (l Layout) sortTitle() string {
	title := "Name"
	if columns := l.sortColumns(); columns != nil {
		title = flavourTitles[columns[0].Flavour].long + " " + columns[0].Metric.Title()
	}
	if l.Order.Reverse {
		title += ", reversed"
	}
	return title
}

// hides reports whether a row is left out for having nothing to show.
func (l Layout) hides(r *profile.Row) bool {
	return l.HideZeros && len(l.Columns) > 0 && !slices.ContainsFunc(l.Columns, func(c metrics.Column) bool { return r.Value(c) != 0 })
}

// sorted is arrange for the rows of a list.
func (l Layout) sorted(rows []*profile.Row) []*profile.Row {
	return arrange(rows, l, func(r *profile.Row) string { return r.Name }, (*profile.Row).Value)
}

// arrange sorts rows by weight, then by name, and keeps those that fit under the <Total> row.
func arrange[R any](rows []R, l Layout, name func(R) string, weight func(R, metrics.Column) int64) []R {
	columns := l.sortColumns()
	slices.SortFunc(rows, func(a, b R) int {
		for _, c := range columns {
			if order := cmp.Compare(weight(b, c), weight(a, c)); order != 0 {
				return order
			}
		}
		return strings.Compare(name(a), name(b))
	})
	if l.Order.Reverse {
		slices.Reverse(rows)
	}
	if l.Limit > 0 {
		rows = rows[:min(len(rows), l.Limit-1)]
	}
	return rows
}

var flavourTitles = map[metrics.Flavour]struct{ short, long string }{
	metrics.Exclusive:  {"Excl.", "Exclusive"},
	metrics.Inclusive:  {"Incl.", "Inclusive"},
	metrics.Attributed: {"Attr.", "Attributed"},
}

var nameColumn = table.Column{Key: "name", Title: "Name"}

// valueColumn returns the column for a metric's values, under the metric's title.
func valueColumn(c metrics.Column) table.Column {
	kind := table.Count
	if unit := c.Metric.Unit(); unit == metrics.Seconds {
		kind = table.Duration
	} else if unit == metrics.Bytes {
		kind = table.Bytes
	}
	return table.Column{Key: c.Key(), Group: c.Metric.Title(), Title: flavourTitles[c.Flavour].short, Kind: kind}
}

// metricColumns returns the columns of the values and percentages that a specification shows.
func metricColumns(spec metrics.Spec) (columns []table.Column) {
	for _, c := range spec {
		if c.Value {
			columns = append(columns, valueColumn(c))
		}
		if c.Percent {
			columns = append(columns, percentColumn(c))
		}
	}
	return columns
}

// metricCells returns a row's cells under metricColumns, and then the others.
func metricCells(spec metrics.Spec, row *profile.Row, whole metrics.Vector, others ...any) []any {
	cells := make([]any, 0, len(spec)+len(others)+1)
	for _, c := range spec {
		if c.Value {
			cells = append(cells, row.Value(c))
		}
		if c.Percent {
			cells = append(cells, percent(row.Value(c), whole.Get(c.Metric)))
		}
	}
	return append(cells, others...)
}

func percentColumn(c metrics.Column) table.Column {
	column := table.Column{Group: c.Metric.Title(), Title: "%", Kind: table.Percent}
	if !c.Value {
		column.Title = flavourTitles[c.Flavour].short + "%"
	}
	c.Value = false
	column.Key = c.String()
	return column
}

func percent(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * float64(part) / float64(whole)
}

// Readable returns a value of a metric as people read it.
func Readable(m metrics.Metric, value int64) string {
	return valueColumn(metrics.Column{Metric: m}).Readable(value)
}
