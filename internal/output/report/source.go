package report

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/binary/listing"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// ByPC groups by the address of an instruction.
var ByPC = Grouping{title: "PCs", nameOf: pcName}

func pcName(frame experiment.Frame) string {
	switch {
	case frame.Object == "":
	case frame.Inlined:
		frame.Function += fmt.Sprintf(", inlined at 0x%08x", frame.Address)
	default:
		frame.Function += fmt.Sprintf(" + 0x%08x", frame.Address-frame.Entry)
	}
	return lineName(frame)
}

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
	stacks, frames, err := a.find(ctx, subject)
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
	view := attribution.Fold(stacks, func(frame experiment.Frame) int {
		if frame.File != file {
			return 0
		}
		return frame.Line
	})
	var lines []int
	for line := range view.Inclusive.All() {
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
	t := annotate(view, lines, a)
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

// find returns all stacks, and those of their frames that were asked for, which share one File.
func (a Annotation) find(ctx context.Context, subject Subject) ([]attribution.Stack, []experiment.Frame, error) {
	// Every recorded function can be named, whichever metrics are shown.
	stacks, err := subject.Stacks(ctx, a.Columns.Metrics()|subject.Available()&metrics.SetOf(metrics.TotalCPU, metrics.MPICalls))
	if err != nil {
		return nil, nil, err
	}
	number, path := a.Number, filepath.Clean(a.Name)
	byFile := framesByFile(stacks, func(f experiment.Frame) bool {
		return f.Function == a.Name || strings.HasSuffix("/"+filepath.Clean(f.File), "/"+path)
	})
	if len(byFile) == 0 {
		function, err := findFunction(stacks, a.Name, number)
		if err != nil {
			return nil, nil, err
		}
		byFile, number = framesByFile(stacks, func(f experiment.Frame) bool { return f.Function == function }), 0
	}
	if len(byFile) > 1 {
		delete(byFile, "")
	}
	files := slices.Sorted(maps.Keys(byFile))
	if number > len(files) || number == 0 && len(files) != 1 {
		return nil, nil, &AmbiguousError{fmt.Sprintf("choose a file for %q with a number after it", a.Name), files}
	}
	return stacks, byFile[files[max(number, 1)-1]], nil
}

func framesByFile(stacks []attribution.Stack, keep func(experiment.Frame) bool) map[string][]experiment.Frame {
	byFile, seen := map[string][]experiment.Frame{}, map[experiment.Frame]bool{}
	for _, stack := range stacks {
		for _, frame := range stack.Frames {
			if !seen[frame] && keep(frame) {
				byFile[frame.File] = append(byFile[frame.File], frame)
			}
			seen[frame] = true
		}
	}
	return byFile
}

// annotate begins a table with a row for each key: its mark if it is hot, then its metrics.
func annotate(view *attribution.View[int], keys []int, a Annotation) *table.Table {
	t := &table.Table{Columns: []table.Column{{Key: "hot", Title: "Hot"}}}
	for range keys {
		t.Add("")
	}
	for _, c := range a.Columns {
		from := &view.Inclusive
		if c.Flavour == metrics.Exclusive {
			from = &view.Exclusive
		}
		values, largest := make([]int64, len(keys)), int64(0)
		for i, key := range keys {
			vector, _ := from.Get(key)
			values[i] = vector.Get(c.Metric)
			largest = max(largest, values[i])
		}
		if c.Value {
			t.Columns = append(t.Columns, valueColumn(c))
		}
		if c.Percent {
			t.Columns = append(t.Columns, percentColumn(c))
		}
		for i, value := range values {
			if c.Value {
				t.Rows[i] = append(t.Rows[i], value)
			}
			if c.Percent {
				t.Rows[i] = append(t.Rows[i], percent(value, view.Total.Get(c.Metric)))
			}
			if (c.Value || c.Percent) && value > 0 && percent(value, largest) >= float64(a.Threshold) {
				t.Rows[i][0] = "##"
			}
		}
	}
	return t
}
