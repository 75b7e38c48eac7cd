package symbolize

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"path/filepath"
	"slices"
)

// debugInfo answers from DWARF, parsing a unit only when an address needs it.
type debugInfo struct {
	symbols   *symbolTable
	byAddress spanIndex[*unit]
	names     map[*node]Frame
	split     *splitFiles
	// These are set once a file that holds part of the data has been missed.
	lacksSupplement, lacksSplitUnit bool
}

// readDebugInfo returns nil if the files have no usable DWARF.
func readDebugInfo(found *files, symbols *symbolTable, search *Search) *debugInfo {
	d := &debugInfo{symbols: symbols, names: map[*node]Frame{}}
	var supplement *dwarfFile
	if wanted, ok := supplementOf(found.debug); ok {
		other := search.find(wanted, true)
		defer other.close()
		if d.lacksSupplement = other.symbols == nil; !d.lacksSupplement {
			supplement = readDWARF(other.symbols.debugData, nil)
		}
	}
	file := readDWARF(found.debug.debugData, supplement)
	if len(file.units) == 0 {
		return nil
	}
	d.split = &splitFiles{search: search, main: file, homes: found.homes()}
	for _, u := range file.units {
		for _, s := range codeSpans(file.data, u.entry) {
			d.byAddress.add(s, u)
		}
	}
	d.byAddress.sort()
	return d
}

// described returns the parsed unit that describes the code of u, which is another if u is a skeleton.
func (d *debugInfo) described(u *unit) *unit {
	if u.isSkeleton() && u.whole == nil {
		if !survives(func() { u.whole = d.split.unit(u) }) || u.whole == nil {
			u.whole, d.lacksSplitUnit = u, true
		}
	}
	u = cmp.Or(u.whole, u)
	u.parse()
	return u
}

// functionAt returns the outermost function that holds address, and that piece of it, or nil.
func (d *debugInfo) functionAt(address uint64) (*node, span) {
	for _, found := range d.byAddress.find(address) {
		if functions := d.described(found.value).functions.find(address); len(functions) > 0 {
			return functions[0].value, functions[0].span
		}
	}
	return nil, span{}
}

// frames returns the functions active at address, innermost first, and the
// extent of the outermost. symbol is the one that covers the address, if any.
func (d *debugInfo) frames(address uint64, symbol alias) ([]Frame, span) {
	if function, extent := d.functionAt(address); function != nil {
		return d.inlineChain(function, address, symbol.raw), extent
	}
	for _, found := range d.byAddress.find(address) {
		// Without the rest of a skeleton, a line may be that of any function inlined here.
		if u := found.value; symbol.raw != "" && u.whole != u {
			if at := u.lines.position(address); at.line != 0 {
				return []Frame{at.in(d.symbols.plainFrame(symbol, u.language))}, span{}
			}
		}
	}
	return nil, span{}
}

func (d *debugInfo) inlineChain(function *node, address uint64, raw string) []Frame {
	current, lines := d.outerName(function, raw), function.unit.lines
	if current.Function == "" {
		return nil
	}
	current.Origin = d.origin(function)
	var frames []Frame
	for caller, call := function, function.inlinedAt(address); call != nil; caller, call = call, call.inlinedAt(address) {
		if d.isOwnPart(caller, call) {
			continue
		}
		// A function described in a file that we lack has no name, and is left out.
		if current.Function != "" {
			at := position{lines.file(call.Val(dwarf.AttrCallFile)), int(call.number(dwarf.AttrCallLine))}
			frames = append(frames, at.in(current))
		}
		current = d.name(call)
		current.Origin = d.origin(call)
	}
	if current.Function != "" {
		frames = append(frames, lines.position(address).in(current))
	}
	slices.Reverse(frames)
	return frames
}

// supplementOf names the file into which dwz moved what f has in common with others.
func supplementOf(f *elfFile) (Object, bool) {
	path, id := f.supplement()
	if link := sectionData(f.File, ".gnu_debugaltlink"); link != nil {
		name, rest, _ := bytes.Cut(link, []byte{0})
		path, id = string(name), rest
	}
	if resolved, err := filepath.EvalSymlinks(f.path); err == nil && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(resolved), path)
	}
	return Object{Path: path, BuildID: id}, len(id) > 0
}

// isOwnPart tells a piece that the compiler split from a function and inlined
// back from true recursion: the piece is "called" where the function is declared.
func (d *debugInfo) isOwnPart(caller, call *node) bool {
	if d.declaration(caller) != d.declaration(call) {
		return false
	}
	line, column := call.number(dwarf.AttrCallLine), call.number(dwarf.AttrCallColumn)
	declaredLine, _ := d.inherited(call, dwarf.AttrDeclLine).(int64)
	declaredColumn, _ := d.inherited(call, dwarf.AttrDeclColumn).(int64)
	return line == 0 || line == declaredLine && cmp.Or(column, declaredColumn) == declaredColumn
}

// maxOrigins bounds a chain of origins, which in a damaged file can be a cycle.
const maxOrigins = 8

// origins lists n and the ever more abstract entries that it completes.
func (d *debugInfo) origins(n *node) (chain []*node) {
	for ; n != nil && len(chain) < maxOrigins; n = n.unit.follow(n.origin()) {
		chain = append(chain, n)
	}
	return chain
}

func (d *debugInfo) declaration(n *node) *node {
	chain := d.origins(n)
	return chain[len(chain)-1]
}

// inherited returns an attribute of n or of the nearest origin that has it.
func (d *debugInfo) inherited(n *node, attribute dwarf.Attr) any {
	for _, origin := range d.origins(n) {
		if value := origin.Val(attribute); value != nil {
			return value
		}
	}
	return nil
}
