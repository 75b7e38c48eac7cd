// Package symbolize names the code at addresses of an ELF object.
//
// It asks DWARF first, then the symbol tables, then the unwind table, which
// knows where functions begin but not what they are called. Where a source is
// absent or damaged the next one answers, so a name may be vague but not wrong.
package symbolize

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// Object is an executable or shared library as the recorder saw it.
type Object struct {
	Path string
	// Copies are the other paths at which processes found the same build.
	Copies  []string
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
	Origin   Origin
}

// Symbol describes the code at an address.
type Symbol struct {
	// Entry and Size bound the outermost function, or the piece of it that
	// holds the address if the compiler split it. They are 0 if unknown.
	Entry, Size uint64
	// Frames has the innermost inlined function first, and is never empty.
	Frames []Frame
}

// Nameless starts what stands for the name of a function that has none.
const Nameless = "<static>@"

// Detail says how much the files of an object had to tell.
type Detail struct {
	Debug Debug
	// Symbols is one more than the size of the symbol table, or 0 if there was no file.
	Symbols uint64
}

// Debug says how much debug data there was.
type Debug uint64

// The amounts of debug data.
const (
	NoDebug Debug = iota
	PartDebug
	WholeDebug
)

// Exceeds reports whether d has anything that other lacks.
func (d Detail) Exceeds(other Detail) bool { return d.Debug > other.Debug || d.Symbols > other.Symbols }

// Image is an object with what has been read of it. It holds no file open, and is not safe for concurrent use.
type Image struct {
	object Object
	search *Search

	read    bool
	detail  Detail
	table   *symbolTable // nil without a file
	debug   *debugInfo   // nil without usable DWARF
	exports *exportTable
	calls   map[uint64]callTarget // at the addresses that were resolved
}

// NewImage reads nothing yet. Without a search, only the recorded path and the system's debug files count.
func NewImage(object Object, search *Search) *Image {
	return &Image{object: object, search: cmp.Or(search, &Search{}), calls: map[uint64]callTarget{}}
}

// Offered returns the most that reading the image could give, at the cost of finding its files.
func (m *Image) Offered() (detail Detail) {
	survives(func() {
		found := m.search.find(m.object, true)
		defer found.close()
		detail = found.detail()
	})
	return detail
}

// Detail returns what reading the image gave, and false if nothing has needed that.
func (m *Image) Detail() (Detail, bool) {
	detail := m.detail
	if m.debug != nil && (m.debug.lacksSupplement || m.debug.lacksSplitUnit) {
		detail.Debug = PartDebug
	}
	return detail, m.read
}

// Resolve returns one Symbol for each ELF virtual address. If no file of the recorded
// build can be read, the symbols show only address and object, and problem says why.
func (m *Image) Resolve(addresses []uint64) (symbols []Symbol, problem error) {
	symbols, path := make([]Symbol, len(addresses)), m.object.Path
	m.read = true
	if m.object.hasNoFile() {
		m.detail.Debug = WholeDebug
		for i := range symbols {
			symbols[i].Frames = []Frame{{Function: "<" + strings.Trim(path, "[]") + ">"}}
		}
		return symbols, nil
	}
	if !survives(func() { problem = m.resolve(addresses, symbols) }) {
		problem = errDamaged
	}
	for i := range symbols {
		if symbol := &symbols[i]; len(symbol.Frames) == 0 {
			start := addresses[i]
			if symbol.Size != 0 {
				start = symbol.Entry
			}
			symbol.Frames = []Frame{{Function: fmt.Sprintf("%s%#x (<%s>)", Nameless, start, filepath.Base(path))}}
		}
	}
	return symbols, problem
}

func (o Object) hasNoFile() bool {
	return strings.HasPrefix(o.Path, "[") && strings.HasSuffix(o.Path, "]")
}

func (m *Image) load() {
	if !m.read {
		_, _ = m.Resolve(nil) // Detail tells of a file that is missing.
	}
}

func (m *Image) resolve(addresses []uint64, symbols []Symbol) error {
	found := m.search.find(m.object, true)
	defer found.close()
	code := cmp.Or(found.code, found.symbols)
	if code == nil {
		return found.problem
	}
	m.detail, m.table = found.detail(), readSymbols(code, found.symbols)
	// Every run uses these, and inflating their DWARF takes longer than the rest of sealing.
	if found.debug != nil && (found.debug == found.code || !IsSystemRuntime(m.object.Path)) {
		survives(func() { m.debug = readDebugInfo(found, m.table, m.search) })
	}
	stubs, unwind := &stubTable{file: code.File}, readUnwindTable(code.File)
	for i, address := range addresses {
		var isStub bool
		if symbols[i], isStub = stubs.find(address); !isStub {
			symbols[i] = m.describe(address, unwind)
		}
		if m.debug != nil && found.code != nil {
			m.noteCall(stubs, address)
		}
	}
	return nil
}

// describe leaves Frames empty if nothing names the address.
func (m *Image) describe(address uint64, unwind unwindTable) Symbol {
	var symbol Symbol
	name, extent := m.table.covering(address)
	if name.raw == "" {
		// Assembly often gives its symbols no size.
		if extent = unwind.covering(address); extent.size() != 0 {
			name = m.table.startingAt(extent.low)
		}
	}
	if m.debug != nil {
		var described span
		if !survives(func() { symbol.Frames, described = m.debug.frames(address, name) }) {
			m.debug = nil
		}
		if extent.size() == 0 {
			extent = described
		}
	}
	if len(symbol.Frames) == 0 && name.raw != "" {
		symbol.Frames = []Frame{m.table.plainFrame(name, m.table.language)}
	}
	for i := range symbol.Frames {
		symbol.Frames[i].markIfCut()
	}
	symbol.Entry, symbol.Size = extent.low, extent.size()
	return symbol
}

var runtimeLibrary = regexp.MustCompile(`^(ld|libc|libm|libmvec|libpthread|libgcc_s|libstdc\+\+)(\.so|-[0-9]|-linux)`)

// IsSystemRuntime reports whether a path is that of the loader, or the library of C or C++.
func IsSystemRuntime(path string) bool { return runtimeLibrary.MatchString(filepath.Base(path)) }

// survives reports whether parse ends without a panic, which debug/elf and
// debug/dwarf do not rule out for malformed files.
func survives(parse func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	parse()
	return true
}

func sectionData(file *elf.File, name string) []byte { return contents(file.Section(name)) }

// contents returns a section's uncompressed bytes, or nil if it has none to read.
func contents(section *elf.Section) []byte {
	if section == nil {
		return nil
	}
	data, err := section.Data()
	if err != nil {
		return nil
	}
	return data
}
