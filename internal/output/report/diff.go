package report

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// DiffDefault returns the columns that a diff shows when none were chosen.
func DiffDefault(available metrics.Set) metrics.Spec {
	var spec metrics.Spec
	for _, m := range []metrics.Metric{metrics.MPITime, metrics.MPISend, metrics.MPIReceive, metrics.TotalCPU} {
		if available.Has(m) {
			spec = append(spec, metrics.Column{Metric: m, Flavour: metrics.Inclusive, Value: true})
		}
	}
	return spec
}

// Diff compares two runs or groups row by row, matched by name, with the largest change first.
func Diff(ctx context.Context, base, next Side, by Grouping, layout Layout) (*table.Table, error) {
	var (
		totals [2]row
		sides  [2]map[string]row
	)
	for i, side := range []Side{base, next} {
		total, rows, err := side.rows(ctx, layout.Columns.Metrics(), by.nameOf)
		if err != nil {
			return nil, err
		}
		totals[i], sides[i] = total, map[string]row{}
		for _, r := range rows {
			sides[i][r.name] = r
		}
	}
	both := maps.Clone(sides[0])
	maps.Copy(both, sides[1])
	maps.DeleteFunc(both, func(name string, _ row) bool { return layout.hides(sides[0][name]) && layout.hides(sides[1][name]) })
	rows := arrange(slices.Collect(maps.Values(both)), layout, func(r row, c metrics.Column) int64 {
		delta := sides[1][r.name].value(c) - sides[0][r.name].value(c)
		return max(delta, -delta)
	})

	shown := slices.DeleteFunc(slices.Clone(layout.Columns), func(c metrics.Column) bool { return !c.Value && !c.Percent })
	all := slices.Concat(base.Subject, next.Subject)
	t := &table.Table{
		Title:   fmt.Sprintf("Changes from %s to %s, sorted by: %s", base.Name, next.Name, layout.sortTitle()) + all.timesCaveat(),
		Columns: diffColumns(shown),
	}
	t.Title += all.selectionCaveat()
	noise := func(from, to int64) string {
		mark := noiseMark(base, next, from, to)
		if mark != "" {
			t.Notes = []string{noiseNote}
		}
		return mark
	}
	t.Add(diffCells(shown, noise, totals[0], totals[1], totals[0].name, "")...)
	for _, r := range rows {
		before, was := sides[0][r.name]
		after, is := sides[1][r.name]
		mark := ""
		if !was {
			mark = " (new)"
		} else if !is {
			mark = " (gone)"
		}
		t.Add(diffCells(shown, noise, before, after, r.name, mark)...)
	}
	return t, nil
}

func diffColumns(shown metrics.Spec) []table.Column {
	var columns []table.Column
	for _, c := range shown {
		kind, group := valueColumn(c).Kind, flavourTitles[c.Flavour].short+" "+c.Metric.Title()
		columns = append(columns,
			table.Column{Key: c.Key() + ".base", Group: group, Title: "Base", Kind: kind},
			table.Column{Key: c.Key() + ".new", Group: group, Title: "New", Kind: kind},
			table.Column{Key: c.Key() + ".delta", Group: group, Title: "Change", Kind: kind, Signed: true})
		if c.Metric == metrics.TotalCPU {
			columns = append(columns, table.Column{Group: group, Title: "~"})
		}
		if c.Percent {
			columns = append(columns, table.Column{Group: group, Title: "%", Kind: table.Percent, Signed: true})
		}
	}
	// Programs get the bare name, and people get it marked.
	return append(columns, table.Column{Key: nameColumn.Key}, table.Column{Title: nameColumn.Title})
}

func diffCells(shown metrics.Spec, noise func(from, to int64) string, before, after row, name, mark string) []any {
	var cells []any
	for _, c := range shown {
		from, to := before.value(c), after.value(c)
		cells = append(cells, from, to, to-from)
		if c.Metric == metrics.TotalCPU {
			cells = append(cells, noise(from, to))
		}
		switch {
		case !c.Percent:
		case from == 0 && to != 0:
			cells = append(cells, nil)
		default:
			cells = append(cells, percent(to-from, from))
		}
	}
	return append(cells, name, name+mark)
}

const noiseNote = "~ marks a change in sampled time that is within sampling noise (two standard errors)."

// SampleInterval returns the longest interval of the runs, by which a diff judges sampling noise.
func (s Side) SampleInterval() (longest time.Duration) {
	for _, run := range s.Subject {
		longest = max(longest, run.Manifest.Settings.Interval)
	}
	return longest
}

// noiseMark takes counts of samples as Poisson, so that a time's variance is the time by the interval.
func noiseMark(base, next Side, from, to int64) string {
	variance := float64(from)*float64(base.SampleInterval()) + float64(to)*float64(next.SampleInterval())
	if from != to && math.Abs(float64(to-from)) <= 2*math.Sqrt(variance) {
		return "~"
	}
	return ""
}
