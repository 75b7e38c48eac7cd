// Package listing finds and reads a program's source files and machine code.
package listing

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ExperimentFolders stands, in a search path, for the folders of the loaded experiments.
const ExperimentFolders = "$expts"

// Mapping replaces the leading folders of a path.
type Mapping struct{ Old, New string }

// Search says where to look for files that have moved since the run.
type Search struct {
	Mappings []Mapping
	// Folders is the search path, or nil for the default.
	Folders []string
}

// Path returns the search path.
func (s Search) Path() []string {
	if s.Folders == nil {
		return []string{ExperimentFolders, "."}
	}
	return s.Folders
}

// IsChosen reports whether the search is other than the default.
func (s Search) IsChosen() bool { return s.Folders != nil || s.Mappings != nil }

// Files returns the files in the folders that the user has put on the search path, and those put on it themselves.
func (s Search) Files() (paths []string) {
	folders := s.Path()
	if initial := (Search{}).Path(); slices.Equal(folders[:min(len(initial), len(folders))], initial) {
		folders = folders[len(initial):]
	}
	for _, folder := range folders {
		paths = append(paths, folder)
		entries, _ := os.ReadDir(folder) // It may be a file, or not exist.
		for _, entry := range entries {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

// Candidates returns the places to try for a recorded path: mapped, as recorded, then along the
// search path. The recorded place precedes the search path, where a namesake may lie.
func (s Search) Candidates(recorded string, experiments []string) []string {
	var places []string
	for _, m := range s.Mappings {
		if rest, ok := strings.CutPrefix(filepath.Clean(recorded)+"/", strings.TrimSuffix(filepath.Clean(m.Old), "/")+"/"); ok {
			places = append(places, filepath.Join(m.New, rest))
		}
	}
	places = append(places, recorded)
	for _, entry := range s.Path() {
		folders := []string{entry}
		if entry == ExperimentFolders {
			folders = experiments
		}
		for _, folder := range folders {
			for _, place := range []string{filepath.Join(folder, recorded), filepath.Join(folder, filepath.Base(recorded))} {
				if !slices.Contains(places, place) {
					places = append(places, place)
				}
			}
		}
	}
	return places
}

// Source is a source file as it is now.
type Source struct {
	Path     string
	Modified time.Time
	Lines    []string
}

// ReadSource reads the first of the candidates that exists.
func ReadSource(candidates []string) (Source, error) {
	const largest = 16 << 20
	for _, path := range candidates {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			continue
		case !info.Mode().IsRegular():
			return Source{}, fmt.Errorf("%q is not a regular file", path)
		case info.Size() > largest:
			return Source{}, fmt.Errorf("%q is over the limit of %d MiB for a source file", path, largest>>20)
		}
		file, err := os.Open(path)
		if err != nil {
			return Source{}, err
		}
		data, err := io.ReadAll(io.LimitReader(file, info.Size()))
		_ = file.Close() // It was only read.
		source := Source{Path: path, Modified: info.ModTime()}
		for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
			source.Lines = append(source.Lines, expandTabs(strings.TrimRight(line, " \t\r\n")))
		}
		return source, err
	}
	return Source{}, fmt.Errorf("the source file is at none of %q; say where it is with pathmap or addpath", candidates)
}

func expandTabs(line string) string {
	const tabWidth = 8
	var b strings.Builder
	column := 0
	for _, r := range line {
		text, width := string(r), 1
		if r == '\t' {
			width = tabWidth - column%tabWidth
			text = strings.Repeat(" ", width)
		}
		b.WriteString(text)
		column += width
	}
	return b.String()
}
