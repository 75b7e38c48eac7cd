package report

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/output/table"
)

// ErrNoSuchVariable is the error of VariablePlaces for a name that no run has.
var ErrNoSuchVariable = errors.New("no such performance variable")

const unplacedName = "<Before the first reading, or in a gap>"

type placeRow struct {
	series *variableSeries
	variablePlace
	sighting
}

// weight is what rows are sorted by: growth for a counter, and the peak for the rest.
func (r placeRow) weight() float64 {
	if accumulates(r.series.Class) {
		return r.growth
	}
	return r.series.height(r.peak)
}

// VariablePlaces lists the calls at which one variable was read, with how much it had grown and
// how high it stood there, and returns warnings for its reader. A limit of 0 shows all rows.
func VariablePlaces(ctx context.Context, subject Subject, name string, limit int) (*table.Table, []string, error) {
	warnings, err := subject.checkVariables()
	if err != nil {
		return nil, nil, err
	}
	if !slices.Contains(subject.VariableNames(), name) {
		return nil, warnings, ErrNoSuchVariable
	}
	all, err := readSeries(ctx, subject, name)
	if err != nil {
		return nil, nil, err
	}
	var variable experiment.Variable
	if len(all) > 0 {
		variable = all[0].Variable
	}
	t := &table.Table{
		Title: name + " (" + cmp.Or(variable.Class, "not read") + "), by the call at which it was read" + subject.selectionCaveat() + subject.timesCaveat(),
		Columns: []table.Column{
			{Key: "rank", Title: "Rank", Kind: table.Number},
			{Key: "class"},
			{Key: "growth", Title: "Growth", Kind: table.Count},
			{Key: "peak", Title: "Peak", Kind: table.Count},
			{Key: "peak_time", Title: "Peak at", Kind: table.Duration},
			{Key: "readings", Title: "Readings", Kind: table.Count},
			{Key: "call", Title: "Call"},
			{Key: "stack", Title: "Called from"},
		},
		Prose: true,
	}
	if variable.Description != "" {
		t.Notes = append(t.Notes, name+": "+variable.Description)
	}
	t.Notes = append(t.Notes, "Growth is since the rank's previous reading, so calls between the two may have caused it.")
	rows := placeRows(all)
	if len(rows) == 0 && len(all) > 0 {
		warnings = append(warnings, name+" was never read: it was inactive, or the library refused to read it")
	}
	if limit > 0 {
		rows = rows[:min(len(rows), limit)]
	}
	for _, r := range rows {
		var peak, peakTime any
		if r.readings > 0 {
			peak, peakTime = readingCell(r.peak), int64(r.peakTime)
		}
		t.Add(int64(r.series.rank), r.series.Class, readingCell(r.growth), peak, peakTime, r.readings, r.call, r.stack)
	}
	return t, append(warnings, counterWarnings(all)...), nil
}

func placeRows(all []*variableSeries) []placeRow {
	var rows []placeRow
	for _, s := range all {
		for place, seen := range s.places {
			rows = append(rows, placeRow{s, place, *seen})
		}
		if accumulates(s.Class) && s.unplaced > 0 {
			rows = append(rows, placeRow{s, variablePlace{call: unplacedName}, sighting{growth: s.unplaced}})
		}
	}
	slices.SortFunc(rows, func(a, b placeRow) int {
		return cmp.Or(
			cmp.Compare(a.series.Class, b.series.Class), cmp.Compare(b.weight(), a.weight()), cmp.Compare(b.growth, a.growth),
			cmp.Compare(a.series.rank, b.series.rank), cmp.Compare(a.peakTime, b.peakTime),
			cmp.Compare(a.call, b.call), cmp.Compare(a.stack, b.stack))
	})
	return rows
}
