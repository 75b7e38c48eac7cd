package experiment

import (
	"path/filepath"
	"strings"
)

// Reports know a function by its name. So where different functions of one experiment have the
// same name, each gets a qualifier: the least of its origin that tells it from the others.

// An origin says where a function comes from. It has an object only if the source does not say enough.
type origin struct{ source, object string }

// placedFrame is a frame of a stack's leaf whose function's origin is known.
type placedFrame struct {
	frame *Frame
	origin
}

// qualifier gives the last parts of an origin: more of them for a greater length, which starts at 1.
func (o origin) qualifier(length int) string {
	switch {
	case o.object == "":
		return lastElements(o.source, length)
	case o.source == "":
		return lastElements(o.object, length)
	case length == 1:
		return o.source
	}
	return o.source + ", " + lastElements(o.object, length-1)
}

func lastElements(path string, count int) string {
	elements := strings.Split(path, string(filepath.Separator))
	return strings.Join(elements[max(len(elements)-count, 0):], "/")
}

// isEntry picks out the functions that stand for the whole of whichever program runs.
func isEntry(function string) bool {
	return function == "main" || function == "MAIN__" || function == "_start"
}

// clashes returns, for each name that several functions have, the length of qualifier that tells them apart.
func (t *stackTree) clashes() map[string]int {
	const longest = 16
	origins := map[string]map[origin]bool{}
	for _, placed := range t.placed {
		name := placed.frame.PlainName()
		if origins[name] == nil {
			origins[name] = map[origin]bool{}
		}
		origins[name][placed.origin] = true
	}
	lengths := map[string]int{}
	for name, all := range origins {
		for most, length := 1, 1; most < len(all) && length <= longest && !isEntry(name); length++ {
			qualifiers := map[string]bool{}
			for o := range all {
				qualifiers[o.qualifier(length)] = true
			}
			if len(qualifiers) > most {
				most, lengths[name] = len(qualifiers), length
			}
		}
	}
	return lengths
}

// SpellAlike makes experiments that are added up or compared agree on the names of functions: one
// that needs a Qualifier in any of them has it in all. Open spells each experiment as if it were
// alone. Nothing else may use the experiments meanwhile.
func SpellAlike(experiments ...*Experiment) {
	lengths := map[string]int{}
	for _, e := range experiments {
		for name, length := range e.stacks.clashes() {
			lengths[name] = max(lengths[name], length)
		}
	}
	for _, e := range experiments {
		for _, placed := range e.stacks.placed {
			name, qualifier := placed.frame.PlainName(), ""
			if length := lengths[name]; length > 0 {
				qualifier = " (" + placed.qualifier(length) + ")"
			}
			placed.frame.Function, placed.frame.Qualifier = name+qualifier, qualifier
		}
	}
}
