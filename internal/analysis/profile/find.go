package profile

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/notation"
)

// AmbiguousError is a name that fits several things. A number after it, from 1, picks one of Choices.
type AmbiguousError struct {
	Problem string
	Choices []string
}

func (e *AmbiguousError) Error() string { return e.Problem }

// Find returns the function that a user means by name: the one so named, or
// else the one whose name it is without parameters, template arguments or leading scopes.
// Among several, n chooses, counting from 1 in order of name; with 0 the error is an AmbiguousError.
func (t *Tree) Find(name string, n int) (string, error) {
	known := map[string]string{} // less any qualifier
	for _, frame := range t.Frames[1:] {
		known[frame.Function] = frame.PlainName()
	}
	candidates := []string{name}
	if _, exact := known[name]; !exact {
		candidates = slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(full string) bool {
			qualifier := strings.TrimPrefix(full, known[full])
			return !shortens(full, name) && !shortens(known[full], strings.TrimSuffix(name, qualifier))
		})
	}
	switch {
	case len(candidates) == 0:
		advice := "-functions lists those that do"
		if near := nearest(name, slices.Sorted(maps.Keys(known))); near != "" {
			advice = "did you mean " + near + "? " + advice
		}
		return "", fmt.Errorf("no function %q has any data; %s", name, advice)
	case n > len(candidates):
		return "", fmt.Errorf("there is no function %q number %d: the name matches %d", name, n, len(candidates))
	case n > 0:
		return candidates[n-1], nil
	case len(candidates) == 1:
		return candidates[0], nil
	}
	return "", &AmbiguousError{fmt.Sprintf("ambiguous function %q; give a full name, or add its number", name), candidates}
}

// FindFrames returns the frames of the function or the source file that a user means by name. They share one File.
func (t *Tree) FindFrames(name string, n int) ([]*experiment.Frame, error) {
	byFile := map[string][]*experiment.Frame{}
	gather := func(keep func(*experiment.Frame) bool) {
		for _, frame := range t.Frames[1:] {
			if keep(frame) {
				byFile[frame.File] = append(byFile[frame.File], frame)
			}
		}
	}
	path := "/" + filepath.Clean(name)
	gather(func(f *experiment.Frame) bool {
		return f.Function == name || strings.HasSuffix("/"+filepath.Clean(f.File), path)
	})
	if len(byFile) == 0 {
		function, err := t.Find(name, n)
		if err != nil {
			return nil, err
		}
		gather(func(f *experiment.Frame) bool { return f.Function == function })
		n = 0
	}
	if len(byFile) > 1 {
		delete(byFile, "")
	}
	files := slices.Sorted(maps.Keys(byFile))
	if n > len(files) || n == 0 && len(files) != 1 {
		return nil, &AmbiguousError{fmt.Sprintf("choose a file for %q with a number after it", name), files}
	}
	return byFile[files[max(n, 1)-1]], nil
}

// nearest returns the function of whose name, whole or short, a name may be a misspelling.
func nearest(name string, functions []string) string {
	var forms []string
	for _, full := range functions {
		bare := withoutBrackets(withoutBrackets(full, '(', ')'), '<', '>')
		forms = append(forms, full, bare, bare[strings.LastIndexAny(bare, ":. ")+1:])
	}
	if at := slices.Index(forms, notation.Nearest(name, forms)); at >= 0 && forms[at] != "" {
		return functions[at/3]
	}
	return ""
}

// shortens reports whether name is a short form of a function's full name.
func shortens(full, name string) bool {
	bare := withoutBrackets(full, '(', ')')
	for _, form := range []string{full, bare, withoutBrackets(bare, '<', '>')} {
		form = strings.TrimSuffix(form, " const")
		scope, ends := strings.CutSuffix(form, name)
		if ends && name != "" && (scope == "" || strings.HasSuffix(scope, "::") || strings.HasSuffix(scope, ".") || strings.HasSuffix(scope, " ")) {
			return true
		}
	}
	return false
}

func withoutBrackets(name string, opening, closing rune) string {
	var kept strings.Builder
	depth := 0
	for _, r := range name {
		switch {
		case r == opening:
			depth++
		case r == closing && depth > 0:
			depth--
		case depth == 0:
			kept.WriteRune(r)
		}
	}
	return kept.String()
}
