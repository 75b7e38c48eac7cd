package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/analysis/profile"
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
	var totals [2]*profile.Row
	var lists [2][]*profile.Row
	for i, side := range []Side{base, next} {
		tree, err := side.ListedTree(ctx, layout.Columns.Metrics(), by)
		if err != nil {
			return nil, err
		}
		totals[i], lists[i] = tree.List()
	}
	changes := slices.DeleteFunc(profile.Compare(lists[0], lists[1]), func(c *profile.Change) bool {
		return layout.hides(c.Base) && layout.hides(c.Next)
	})
	changes = arrange(changes, layout, func(c *profile.Change) string { return c.Name }, func(change *profile.Change, c metrics.Column) int64 {
		delta := change.Next.Value(c) - change.Base.Value(c)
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
		if !profile.WithinNoise(from, to, base.SampleInterval(), next.SampleInterval()) {
			return ""
		}
		t.Notes = []string{noiseNote}
		return "~"
	}
	t.Add(diffCells(shown, noise, &profile.Change{Name: profile.TotalName, Base: totals[0], Next: totals[1]})...)
	for _, change := range changes {
		t.Add(diffCells(shown, noise, change)...)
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

func diffCells(shown metrics.Spec, noise func(from, to int64) string, change *profile.Change) []any {
	var cells []any
	for _, c := range shown {
		from, to := change.Base.Value(c), change.Next.Value(c)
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
	marked := change.Name
	if change.New {
		marked += " (new)"
	} else if change.Gone {
		marked += " (gone)"
	}
	return append(cells, change.Name, marked)
}

const noiseNote = "~ marks a change in sampled time that is within sampling noise (two standard errors)."

// SampleInterval returns the longest interval of the runs, by which a diff judges sampling noise.
func (s Side) SampleInterval() (longest time.Duration) {
	for _, run := range s.Subject {
		longest = max(longest, run.Manifest.Settings.Interval)
	}
	return longest
}
