package symbolize

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"
)

// debugInfo answers from DWARF, parsing a unit only when an address needs it.
type debugInfo struct {
	data      *dwarf.Data
	lines     []byte // the section of line tables
	order     binary.ByteOrder
	symbols   *symbolTable
	units     []*unit // in file order
	byAddress spanIndex[*unit]
	names     map[*node]Frame
}

// readDebugInfo returns nil if the file has no usable DWARF. Unlike
// elf.File.DWARF, it leaves the bulky location and macro sections unread.
func readDebugInfo(file *elf.File, symbols *symbolTable) *debugInfo {
	section := func(name string) []byte {
		if data := sectionData(file, ".debug_"+name); data != nil {
			return data
		}
		return sectionData(file, ".zdebug_"+name)
	}
	lines := section("line")
	data, err := dwarf.New(section("abbrev"), nil, nil, section("info"), lines, nil, section("ranges"), section("str"))
	if err != nil {
		return nil
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if data.AddSection(".debug_"+name, section(name)) != nil {
			return nil
		}
	}
	d := &debugInfo{data: data, lines: lines, order: data.Reader().ByteOrder(), symbols: symbols, names: map[*node]Frame{}}
	for reader := data.Reader(); ; reader.SkipChildren() {
		entry, err := reader.Next()
		if err != nil || entry == nil || entry.Tag == 0 {
			break
		}
		// A damaged sibling link can lead backwards.
		if len(d.units) > 0 && entry.Offset <= d.units[len(d.units)-1].entry.Offset {
			break
		}
		u := &unit{entry: entry, language: unitLanguage(entry)}
		d.units = append(d.units, u)
		for _, s := range codeSpans(data, entry) {
			d.byAddress.add(s, u)
		}
	}
	d.byAddress.sort()
	return d
}

// frames returns the functions active at address, innermost first, and the
// extent of the outermost. raw is the symbol that covers the address, if any.
func (d *debugInfo) frames(address uint64, raw string) ([]Frame, span) {
	for _, found := range d.byAddress.find(address) {
		u := found.value
		u.parse(d.data)
		u.parseLines(d)
		if functions := u.functions.find(address); len(functions) > 0 {
			return d.inlineChain(u, functions[0].value, address, raw), functions[0].span
		}
		if at := u.position(address); raw != "" && at.line != 0 {
			return []Frame{at.in(d.symbols.frame(raw, u.language))}, span{}
		}
	}
	return nil, span{}
}

func (d *debugInfo) inlineChain(u *unit, function *node, address uint64, raw string) []Frame {
	current := d.outerName(function, raw)
	if current.Function == "" {
		return nil
	}
	var frames []Frame
	for caller, call := function, function.inlinedAt(address); call != nil; caller, call = call, call.inlinedAt(address) {
		if d.isOwnPart(caller, call) {
			continue
		}
		// A function described in a file that we lack has no name, and is left out.
		if current.Function != "" {
			frames = append(frames, u.callSite(call).in(current))
		}
		current = d.name(call)
	}
	if current.Function != "" {
		frames = append(frames, u.position(address).in(current))
	}
	slices.Reverse(frames)
	return frames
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

// follow returns the node that a reference leads to, in any unit, or nil.
// References into a dwz supplementary file have another type, and give nil.
func (d *debugInfo) follow(reference any) *node {
	offset, ok := reference.(dwarf.Offset)
	if !ok {
		return nil
	}
	i := sort.Search(len(d.units), func(i int) bool { return d.units[i].entry.Offset > offset }) - 1
	if i < 0 {
		return nil
	}
	d.units[i].parse(d.data)
	return d.units[i].nodes[offset]
}

// maxOrigins bounds a chain of origins, which in a damaged file can be a cycle.
const maxOrigins = 8

// origins lists n and the ever more abstract entries that it completes.
func (d *debugInfo) origins(n *node) (chain []*node) {
	for ; n != nil && len(chain) < maxOrigins; n = d.follow(n.origin()) {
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
