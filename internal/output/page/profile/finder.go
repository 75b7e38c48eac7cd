package profile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/binary/listing"
	"github.com/waitall/waitall/internal/output/report"
)

// sourceSuffixes name the only files that a page quotes. An experiment can name any path, such
// as that of a key, and pages are passed on.
var sourceSuffixes = strings.Fields(`.c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .tpp .inc .cu .cuh .hip
	.f .for .ftn .fpp .f77 .f90 .f95 .f03 .f08 .f18 .cuf .py .pyx .pxd .go .rs .jl .s`)

func namesSource(path string) bool {
	return slices.Contains(sourceSuffixes, strings.ToLower(filepath.Ext(path)))
}

// finder reads source files from where -source would.
type finder struct {
	side        report.Side
	search      listing.Search
	experiments []string
}

func newFinder(side report.Side, search listing.Search) finder {
	f := finder{side: side, search: search}
	for _, run := range side.Subject {
		f.experiments = append(f.experiments, run.Path)
	}
	return f
}

// read returns a file that should reach lastLine, or an empty one, and what is wrong if anything is.
func (f finder) read(recorded string, lastLine int) (_ listing.Source, problem string) {
	const notSource = "The text is left out, since this does not look like a source file; erprint -source shows it."
	if strings.HasPrefix(recorded, "<") {
		return listing.Source{}, "This code was not read from a file." // Python's <string>, <stdin> and <frozen os>
	}
	if !namesSource(recorded) {
		return listing.Source{}, notSource
	}
	found, err := listing.ReadSource(f.search.Candidates(recorded, f.experiments))
	if err != nil {
		return listing.Source{}, "The text is missing: " + err.Error() + "."
	}
	target, err := filepath.EvalSymlinks(found.Path)
	if err != nil || !namesSource(target) || slices.ContainsFunc(found.Lines, func(l string) bool { return strings.Contains(l, "\x00") }) {
		return listing.Source{}, notSource
	}
	if lastLine > len(found.Lines) {
		return found, "The file has changed since the run: some recorded lines are past its end."
	}
	if slices.ContainsFunc(f.side.Subject, func(run *run.Run) bool { return found.Modified.After(run.Manifest.Started) }) {
		return found, "The file is newer than the run: if it has changed, values may stand beside the wrong lines."
	}
	return found, ""
}
