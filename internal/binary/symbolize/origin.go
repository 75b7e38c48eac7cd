package symbolize

import (
	"cmp"
	"crypto/sha256"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Origin tells a function from others of its name, and is equal for its clones and copies.
// It is zero if nothing is known, as for a function that any object may hold a copy of.
type Origin struct {
	// Source is the file that defines the function, or else some other mark of it.
	Source string
	// Local is set if Source tells functions apart only within one object.
	Local bool
}

var (
	unitSuffix = regexp.MustCompile(`(?i)\.(c|cc|cp|cpp|cxx|c\+\+|cu|f|for|ftn|fpp|f\d\d|go|rs|s)$`)
	// internalSymbol matches the mangled names of what is static or in an anonymous namespace.
	internalSymbol = regexp.MustCompile(`^_ZZ?(N(\d+[a-z_0-9]+)+)?L\d|_GLOBAL__N_`)
	// renamedStatic matches the number that link-time optimisation gives to each static of one name.
	renamedStatic = regexp.MustCompile(`lto_priv\.\d+`)
)

// origin returns the file that defines a function.
func (d *debugInfo) origin(function *node) Origin {
	chain := d.origins(function)
	declaration := chain[len(chain)-1]
	// What the compiler made up, such as a lambda's operator, has only its surroundings to go by.
	for n := declaration.parent; n != nil && n.Tag != dwarf.TagNamespace; n = n.parent {
		chain = append(chain, n)
	}
	for _, n := range chain {
		file := n.unit.lines.file(n.Val(dwarf.AttrDeclFile))
		if file == nil {
			continue
		}
		// Objects may have been built from different copies of a header.
		if d.inherited(function, dwarf.AttrExternal) != nil && !unitSuffix.MatchString(file.Name) {
			return Origin{Source: filepath.Base(file.Name)}
		}
		return Origin{Source: filepath.Clean(file.Name)}
	}
	return Origin{}
}

// origin returns what the symbol table says of a function's place: for a static, the name of its file.
func (t *symbolTable) origin(function alias) Origin {
	if number := renamedStatic.FindString(function.raw); number != "" {
		return Origin{Source: number, Local: true}
	}
	// A clone is local whatever it was made from.
	if parent := parentSymbol(function.raw); parent != function.raw {
		isSibling := func(other *spanEntry[alias]) bool { return other.value.source == function.source }
		switch shared := t.shared(parent); {
		case function.source != 0 && slices.ContainsFunc(t.named(parent), isSibling):
		case shared != nil:
			function = shared.value
		case isMangled(parent) && !internalSymbol.MatchString(parent):
			return Origin{}
		}
	}
	switch {
	case function.source != 0:
		return Origin{Source: t.sourceName(int(function.source)), Local: true}
	case function.binding == elf.STB_GLOBAL || function.binding == elf.STB_LOCAL && !isMangled(function.raw):
		return Origin{Local: true}
	}
	return Origin{} // an inline function or a template
}

// sourceName numbers the later ones among source files of one name, since the table has no folders.
func (t *symbolTable) sourceName(source int) string {
	name, number := t.sources[source], 1
	for _, earlier := range t.sources[:source] {
		if earlier == name {
			number++
		}
	}
	if number > 1 {
		name += fmt.Sprintf(" #%d", number)
	}
	return name
}

// markIfCut gives a function whose name is too long to keep an origin that stands for all of it.
func (f *Frame) markIfCut() {
	const margin = 64 // for a cut that falls short of the limit
	if len(f.Function) >= 1<<longestNameBits-margin {
		whole := parentSymbol(strings.TrimSuffix(cmp.Or(f.Linkage, f.Function), stubSuffix))
		sum := sha256.Sum256([]byte(whole))
		f.Origin = Origin{Source: fmt.Sprintf("#%x", sum[:4])}
	}
}
