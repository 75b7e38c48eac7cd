package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/waitall/waitall/attribution"
)

// AmbiguousError is a name that fits several things. A number after it, from 1, picks one of Choices.
type AmbiguousError struct {
	Problem string
	Choices []string
}

func (e *AmbiguousError) Error() string { return e.Problem }

// findFunction returns the function on the stacks that a user means by name: the one so named, or
// else the one whose name it is without parameters, template arguments or leading scopes.
// Among several, n chooses, counting from 1 in order of name; with 0 the error is an AmbiguousError.
func findFunction(stacks []attribution.Stack, name string, n int) (string, error) {
	known := map[string]string{} // less any qualifier
	for _, stack := range stacks {
		for _, frame := range stack.Frames {
			known[frame.Function] = frame.PlainName()
		}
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
		return "", fmt.Errorf("no function %q has any data; -functions lists those that do", name)
	case n > len(candidates):
		return "", fmt.Errorf("there is no function %q number %d: the name matches %d", name, n, len(candidates))
	case n > 0:
		return candidates[n-1], nil
	case len(candidates) == 1:
		return candidates[0], nil
	}
	return "", &AmbiguousError{fmt.Sprintf("ambiguous function %q; give a full name, or add its number", name), candidates}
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
