package profile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	calls "github.com/waitall/waitall/internal/analysis/profile"
)

const (
	// contextLines are shown on either side of a line with a value.
	contextLines = 4
	longestLine  = 300
	mostFiles    = 1000
)

// source is the parts of a file that have values.
type source struct {
	Path string `json:"path"`
	// Problem says why the text is absent, or cannot be trusted.
	Problem string `json:"problem"`
	// Spans gives, by place in the function list, the first and last line to show.
	Spans map[int][2]int `json:"spans"`
	Lines []line         `json:"lines"`
}

type line struct {
	Number    int    `json:"n"`
	Text      string `json:"t,omitempty"`
	Exclusive values `json:"e,omitempty"`
	Inclusive values `json:"i,omitempty"`
}

type position struct {
	file string
	line int
}

// recordedFile is what the stacks say of a file.
type recordedFile struct {
	path   string
	weight float64
	lines  []int
	spans  map[int][2]int
}

// annotate returns the hottest files that fit, and the number of the others.
func annotate(byFrame *calls.Tree, scale *scale, index map[string]int, finder finder, budget int) ([]source, int) {
	byLine := calls.Fold(byFrame, func(f *experiment.Frame) position { return position{f.File, f.Line} })
	files := recordedFiles(byFrame.Frames, byLine, scale, index)
	sources := []source{}
	for _, file := range files[:min(len(files), mostFiles)] {
		s := file.excerpt(finder, byLine, scale)
		if jsonSize(s) >= budget {
			s.Lines, s.Problem = []line{}, "The page has no room for this file; erprint -source shows it."
		}
		if size := jsonSize(s) + len(","); size <= budget {
			sources, budget = append(sources, s), budget-size
		}
	}
	return sources, len(files) - len(sources)
}

// recordedFiles returns the files of the listed functions, hottest first.
func recordedFiles(frames []*experiment.Frame, byLine map[position]*calls.Row, scale *scale, index map[string]int) []*recordedFile {
	byPath := map[string]*recordedFile{}
	for _, frame := range frames {
		function := index[frame.Function]
		if frame.File == "" || frame.Line <= 0 || function == 0 {
			continue
		}
		if byPath[frame.File] == nil {
			byPath[frame.File] = &recordedFile{path: frame.File, spans: map[int][2]int{}}
		}
		spans, first, last := byPath[frame.File].spans, frame.Line-contextLines, frame.Line+contextLines
		if span, seen := spans[function]; seen {
			first, last = min(first, span[0]), max(last, span[1])
		}
		spans[function] = [2]int{first, last}
	}
	for at, row := range byLine {
		if file, weight := byPath[at.file], scale.weight(row.Inclusive); file != nil && at.line > 0 && weight > 0 {
			file.lines, file.weight = append(file.lines, at.line), max(file.weight, weight)
		}
	}
	maps.DeleteFunc(byPath, func(_ string, file *recordedFile) bool { return file.lines == nil })
	return slices.SortedFunc(maps.Values(byPath), func(a, b *recordedFile) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.path, b.path))
	})
}

// excerpt gives the values of the file's lines even if their text cannot be had.
func (f *recordedFile) excerpt(finder finder, byLine map[position]*calls.Row, scale *scale) source {
	found, problem := finder.read(f.path, slices.Max(f.lines))
	numbers := slices.Clone(f.lines)
	for _, number := range f.lines {
		for near := max(number-contextLines, 1); near <= min(number+contextLines, len(found.Lines)); near++ {
			numbers = append(numbers, near)
		}
	}
	slices.Sort(numbers)
	s := source{Path: text(cmp.Or(found.Path, f.path)), Problem: text(problem), Spans: f.spans}
	for _, number := range slices.Compact(numbers) {
		l := line{Number: number}
		if row := byLine[position{f.path, number}]; row != nil {
			l.Exclusive, l.Inclusive = scale.encode(row.Exclusive), scale.encode(row.Inclusive)
		}
		if number <= len(found.Lines) {
			l.Text = clip(found.Lines[number-1], longestLine)
		}
		s.Lines = append(s.Lines, l)
	}
	return s
}
