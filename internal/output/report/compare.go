package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/output/table"
)

// Comparison says how the columns after the baseline's are shown. The zero value is no comparison.
type Comparison uint8

// The comparisons.
const (
	CompareOff Comparison = iota
	CompareOn
	CompareDelta
	CompareRatio
)

// joinedRow holds a row of each table, or nil where a table lacks it.
type joinedRow struct {
	key   string
	sides [][]any
}

// Join sets side by side the tables that one report gave for each name, the first being the baseline.
// Rows that the baseline lacks come last or, with inPlace, after the row that they followed.
func Join(names []string, tables []*table.Table, how Comparison, inPlace bool) (*table.Table, error) {
	base := tables[0]
	joined := &table.Table{Title: base.Title, Prose: base.Prose, Sparse: base.Sparse}
	for i, t := range tables {
		joined.Title += fmt.Sprintf("; #%d is %s", i+1, names[i])
		if !slices.Equal(t.Columns, base.Columns) {
			return nil, errors.New("the experiments give different columns, so they cannot be compared")
		}
		if t.Title != base.Title {
			joined.Notes = append(joined.Notes, names[i]+": "+t.Title)
		}
		for _, note := range t.Notes {
			if !slices.Contains(joined.Notes, note) {
				joined.Notes = append(joined.Notes, note)
			}
		}
	}
	rows := joinRows(tables, inPlace)
	joined.Rows = make([][]any, len(rows))
	for at, c := range base.Columns {
		if !c.Measures() {
			joined.Columns = append(joined.Columns, c)
			for i, r := range rows {
				joined.Rows[i] = append(joined.Rows[i], r.label(at))
			}
			continue
		}
		if c.Title == "%" { // It shares the heading of the value before it.
			c.Group = joined.Columns[len(joined.Columns)-1].Group
		} else if c.Title != "" {
			c.Group = strings.TrimSpace(c.Title + " " + c.Group)
		}
		for side := range names {
			shown := how
			if side == 0 || c.Kind == table.Percent {
				shown = CompareOn
			}
			joined.Columns = append(joined.Columns, shown.column(c, side))
			for i, r := range rows {
				joined.Rows[i] = append(joined.Rows[i], shown.cell(r.value(0, at), r.value(side, at)))
			}
		}
	}
	return joined, nil
}

// joinRows matches rows by the labels that programs see, leaving out the marks that depend on values.
func joinRows(tables []*table.Table, inPlace bool) []*joinedRow {
	var rows []*joinedRow
	byKey := map[string]*joinedRow{}
	for side, t := range tables {
		repeats, after, previous := map[string]int{}, map[string][]*joinedRow{}, ""
		for _, cells := range t.Rows {
			var labels strings.Builder
			for at, c := range t.Columns {
				if !c.Measures() && c.Key != "" && c.Key != "hot" {
					fmt.Fprintf(&labels, "%#v,", cells[at])
				}
			}
			repeats[labels.String()]++
			key := fmt.Sprint(labels.String(), repeats[labels.String()])
			if byKey[key] == nil {
				byKey[key] = &joinedRow{key, make([][]any, len(tables))}
				after[previous] = append(after[previous], byKey[key])
			} else if inPlace {
				previous = key
			}
			byKey[key].sides[side] = cells
		}
		if !inPlace {
			rows = append(rows, after[""]...)
			continue
		}
		merged := after[""]
		for _, r := range rows {
			merged = append(append(merged, r), after[r.key]...)
		}
		rows = merged
	}
	return rows
}

// label returns the first cell of a column that says anything.
func (r *joinedRow) label(at int) (label any) {
	for _, cells := range r.sides {
		if cells != nil && (label == nil || label == "") {
			label = cells[at]
		}
	}
	return label
}

// value is zero where only other tables have one.
func (r *joinedRow) value(side, at int) any {
	if cells := r.sides[side]; cells != nil && cells[at] != nil {
		return cells[at]
	}
	switch r.label(at).(type) {
	case int64:
		return int64(0)
	case float64:
		return 0.0
	}
	return nil
}

// column heads a side by its number, since a name would be far wider than its values.
func (how Comparison) column(c table.Column, side int) table.Column {
	suffix, name := fmt.Sprintf(".%d", side+1), fmt.Sprintf("#%d", side+1)
	switch how {
	case CompareOff, CompareOn:
	case CompareDelta:
		suffix, name, c.Signed = suffix+".delta", name+"-#1", true
	case CompareRatio:
		suffix, name, c.Kind = suffix+".ratio", name+"/#1", table.Fraction
	}
	if c.Key != "" {
		c.Key += suffix
	}
	if c.Title != "" {
		c.Title = name
	}
	return c
}

func (how Comparison) cell(base, value any) any {
	switch v := value.(type) {
	case int64:
		return against(how, base, v)
	case float64:
		return against(how, base, v)
	}
	return value
}

func against[N int64 | float64](how Comparison, base any, value N) any {
	from, _ := base.(N)
	switch {
	case how == CompareDelta:
		return value - from
	case how != CompareRatio:
		return value
	case from == 0:
		return nil
	}
	return float64(value) / float64(from)
}

// GatherBlocks brings each function's callers and callees together again after Join, and keeps
// limit blocks, or all if it is 0. If spaced, an empty row parts the blocks.
func GatherBlocks(t *table.Table, limit int, spaced bool) {
	column := func(key string) int {
		return slices.IndexFunc(t.Columns, func(c table.Column) bool { return c.Key == key })
	}
	function, role := column("function"), column("role")
	place := func(cells []any) int { return slices.Index([]any{"caller", "self", "callee"}, cells[role]) }
	var order []any
	blocks := map[any][][]any{}
	for _, cells := range t.Rows {
		name := cells[function]
		if blocks[name] == nil && name != "" {
			order = append(order, name)
		}
		blocks[name] = append(blocks[name], cells)
	}
	t.Rows = nil
	for i, name := range order[:min(len(order), cmp.Or(limit, len(order)))] {
		if spaced && i > 0 {
			t.Add(slices.Repeat([]any{""}, len(t.Columns))...)
		}
		slices.SortStableFunc(blocks[name], func(a, b []any) int { return place(a) - place(b) })
		t.Rows = append(t.Rows, blocks[name]...)
	}
}
