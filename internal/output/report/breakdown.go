package report

import (
	"context"

	"github.com/dustin/go-humanize/english"

	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// BreakdownTimes adds up the selected threads of a breakdown, and counts them.
func BreakdownTimes(ctx context.Context, subject Subject) (sum breakdown.Times, threads int, _ error) {
	for _, r := range subject {
		// Without these, time would be called computing that was not.
		var needed metrics.Set
		if r.Manifest.Settings.Simulated == nil {
			needed = metrics.SetOf(metrics.Sleep)
		}
		if r.UsedMPI {
			needed |= metrics.SetOf(metrics.MPIWait)
		}
		if err := (Subject{r}).Check(needed); err != nil {
			return sum, 0, err
		}
	}
	return subject.threadTimes(ctx)
}

// threadTimes is BreakdownTimes, whatever the runs lack.
func (s Subject) threadTimes(ctx context.Context) (sum breakdown.Times, threads int, _ error) {
	for _, r := range s {
		covered, err := breakdown.Selected.Of(ctx, r)
		if err != nil {
			return sum, 0, err
		}
		for _, t := range covered {
			if r.Selected.Has(t.Rank.Number) && r.HasThread(t.Number) {
				sum.Add(t.Times)
				threads++
			}
		}
		r.NoteWaits()
	}
	return sum, threads, nil
}

// Breakdown lists BreakdownTimes.
func Breakdown(ctx context.Context, subject Subject) (*table.Table, error) {
	sum, threads, err := BreakdownTimes(ctx, subject)
	if err != nil {
		return nil, err
	}
	t := &table.Table{
		Title:   "Where the time of " + english.Plural(threads, "thread", "") + " went" + subject.selectionCaveat() + subject.timesCaveat(),
		Columns: []table.Column{nameColumn, {Key: "value", Title: "Time", Kind: table.Duration}, {Title: "%", Kind: table.Percent}},
	}
	add := func(name string, length int64) { t.Add(name, length, 100*float64(length)/float64(max(sum.Total(), 1))) }
	for part, length := range sum {
		add(breakdown.Part(part).String(), int64(length))
	}
	add("total", int64(sum.Total()))
	return t, nil
}
