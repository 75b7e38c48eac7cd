package symbolize

import (
	"cmp"
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"slices"
	"strings"
)

// symbolTable holds an object's function symbols.
type symbolTable struct {
	sized    spanIndex[alias]
	unsized  map[uint64]alias
	language language // the best guess for code that DWARF does not describe
	frames   map[spelling]Frame

	sources  []string // the source files that local symbols belong to; the first stands for none
	imported map[string]bool
	byName   map[string][]*spanEntry[alias] // built on first use
}

// alias is one of the names of a function.
type alias struct {
	raw     string
	binding elf.SymBind
	source  int32 // indexes symbolTable.sources, if the function is private to a file
}

type spelling struct {
	raw      string
	language language
}

func readSymbols(file, fullest *elfFile) *symbolTable {
	t := &symbolTable{unsized: map[uint64]alias{}, frames: map[spelling]Frame{}, sources: []string{""}, imported: map[string]bool{}}
	// A table that is absent or damaged leaves the next one to answer.
	symbols, _ := fullest.Symbols()
	stripped := len(symbols) == 0
	if stripped {
		symbols, _ = file.DynamicSymbols()
	}
	t.sized = make(spanIndex[alias], 0, len(symbols))
	for i := range symbols {
		t.add(&symbols[i])
	}
	if file.Section(".go.buildinfo") != nil {
		t.language = languageGo
		if stripped {
			survives(func() { t.addGoFunctions(file.File) })
		}
	}
	t.sized.sort()
	return t
}

func (t *symbolTable) add(symbol *elf.Symbol) {
	kind := elf.ST_TYPE(symbol.Info)
	if betraysFortran(symbol.Name, kind == elf.STT_FILE) {
		t.language = languageFortran
	}
	isCode := kind == elf.STT_FUNC || kind == elf.STT_GNU_IFUNC || kind == elf.STT_NOTYPE && symbol.Size > 0
	name, _, _ := strings.Cut(symbol.Name, "@")
	function := alias{raw: name, binding: elf.ST_BIND(symbol.Info)}
	// Linkers also make local the functions that an object shares among its files and hides from others.
	if last := len(t.sources) - 1; function.binding == elf.STB_LOCAL && elf.ST_VISIBILITY(symbol.Other) == elf.STV_DEFAULT && t.sources[last] != "" {
		function.source = int32(last)
	}
	switch {
	case kind == elf.STT_FILE:
		t.sources = append(t.sources, symbol.Name)
	case symbol.Section == elf.SHN_UNDEF:
		t.imported[name] = true
	case !isCode || name == "":
	case symbol.Size == 0:
		t.unsized[symbol.Value] = function
	default:
		t.sized.add(span{symbol.Value, symbol.Value + symbol.Size}, function)
	}
}

// addGoFunctions reads the table that a stripped Go program keeps for its own tracebacks.
func (t *symbolTable) addGoFunctions(file *elf.File) {
	text := file.Section(".text")
	// With cgo, Go's code starts at an unknown distance into the section.
	if text == nil || file.Section(".init") != nil {
		return
	}
	data := sectionData(file, ".gopclntab")
	if !isModestGoTable(data) {
		return
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, text.Addr))
	if err != nil {
		return
	}
	for _, function := range table.Funcs {
		t.sized.add(span{function.Entry, function.End}, alias{raw: function.Name, binding: elf.STB_GLOBAL})
	}
}

// isModestGoTable checks the counts of functions and files in the header of a 64-bit table of Go 1.18
// or later. gosym allocates for whatever they claim, and running out of memory cannot be survived.
func isModestGoTable(data []byte) bool {
	const go118, go120, pointerSizeAt, functionsAt, filesAt, headerSize = 0xfffffff0, 0xfffffff1, 7, 8, 16, 72
	if len(data) < headerSize || data[pointerSizeAt] != 8 {
		return false
	}
	order, most := binary.LittleEndian, uint64(len(data)/8)
	magic := order.Uint32(data)
	return (magic == go118 || magic == go120) && order.Uint64(data[functionsAt:]) <= most && order.Uint64(data[filesAt:]) <= most
}

// covering returns the most public-looking symbol whose extent holds address.
func (t *symbolTable) covering(address uint64) (alias, span) {
	found := t.sized.find(address)
	if len(found) == 0 {
		return alias{}, span{}
	}
	best := slices.MinFunc(found, func(a, b spanEntry[alias]) int {
		return cmp.Or(
			cmp.Compare(b.low, a.low),
			cmp.Compare(a.value.obscurity(), b.value.obscurity()),
			cmp.Compare(len(a.value.raw), len(b.value.raw)),
			cmp.Compare(a.value.raw, b.value.raw))
	})
	return best.value, best.span
}

func (a alias) obscurity() int {
	score := 2 * (len(a.raw) - len(strings.TrimLeft(a.raw, "_")))
	if a.binding == elf.STB_LOCAL {
		score++
	}
	return score
}

// startingAt returns the symbol without a size that lies at address, if any.
func (t *symbolTable) startingAt(address uint64) alias { return t.unsized[address] }

// named returns the functions that have a raw symbol.
func (t *symbolTable) named(raw string) []*spanEntry[alias] {
	if t.byName == nil {
		t.byName = make(map[string][]*spanEntry[alias], len(t.sized))
		for i := range t.sized {
			entry := &t.sized[i]
			t.byName[entry.value.raw] = append(t.byName[entry.value.raw], entry)
		}
	}
	return t.byName[raw]
}

// shared returns the function that other files of the object mean by a raw symbol, or nil.
func (t *symbolTable) shared(raw string) *spanEntry[alias] {
	for _, entry := range t.named(raw) {
		if entry.value.source == 0 && !t.imported[raw] {
			return entry
		}
	}
	return nil
}

// plainFrame describes a function of which only the symbol is known.
func (t *symbolTable) plainFrame(function alias, lang language) Frame {
	frame := t.frame(function.raw, lang)
	frame.Origin = t.origin(function)
	return frame
}

// frame names a raw symbol, demangling it only the first time.
func (t *symbolTable) frame(raw string, lang language) Frame {
	key := spelling{raw, lang}
	frame, ok := t.frames[key]
	if !ok {
		frame = newFrame(functionName(raw, lang), raw)
		t.frames[key] = frame
	}
	return frame
}

func newFrame(function, raw string) Frame {
	if raw == function {
		raw = ""
	}
	return Frame{Function: function, Linkage: raw}
}
