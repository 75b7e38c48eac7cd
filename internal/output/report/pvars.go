package report

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/output/table"
)

// Variables lists each rank's performance variables, and returns warnings for its reader.
func Variables(ctx context.Context, subject Subject) (*table.Table, []string, error) {
	warnings, err := subject.checkVariables()
	if err != nil {
		return nil, nil, err
	}
	all, err := readSeries(ctx, subject, "")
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
		if s.endsActive {
			state = "active"
		}
		var least, most, last any
		if s.read {
			least, most, last = readingCell(s.min), readingCell(s.max), readingCell(s.last)
		}
		t.Add(int64(s.rank), int64(s.Index), s.Name, s.Class, state, least, most, last)
	}
	if len(all) > 0 {
		t.Notes = []string{"-pvar NAME shows the calls at which a variable grew or peaked."}
	}
	return t, append(warnings, counterWarnings(all)...), nil
}

// VariableNames returns the names of the performance variables of all runs, in order.
func (s Subject) VariableNames() []string {
	names := map[string]bool{}
	for _, run := range s {
		for _, process := range run.Processes {
			for _, variable := range process.Variables {
				names[variable.Name] = true
			}
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// checkVariables refuses a run that did not sample variables, and warns of one that found none.
func (s Subject) checkVariables() (warnings []string, err error) {
	for _, run := range s {
		switch {
		case len(Subject{run}.VariableNames()) > 0:
		case !run.Manifest.Settings.Variables:
			return nil, fmt.Errorf("%s has no performance variables: record them with collect --pvars", run.Path)
		default:
			warnings = append(warnings, run.Path+": the MPI library offered no performance variables, or none of those chosen")
		}
	}
	return warnings, nil
}

// counterWarnings says how a library's counters can mislead.
func counterWarnings(all []*variableSeries) (warnings []string) {
	moved := map[string]bool{}
	for _, s := range all {
		if s.read && accumulates(s.Class) {
			moved[s.Name] = moved[s.Name] || s.min != 0 || s.max != 0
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
