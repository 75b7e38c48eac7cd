package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

var experimentID = table.Column{Key: "id", Title: "ID", Kind: table.Number}

// ExperimentList numbers the open experiments.
func ExperimentList(subject Subject) *table.Table {
	t := &table.Table{Columns: []table.Column{
		experimentID, {Key: "ranks", Title: "Ranks", Kind: table.Count}, {Key: "experiment", Title: "Experiment"},
	}}
	for i, run := range subject {
		t.Add(int64(i+1), int64(run.Experiment.Ranks()), run.Path)
	}
	return t
}

// threadsOf returns one stream of each thread that recorded anything.
func threadsOf(run *run.Run) []*experiment.Stream {
	var streams []*experiment.Stream
	for _, process := range run.Processes {
		streams = append(streams, process.Streams...)
		for _, child := range process.Children {
			streams = append(streams, child.Streams...)
		}
	}
	return slices.CompactFunc(streams, func(a, b *experiment.Stream) bool {
		return a.Process == b.Process && a.Rank == b.Rank && a.Thread == b.Thread
	})
}

// ThreadList lists the threads that recorded anything, whatever is selected.
func ThreadList(subject Subject) *table.Table {
	t := &table.Table{Columns: []table.Column{
		{Key: "experiment", Title: "Exp", Kind: table.Number},
		{Key: "rank", Title: "Rank", Kind: table.Number}, {Key: "thread", Title: "Thread", Kind: table.Number},
	}}
	for i, run := range subject {
		for _, stream := range threadsOf(run) {
			t.Add(int64(i+1), int64(stream.Rank), int64(stream.Thread))
		}
	}
	return t
}

// Threads returns the totals of each thread.
func Threads(ctx context.Context, subject Subject, layout Layout) (*table.Table, error) {
	byName := new(metrics.Table[string])
	for _, run := range subject {
		found, err := totals.Of(ctx, run, layout.Columns.Metrics())
		if err != nil {
			return nil, err
		}
		for key, values := range found.All() {
			if key.Rank == experiment.NoRank {
				byName.Add(experiment.OutsideFunction, values)
			} else {
				byName.Add(fmt.Sprintf("Rank %d, Thread %d", key.Rank, key.Thread), values)
			}
		}
	}
	var rows []*profile.Row
	for name, values := range byName.All() {
		rows = append(rows, &profile.Row{Name: name, Exclusive: values, Inclusive: values})
	}
	total := byName.Sum()
	t := list("Threads", &profile.Row{Name: profile.TotalName, Exclusive: total, Inclusive: total}, rows, layout)
	copy(t.Columns, rankColumns(layout.Columns))
	t.Title += subject.selectionCaveat() + subject.timesCaveat()
	return t, nil
}

// Statistics gives each experiment's duration, size and totals of the chosen metrics.
// An id other than zero picks one experiment.
func Statistics(ctx context.Context, subject Subject, layout Layout, id int) (*table.Table, error) {
	if id > len(subject) {
		return nil, fmt.Errorf("there is no experiment %d: experiment_list shows 1 to %d", id, len(subject))
	}
	t := &table.Table{Title: "Statistics" + subject.selectionCaveat() + subject.timesCaveat(), Columns: []table.Column{
		experimentID, {Key: "duration", Title: "Wall Time", Kind: table.Duration},
		{Key: "ranks", Title: "Ranks", Kind: table.Count}, {Key: "threads", Title: "Threads", Kind: table.Count},
	}}
	wanted := layout.Columns.Metrics()
	for _, m := range wanted.Members() {
		t.Columns = append(t.Columns, table.Column{Key: m.String(), Group: m.Title(), Title: "Total", Kind: valueColumn(metrics.Column{Metric: m}).Kind})
	}
	t.Columns = append(t.Columns, table.Column{Key: "experiment", Title: "Experiment"})
	for i, run := range subject {
		if id != 0 && id != i+1 {
			continue
		}
		total, err := Subject{run}.Total(ctx, wanted)
		if err != nil {
			return nil, err
		}
		var duration any
		if end := run.Manifest.End; end != nil {
			duration = int64(end.Time.Sub(run.Manifest.Started))
		}
		cells := []any{int64(i + 1), duration, int64(run.Experiment.Ranks()), int64(len(threadsOf(run)))}
		for _, m := range wanted.Members() {
			cells = append(cells, total.Get(m))
		}
		t.Add(append(cells, run.Path)...)
	}
	return t, nil
}

// Overview says briefly what each run was, and gives the total of each chosen metric.
func Overview(ctx context.Context, subject Subject, layout Layout) (*table.Table, error) {
	t := &table.Table{
		Title:   "Overview" + subject.selectionCaveat() + subject.timesCaveat(),
		Columns: []table.Column{nameColumn, {Key: "value"}, {Title: "Value"}}, Prose: true,
	}
	add := func(name, value string) { t.Add(name, value, value) }
	for _, run := range subject {
		add("Experiment", run.Path)
		add("Command", words.Shell(run.Manifest.Command...))
		add("Hosts", hosts(run.Experiment))
		add("Ranks", jobSizes(run.Experiment))
		add("Started", run.Manifest.Started.Format(time.RFC3339))
		add("Ended", ending(run.Manifest))
	}
	total, err := subject.Total(ctx, layout.Columns.Metrics())
	if err != nil {
		return nil, err
	}
	for _, m := range layout.Columns.Metrics().Members() {
		exact := fmt.Sprint(total.Get(m))
		if m.Unit() == metrics.Seconds {
			exact = fmt.Sprintf("%.9f", time.Duration(total.Get(m)).Seconds())
		}
		t.Add(m.Title(), exact, Readable(m, total.Get(m)))
	}
	return t, nil
}
