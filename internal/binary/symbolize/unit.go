package symbolize

import (
	"cmp"
	"debug/dwarf"
	"slices"
)

// unit is one DWARF compilation unit, or a part that several have in common.
type unit struct {
	file     *dwarfFile
	entry    *dwarf.Entry
	language language
	lines    *lineTable
	// A skeleton leaves its functions to a unit in another file, and is its own whole if that is missing.
	whole, skeleton *unit

	nodes     map[dwarf.Offset]*node // nil until parse
	functions spanIndex[*node]
	copies    map[*node][]*node // built on first use
	// targets holds references to the functions called, by the address of each call's last byte.
	targets map[uint64]any
	jumps   map[*node][]jump // the tail calls of each function
}

// node is a DWARF entry that bears on the name or extent of a function.
type node struct {
	*dwarf.Entry
	unit     *unit
	parent   *node // the enclosing node; lexical blocks are passed over
	children []*node
	spans    []span
}

// jump is a tail call, at some byte of its instruction. Its target is a reference, or nil if it goes through a pointer.
type jump struct {
	address uint64
	target  any
}

// What GCC wrote for call sites before DWARF 5.
const (
	tagGNUCallSite          dwarf.Tag  = 0x4109
	tagGNUCallSiteParameter dwarf.Tag  = 0x410a
	attrGNUTailCall         dwarf.Attr = 0x2115
	attrGNUAllTailCallSites dwarf.Attr = 0x2116
	attrGNUAllCallSites     dwarf.Attr = 0x2117
)

// unitLanguage decodes the DW_LANG constants.
func unitLanguage(entry *dwarf.Entry) language {
	switch code, _ := entry.Val(dwarf.AttrLanguage).(int64); code {
	case 0x04, 0x19, 0x1a, 0x21, 0x2a, 0x2b:
		return languageCPlusPlus
	case 0x07, 0x08, 0x0e, 0x22, 0x23, 0x2d:
		return languageFortran
	case 0x16:
		return languageGo
	}
	return languageC
}

// isDiscarded recognises the addresses that linkers give to code they dropped.
func isDiscarded(address uint64) bool { return address <= 1 || address >= 1<<64-2 }

func codeSpans(data *dwarf.Data, entry *dwarf.Entry) (spans []span) {
	ranges, _ := data.Ranges(entry) // an entry with damaged ranges covers nothing
	for _, r := range ranges {
		if !isDiscarded(r[0]) && r[0] < r[1] {
			spans = append(spans, span{r[0], r[1]})
		}
	}
	return spans
}

// spans returns where an entry's code lies.
func (u *unit) spans(entry *dwarf.Entry) []span {
	if ranges := entry.AttrField(dwarf.AttrRanges); ranges != nil && u.skeleton != nil {
		// Ranges count from the skeleton's address. Package dwarf takes that from an entry that is a unit itself.
		base := dwarf.Field{Attr: dwarf.AttrLowpc, Val: u.skeleton.entry.Val(dwarf.AttrLowpc)}
		entry = &dwarf.Entry{Offset: entry.Offset, Tag: dwarf.TagCompileUnit, Field: []dwarf.Field{base, *ranges}}
	}
	return codeSpans(u.file.data, entry)
}

func (u *unit) parse() {
	if u.nodes != nil {
		return
	}
	u.nodes, u.targets, u.jumps = map[dwarf.Offset]*node{}, map[uint64]any{}, map[*node][]jump{}
	reader := u.file.data.Reader()
	reader.Seek(u.entry.Offset)
	if root, err := reader.Next(); err != nil || root == nil || !root.Children {
		return
	}
	for open := []*node{{Entry: u.entry, unit: u}}; len(open) > 0; {
		entry, err := reader.Next()
		if err != nil || entry == nil {
			// Half a tree could leave out inlined frames, and so misplace lines.
			u.functions = nil
			return
		}
		scope := open[len(open)-1]
		switch entry.Tag {
		case 0:
			open = open[:len(open)-1]
		case dwarf.TagCallSite, tagGNUCallSite:
			u.addCall(u.file.complete(entry), scope)
		case dwarf.TagLexDwarfBlock, dwarf.TagTryDwarfBlock, dwarf.TagCatchDwarfBlock, dwarf.TagVariable, dwarf.TagMember,
			dwarf.TagEnumerator, tagGNUCallSiteParameter, dwarf.TagCallSiteParameter, dwarf.TagImportedDeclaration:
		default:
			scope = u.add(u.file.complete(entry), scope)
		}
		if entry.Children {
			open = append(open, scope)
		}
	}
	u.functions.sort()
}

func (u *unit) add(entry *dwarf.Entry, parent *node) *node {
	n := &node{Entry: entry, unit: u, parent: parent}
	parent.children = append(parent.children, n)
	if entry.Tag != dwarf.TagFormalParameter {
		u.nodes[entry.Offset] = n
	}
	switch entry.Tag {
	case dwarf.TagInlinedSubroutine:
		n.spans = u.spans(entry)
	case dwarf.TagSubprogram:
		n.spans = u.spans(entry)
		for _, s := range n.spans {
			u.functions.add(s, n)
		}
	}
	return n
}

func (u *unit) addCall(site *dwarf.Entry, scope *node) {
	target := cmp.Or(site.Val(dwarf.AttrCallOrigin), site.Val(dwarf.AttrAbstractOrigin))
	address, _ := site.Val(dwarf.AttrCallPC).(uint64)
	if next, ok := cmp.Or(site.Val(dwarf.AttrCallReturnPC), site.Val(dwarf.AttrLowpc)).(uint64); ok {
		address = next - 1
	}
	if site.Val(dwarf.AttrCallTailCall) != true && site.Val(attrGNUTailCall) != true {
		if target != nil {
			u.targets[address] = target
		}
		return
	}
	for scope != nil && scope.Tag != dwarf.TagSubprogram {
		scope = scope.parent
	}
	u.jumps[scope] = append(u.jumps[scope], jump{address, target})
}

// follow returns the node that a reference of this unit leads to, in any unit, or nil.
func (u *unit) follow(reference any) *node {
	to, offset := u.file.unitAt(reference)
	if to == nil {
		return nil
	}
	if to.entry.Val(dwarf.AttrLanguage) == nil && to.nodes == nil {
		to.language = u.language // A common part names none.
	}
	to.parse()
	return to.nodes[offset]
}

// inlinedAt returns the call inlined directly into n that holds address, or nil.
func (n *node) inlinedAt(address uint64) *node {
	for _, child := range n.children {
		if child.Tag == dwarf.TagInlinedSubroutine && child.holds(address) {
			return child
		}
	}
	return nil
}

func (n *node) holds(address uint64) bool {
	return slices.ContainsFunc(n.spans, func(s span) bool { return s.holds(address) })
}

// listsAllJumps reports whether the compiler vouches that a function has no tail calls but those it describes.
func (n *node) listsAllJumps() bool {
	return slices.ContainsFunc([]dwarf.Attr{dwarf.AttrCallAllCalls, dwarf.AttrCallAllTailCalls, attrGNUAllCallSites, attrGNUAllTailCallSites}, n.has)
}

func (n *node) origin() any {
	if reference := n.Val(dwarf.AttrAbstractOrigin); reference != nil {
		return reference
	}
	return n.Val(dwarf.AttrSpecification)
}

func (n *node) number(attribute dwarf.Attr) int64 {
	value, _ := n.Val(attribute).(int64)
	return value
}

func (n *node) has(attribute dwarf.Attr) bool { return n.Val(attribute) != nil }
