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
	// contextLines are shown on either side of a line with a value, by web/flame/source.js too.
	contextLines = 4
	longestLine  = 300
	mostFiles    = 1000
)

// source is the parts of a file that have values.
type source struct {
	Path string `json:"path"`
	// Problem says why the text is absent, or cannot be trusted.
	Problem string `json:"problem"`
	// Functions has, by place in the function list, the lines at which each has values. Several may share a line.
	Functions map[int][]line `json:"functions"`
	// Text has those lines and their neighbours, by number.
	Text map[int]string `json:"text"`
}

type line struct {
	Number    int    `json:"n"`
	Exclusive values `json:"e,omitempty"`
	Inclusive values `json:"i,omitempty"`
}

type position struct {
	function, file string
	line           int
}

// recordedFile is what the stacks say of a file.
type recordedFile struct {
	path      string
	weight    float64
	lastLine  int
	functions map[int][]line
}

// annotate returns the hottest files that fit, and the number of the others.
func annotate(byFrame *calls.Tree, scale *scale, index map[string]int, finder finder, budget int) ([]source, int) {
	files := recordedFiles(byFrame, scale, index)
	sources := []source{}
	for _, file := range files[:min(len(files), mostFiles)] {
		s := file.excerpt(finder)
		if jsonSize(s) >= budget {
			s.Text, s.Problem = map[int]string{}, "The page has no room for this file; erprint -source shows it."
			for function := range s.Functions {
				s.Functions[function] = []line{}
			}
		}
		if size := jsonSize(s) + len(","); size <= budget {
			sources, budget = append(sources, s), budget-size
		}
	}
	return sources, len(files) - len(sources)
}

// recordedFiles returns the files of the listed functions, hottest first.
func recordedFiles(byFrame *calls.Tree, scale *scale, index map[string]int) []*recordedFile {
	byPath := map[string]*recordedFile{}
	for at, row := range calls.Fold(byFrame, func(f *experiment.Frame) position { return position{f.Function, f.File, f.Line} }) {
		function, weight := index[at.function], scale.weight(row.Inclusive)
		if at.file == "" || at.line <= 0 || function == 0 || weight == 0 {
			continue
		}
		file := byPath[at.file]
		if file == nil {
			file = &recordedFile{path: at.file, functions: map[int][]line{}}
			byPath[at.file] = file
		}
		file.weight, file.lastLine = max(file.weight, weight), max(file.lastLine, at.line)
		file.functions[function] = append(file.functions[function], line{at.line, scale.encode(row.Exclusive), scale.encode(row.Inclusive)})
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b *recordedFile) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.path, b.path))
	})
}

// excerpt gives the values of the file's lines even if their text cannot be had.
func (f *recordedFile) excerpt(finder finder) source {
	found, problem := finder.read(f.path, f.lastLine)
	s := source{Path: text(cmp.Or(found.Path, f.path)), Problem: text(problem), Functions: f.functions, Text: map[int]string{}}
	for _, lines := range f.functions {
		slices.SortFunc(lines, func(a, b line) int { return a.Number - b.Number })
		for _, l := range lines {
			for near := max(l.Number-contextLines, 1); near <= min(l.Number+contextLines, len(found.Lines)); near++ {
				s.Text[near] = clip(found.Lines[near-1], longestLine)
			}
		}
	}
	return s
}
