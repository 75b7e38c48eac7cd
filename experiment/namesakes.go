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

// namesakes are the functions of one name whose qualifiers of length 1 are all the same, or else, with "" for that, all of the name.
type namesakes struct{ name, shortest string }

func (p placedFrame) namesakes() [2]namesakes {
	name := p.frame.PlainName()
	return [2]namesakes{{name: name}, {name, p.qualifier(1)}}
}

// clashes returns, for each group of several functions, the length of qualifier that tells them apart.
func (t *stackTree) clashes() map[namesakes]int {
	const longest = 16
	origins := map[namesakes]map[origin]bool{}
	for _, placed := range t.placed {
		for _, group := range placed.namesakes() {
			if origins[group] == nil {
				origins[group] = map[origin]bool{}
			}
			origins[group][placed.origin] = true
		}
	}
	lengths := map[namesakes]int{}
	for group, all := range origins {
		for most, length := 1, 1; most < len(all) && length <= longest && !isEntry(group.name); length++ {
			qualifiers := map[string]bool{}
			for o := range all {
				qualifiers[o.qualifier(length)] = true
			}
			if len(qualifiers) > most {
				most, lengths[group] = len(qualifiers), length
			}
		}
	}
	return lengths
}

// SpellAlike makes experiments that are added up or compared agree on the names of functions: one
// that needs a Qualifier in any of them has it in all. Open spells each experiment as if it were
// alone. Nothing else may use the experiments meanwhile.
func SpellAlike(experiments ...*Experiment) {
	lengths := map[namesakes]int{}
	for _, e := range experiments {
		for group, length := range e.stacks.clashes() {
			lengths[group] = max(lengths[group], length)
		}
	}
	for _, e := range experiments {
		for _, placed := range e.stacks.placed {
			// Folders differ from run to run, so only those functions name one that must.
			groups, qualifier := placed.namesakes(), ""
			if lengths[groups[0]] > 0 {
				qualifier = " (" + placed.qualifier(max(lengths[groups[1]], 1)) + ")"
			}
			placed.frame.Function, placed.frame.Qualifier = groups[0].name+qualifier, qualifier
		}
	}
}
