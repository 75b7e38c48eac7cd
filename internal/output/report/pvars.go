package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/variables"
	"github.com/waitall/waitall/internal/output/table"
)

// Variables lists each rank's performance variables, and returns warnings for its reader.
func Variables(ctx context.Context, subject Subject) (*table.Table, []string, error) {
	warnings, err := subject.checkVariables()
	if err != nil {
		return nil, nil, err
	}
	all, err := variables.Summaries(ctx, subject)
	if err != nil {
		return nil, nil, err
	}
	t := &table.Table{
		Title: "Performance variables, summed over communicators" + subject.selectionCaveat(),
		Columns: []table.Column{
			{Key: "rank", Title: "Rank", Kind: table.Number},
			{Key: "index", Title: "Index", Kind: table.Number},
			nameColumn,
			{Key: "class", Title: "Class"},
			{Key: "state", Title: "State"},
			{Key: "min", Title: "Min", Kind: table.Count},
			{Key: "max", Title: "Max", Kind: table.Count},
			{Key: "last", Title: "Last", Kind: table.Count},
		},
	}
	for _, s := range all {
		state := "inactive"
		if s.Active {
			state = "active"
		}
		var least, most, last any
		if s.Read {
			least, most, last = readingCell(s.Least), readingCell(s.Most), readingCell(s.Last)
		}
		t.Add(int64(s.Rank), int64(s.Index), s.Name, s.Class, state, least, most, last)
	}
	if len(all) > 0 {
		t.Notes = []string{"-pvar NAME shows the calls at which a variable grew or peaked."}
	}
	return t, append(warnings, counterWarnings(all)...), nil
}

// ErrNoSuchVariable is the error of VariablePlaces for a name that no run has.
var ErrNoSuchVariable = errors.New("no such performance variable")

const unplacedName = "<Before the first reading, or in a gap>"

type placeRow struct {
	of          *variables.Summary
	call, stack string
	variables.Place
}

// weight is what rows are sorted by: growth for a counter, and the peak for the rest.
func (r *placeRow) weight() float64 {
	if r.of.Accumulates() {
		return r.Growth
	}
	return r.of.Height(r.Peak)
}

// VariablePlaces lists the calls at which one variable was read, with how much it had grown and
// how high it stood there, and returns warnings for its reader. A limit of 0 shows all rows.
func VariablePlaces(ctx context.Context, subject Subject, name string, limit int) (*table.Table, []string, error) {
	warnings, err := subject.checkVariables()
	if err != nil {
		return nil, nil, err
	}
	if !slices.Contains(variables.Names(subject...), name) {
		return nil, warnings, ErrNoSuchVariable
	}
	all, err := variables.Places(ctx, subject, name)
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
		if r.Readings > 0 {
			peak, peakTime = readingCell(r.Peak), int64(r.PeakTime)
		}
		t.Add(int64(r.of.Rank), r.of.Class, readingCell(r.Growth), peak, peakTime, r.Readings, r.call, r.stack)
	}
	return t, append(warnings, counterWarnings(all)...), nil
}

// placeRows joins the places that read alike.
func placeRows(all []*variables.Summary) []*placeRow {
	var rows []*placeRow
	for _, s := range all {
		byText := map[[2]string]*placeRow{}
		for _, place := range s.Places {
			text := [2]string{cmp.Or(replay.Function(place.Experiment, place.Stack), "<Unrecorded>"), stackText(place.Experiment, place.Stack)}
			if row := byText[text]; row != nil {
				row.Place = s.Join(row.Place, place)
			} else {
				byText[text] = &placeRow{s, text[0], text[1], place}
				rows = append(rows, byText[text])
			}
		}
		if s.Accumulates() && s.Unplaced > 0 {
			rows = append(rows, &placeRow{s, unplacedName, "", variables.Place{Growth: s.Unplaced}})
		}
	}
	slices.SortFunc(rows, func(a, b *placeRow) int {
		return cmp.Or(
			cmp.Compare(a.of.Class, b.of.Class), cmp.Compare(b.weight(), a.weight()), cmp.Compare(b.Growth, a.Growth),
			cmp.Compare(a.of.Rank, b.of.Rank), cmp.Compare(a.PeakTime, b.PeakTime),
			cmp.Compare(a.call, b.call), cmp.Compare(a.stack, b.stack))
	})
	return rows
}

// checkVariables refuses a run that did not sample variables, and warns of one that found none.
func (s Subject) checkVariables() (warnings []string, err error) {
	for _, run := range s {
		switch {
		case len(variables.Names(run)) > 0:
		case !run.Manifest.Settings.Variables:
			return nil, fmt.Errorf("%s has no performance variables: record them with collect --pvars", run.Path)
		default:
			warnings = append(warnings, run.Path+": the MPI library offered no performance variables, or none of those chosen")
		}
	}
	return warnings, nil
}

// counterWarnings says how a library's counters can mislead.
func counterWarnings(all []*variables.Summary) (warnings []string) {
	moved := map[string]bool{}
	for _, s := range all {
		if s.Read && s.Accumulates() {
			moved[s.Name] = moved[s.Name] || s.Least != 0 || s.Most != 0
		}
	}
	var still []string
	for _, name := range slices.Sorted(maps.Keys(moved)) {
		if !moved[name] {
			still = append(still, name)
		}
	}
	if len(still) < len(moved) {
		warnings = append(warnings, "the library's counters may include its own protocol traffic, and so exceed the program's counts")
	}
	const mostNamed = 5
	if len(still) > mostNamed {
		still = append(still[:mostNamed], fmt.Sprintf("and %d more", len(still)-mostNamed))
	}
	if len(still) > 0 {
		warnings = append(warnings, "a counter that stayed zero may just not be fed by the transport in use: "+strings.Join(still, ", "))
	}
	return warnings
}

// readingCell makes a whole value a count, so that text shows it without decimals.
func readingCell(value float64) any {
	if value == math.Trunc(value) && math.Abs(value) < math.MaxInt64 {
		return int64(value)
	}
	return value
}
