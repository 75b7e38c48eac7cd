package symbolize

import (
	"debug/dwarf"
	"path/filepath"
)

// unit is one DWARF compilation unit.
type unit struct {
	entry    *dwarf.Entry
	language language

	nodes     map[dwarf.Offset]*node // nil until parse
	functions spanIndex[*node]
	copies    map[*node]uint64 // where declarations have code of their own; built on first use

	linesParsed bool
	lines       spanIndex[position]
	files       []*dwarf.LineFile
}

// node is a DWARF entry that bears on the name or extent of a function.
type node struct {
	*dwarf.Entry
	unit     *unit
	parent   *node // the enclosing node; lexical blocks are passed over
	children []*node
	spans    []span
}

type position struct {
	file *dwarf.LineFile
	line int
}

func (p position) in(frame Frame) Frame {
	if p.file != nil {
		frame.File, frame.Line = p.file.Name, p.line
	}
	return frame
}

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

func (u *unit) parse(data *dwarf.Data) {
	if u.nodes != nil {
		return
	}
	u.nodes = map[dwarf.Offset]*node{}
	reader := data.Reader()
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
		case dwarf.TagLexDwarfBlock, dwarf.TagTryDwarfBlock, dwarf.TagCatchDwarfBlock, dwarf.TagVariable, dwarf.TagMember,
			dwarf.TagEnumerator, dwarf.TagCallSite, dwarf.TagCallSiteParameter, dwarf.TagImportedDeclaration:
		default:
			scope = u.add(data, entry, scope)
		}
		if entry.Children {
			open = append(open, scope)
		}
	}
	u.functions.sort()
}

func (u *unit) add(data *dwarf.Data, entry *dwarf.Entry, parent *node) *node {
	n := &node{Entry: entry, unit: u, parent: parent}
	parent.children = append(parent.children, n)
	if entry.Tag != dwarf.TagFormalParameter {
		u.nodes[entry.Offset] = n
	}
	switch entry.Tag {
	case dwarf.TagInlinedSubroutine:
		n.spans = codeSpans(data, entry)
	case dwarf.TagSubprogram:
		for _, s := range codeSpans(data, entry) {
			u.functions.add(s, n)
		}
	}
	return n
}

func (u *unit) parseLines(d *debugInfo) {
	if u.linesParsed {
		return
	}
	u.linesParsed = true
	offset, ok := u.entry.Val(dwarf.AttrStmtList).(int64)
	if !ok || offset < 0 || offset > int64(len(d.lines)) || !lineCountsFit(d.lines[offset:], d.order) {
		return
	}
	reader, err := d.data.LineReader(u.entry)
	if err != nil || reader == nil {
		return
	}
	var row dwarf.LineEntry
	previous, discarded := dwarf.LineEntry{EndSequence: true}, false
	for ; reader.Next(&row) == nil; previous = row {
		if previous.EndSequence {
			discarded = isDiscarded(row.Address)
		} else if !discarded && row.Address > previous.Address {
			u.lines.add(span{previous.Address, row.Address}, position{previous.File, previous.Line})
		}
	}
	u.lines.sort()
	u.files = reader.Files()
	directory, _ := u.entry.Val(dwarf.AttrCompDir).(string)
	for _, file := range u.files {
		if file != nil && filepath.IsAbs(directory) && !filepath.IsAbs(file.Name) {
			file.Name = filepath.Join(directory, file.Name)
		}
	}
}

func (u *unit) position(address uint64) position {
	if rows := u.lines.find(address); len(rows) > 0 {
		return rows[0].value
	}
	return position{}
}

func (u *unit) callSite(call *node) position {
	index, ok := call.Val(dwarf.AttrCallFile).(int64)
	if !ok || index < 0 || index >= int64(len(u.files)) {
		return position{}
	}
	return position{u.files[index], int(call.number(dwarf.AttrCallLine))}
}

// inlinedAt returns the call inlined directly into n that holds address, or nil.
func (n *node) inlinedAt(address uint64) *node {
	for _, child := range n.children {
		for _, s := range child.spans {
			if s.holds(address) {
				return child
			}
		}
	}
	return nil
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
