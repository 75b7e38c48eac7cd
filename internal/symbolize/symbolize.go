// Package symbolize names the code at addresses of an ELF object.
//
// It asks DWARF first, then the symbol tables, then the unwind table, which
// knows where functions begin but not what they are called. Where a source is
// absent or damaged the next one answers, so a name may be vague but not wrong.
package symbolize

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"strings"
)

// Object is an executable or shared library as the recorder saw it.
type Object struct {
	Path    string
	BuildID []byte
	Size    int64
	ModTime int64 // nanoseconds since the Unix epoch
}

// Frame is a position in one function, inlined or not.
type Frame struct {
	Function string
	Linkage  string // the raw symbol; empty if unknown or the same as Function
	File     string
	Line     int
}

// Symbol describes the code at an address.
type Symbol struct {
	// Entry and Size bound the outermost function, or the piece of it that
	// holds the address if the compiler split it. They are 0 if unknown.
	Entry, Size uint64
	// Frames has the innermost inlined function first, and is never empty.
	Frames []Frame
}

// Resolve returns one Symbol for each ELF virtual address. If the file cannot
// be read or is not the recorded one, the symbols show only address and object,
// and problem says why. It is safe for concurrent use.
func Resolve(object Object, addresses []uint64) (symbols []Symbol, problem error) {
	symbols = make([]Symbol, len(addresses))
	if strings.HasPrefix(object.Path, "[") && strings.HasSuffix(object.Path, "]") {
		for i := range symbols {
			symbols[i].Frames = []Frame{{Function: "<" + strings.Trim(object.Path, "[]") + ">"}}
		}
		return symbols, nil
	}
	if !survives(func() { problem = resolveFile(object, addresses, symbols) }) {
		problem = errDamaged
	}
	for i := range symbols {
		if symbol := &symbols[i]; len(symbol.Frames) == 0 {
			start := addresses[i]
			if symbol.Size != 0 {
				start = symbol.Entry
			}
			symbol.Frames = []Frame{{Function: fmt.Sprintf("<static>@%#x (<%s>)", start, filepath.Base(object.Path))}}
		}
	}
	if problem != nil {
		problem = fmt.Errorf("no function names for %s: %w", object.Path, problem)
	}
	return symbols, problem
}

func resolveFile(object Object, addresses []uint64, symbols []Symbol) error {
	file, err := openELF(object.Path)
	if err != nil {
		return err
	}
	defer file.close()
	if err := file.verify(object); err != nil {
		return err
	}
	separate := openDebugFile(file)
	if separate != nil {
		defer separate.close()
	}
	r := newResolver(file, separate)
	for i, address := range addresses {
		symbols[i] = r.resolve(address)
	}
	return nil
}

// resolver combines the sources of names for one object.
type resolver struct {
	table  *symbolTable
	unwind unwindTable
	stubs  *stubTable
	debug  *debugInfo // nil without usable DWARF
}

func newResolver(file, separate *elfFile) *resolver {
	r := &resolver{
		table:  readSymbols(file, separate),
		unwind: readUnwindTable(file.File),
		stubs:  &stubTable{file: file.File},
	}
	source := file
	if separate != nil && !isSystemRuntime(separate, file.path) {
		source = separate
	}
	survives(func() { r.debug = readDebugInfo(source.File, r.table) })
	return r
}

// resolve leaves Frames empty if nothing names the address.
func (r *resolver) resolve(address uint64) Symbol {
	if stub, ok := r.stubs.find(address); ok {
		return stub
	}
	var symbol Symbol
	raw, extent := r.table.covering(address)
	if raw == "" {
		// Assembly often gives its symbols no size.
		if extent = r.unwind.covering(address); extent.size() != 0 {
			raw = r.table.startingAt(extent.low)
		}
	}
	if r.debug != nil {
		var described span
		if !survives(func() { symbol.Frames, described = r.debug.frames(address, raw) }) {
			r.debug = nil
		}
		if extent.size() == 0 {
			extent = described
		}
	}
	if len(symbol.Frames) == 0 && raw != "" {
		symbol.Frames = []Frame{r.table.frame(raw, r.table.language)}
	}
	symbol.Entry, symbol.Size = extent.low, extent.size()
	return symbol
}

// survives reports whether parse ends without a panic, which debug/elf and
// debug/dwarf do not rule out for malformed files.
func survives(parse func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	parse()
	return true
}

// sectionData returns a section's uncompressed bytes, or nil if it has none to read.
func sectionData(file *elf.File, name string) []byte {
	section := file.Section(name)
	if section == nil {
		return nil
	}
	data, err := section.Data()
	if err != nil {
		return nil
	}
	return data
}
