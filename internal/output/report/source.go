package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/binary/listing"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Annotation asks for annotated source or disassembly.
type Annotation struct {
	// Name is that of a function or a source file. Number, unless 0, chooses among namesakes.
	Name    string
	Number  int
	Columns metrics.Spec
	// Threshold is the percentage of a column's largest value from which a row is hot.
	Threshold int
	Search    listing.Search
}

// Source returns a whole source file with each line's metrics, and warnings about the file.
func Source(ctx context.Context, subject Subject, a Annotation) (*table.Table, []string, error) {
	tree, frames, err := a.find(ctx, subject)
	if err != nil {
		return nil, nil, err
	}
	file := frames[0].File
	if file == "" {
		return nil, nil, fmt.Errorf("no source lines were recorded for %q; it must be compiled with -g", a.Name)
	}
	source, err := listing.ReadSource(a.candidates(subject, file))
	if err != nil {
		return nil, nil, err
	}
	byLine := profile.Fold(tree, func(frame *experiment.Frame) int {
		if frame.File != file {
			return 0
		}
		return frame.Line
	})
	var lines []int
	for line := range byLine {
		if line > len(source.Lines) {
			lines = append(lines, line)
		}
	}
	warnings := subject.changedSince(source)
	if len(lines) > 0 {
		warnings = append(warnings, source.Path+" has changed since the run: some recorded lines are past its end")
	}
	for i := range source.Lines {
		lines = append(lines, i+1)
	}
	slices.Sort(lines)
	t := annotate(tree, byLine, lines, a)
	t.Sparse = true
	t.Title = "Source file: " + source.Path + subject.selectionCaveat() + subject.timesCaveat()
	t.Columns = append(t.Columns, table.Column{Key: "line", Title: "Line", Kind: table.Number}, table.Column{Key: "source", Title: "Source"})
	for i, line := range lines {
		t.Rows[i] = append(t.Rows[i], int64(line), sourceLine(source, line))
	}
	return t, warnings, nil
}

func sourceLine(source listing.Source, line int) string {
	if line < 1 || line > len(source.Lines) {
		return ""
	}
	return source.Lines[line-1]
}

func (s Subject) changedSince(source listing.Source) (warnings []string) {
	for _, run := range s {
		if source.Modified.After(run.Manifest.Started) {
			warnings = append(warnings, fmt.Sprintf("%s is newer than %s: if it has changed since the run, values may stand beside the wrong lines", source.Path, run.Path))
		}
	}
	return warnings
}

func (a Annotation) candidates(subject Subject, recorded string) []string {
	var experiments []string
	for _, run := range subject {
		experiments = append(experiments, run.Path)
	}
	return a.Search.Candidates(recorded, experiments)
}

// find returns the tree of all frames, and those that were asked for, which share one File.
func (a Annotation) find(ctx context.Context, subject Subject) (*profile.Tree, []*experiment.Frame, error) {
	// Every recorded function can be named, whichever metrics are shown.
	tree, err := profile.Of(ctx, subject, a.Columns.Metrics()|subject.Available()&metrics.SetOf(metrics.TotalCPU, metrics.MPICalls), nil)
	if err != nil {
		return nil, nil, err
	}
	frames, err := tree.FindFrames(a.Name, a.Number)
	return tree, frames, err
}

// annotate begins a table with a row for each key: its mark if it is hot, then its metrics.
func annotate(tree *profile.Tree, byKey map[int]*profile.Row, keys []int, a Annotation) *table.Table {
	t := &table.Table{Columns: append([]table.Column{{Key: "hot", Title: "Hot"}}, metricColumns(a.Columns)...)}
	rows, zero, total := make([]*profile.Row, len(keys)), new(profile.Row), tree.Inclusive(profile.Root)
	for i, key := range keys {
		rows[i] = cmp.Or(byKey[key], zero)
		t.Add(slices.Insert(metricCells(a.Columns, rows[i], total), 0, "")...)
	}
	for _, c := range a.Columns {
		var largest int64
		for _, row := range rows {
			largest = max(largest, row.Value(c))
		}
		for i, row := range rows {
			if (c.Value || c.Percent) && row.Value(c) > 0 && percent(row.Value(c), largest) >= float64(a.Threshold) {
				t.Rows[i][0] = "##"
			}
		}
	}
	return t
}
