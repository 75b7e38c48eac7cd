package symbolize

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"path/filepath"
	"strings"
)

// lineTable is a unit's source files and lines. Each is read on first use.
type lineTable struct {
	home *dwarfFile
	unit *dwarf.Entry

	opened bool
	reader *dwarf.LineReader // until the rows are read
	files  []*dwarf.LineFile
	rows   spanIndex[position]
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

func (t *lineTable) open() {
	if t.opened {
		return
	}
	t.opened = true
	offset, ok := t.unit.Val(dwarf.AttrStmtList).(int64)
	if all := t.home.lines; !ok || offset < 0 || offset > int64(len(all)) || !lineCountsFit(all[offset:], t.home.order) {
		return
	}
	reader, err := t.home.data.LineReader(t.unit)
	if err != nil || reader == nil {
		return
	}
	t.reader, t.files = reader, reader.Files()
	directory, _ := t.unit.Val(dwarf.AttrCompDir).(string)
	for _, file := range t.files {
		if file == nil || !filepath.IsAbs(directory) {
			continue
		}
		// In DWARF 5, package dwarf puts the directory before an absolute name too, such as clang writes.
		if rest, inside := strings.CutPrefix(file.Name, directory); inside && t.home.absoluteNames()[rest] {
			file.Name = rest
		} else if !filepath.IsAbs(file.Name) {
			file.Name = filepath.Join(directory, file.Name)
		}
	}
}

// file returns the file that an attribute's value stands for, or nil.
func (t *lineTable) file(value any) *dwarf.LineFile {
	t.open()
	if index, ok := value.(int64); ok && index >= 0 && index < int64(len(t.files)) {
		return t.files[index]
	}
	return nil
}

func (t *lineTable) position(address uint64) position {
	if t.open(); t.reader != nil {
		t.readRows()
	}
	if rows := t.rows.find(address); len(rows) > 0 {
		return rows[0].value
	}
	return position{}
}

func (t *lineTable) readRows() {
	var row dwarf.LineEntry
	previous, discarded := dwarf.LineEntry{EndSequence: true}, false
	for ; t.reader.Next(&row) == nil; previous = row {
		if previous.EndSequence {
			discarded = isDiscarded(row.Address)
		} else if !discarded && row.Address > previous.Address {
			t.rows.add(span{previous.Address, row.Address}, position{previous.File, previous.Line})
		}
	}
	t.rows.sort()
	t.reader = nil
}

// The forms in which a line table gives its directories.
const (
	formString   = 0x08
	formStrp     = 0x0e
	formLineStrp = 0x1f
)

// lineCountsFit reports whether a line table could hold as many directories and files as it claims.
// Package dwarf allocates for a version 5 table's counts unchecked, and no program survives that failing.
func lineCountsFit(table []byte, order binary.ByteOrder) bool {
	header, most, offsetSize := bytes.NewBuffer(table), uint64(len(table)), 4
	number := func() uint64 {
		n, err := binary.ReadUvarint(header)
		if err != nil {
			return most + 1
		}
		return n
	}
	oneByte := func() int {
		b, _ := header.ReadByte() // A cut header fails at the next count.
		return int(b)
	}
	forms := func() (list []uint64) {
		for range oneByte() {
			number() // what the field means
			list = append(list, number())
		}
		return list
	}

	if bytes.Equal(header.Next(4), []byte{0xff, 0xff, 0xff, 0xff}) {
		offsetSize = len(header.Next(8))
	}
	if version := header.Next(2); len(version) < 2 || order.Uint16(version) != 5 {
		return true
	}
	header.Next(2 + offsetSize + 5)  // sizes of addresses and of the header, and the program's constants
	header.Next(max(oneByte()-1, 0)) // lengths of opcodes

	fields, directories := forms(), number()
	if directories > most {
		return false
	}
	for range directories {
		if header.Len() == 0 {
			return false
		}
		for _, form := range fields {
			switch form {
			case formString:
				_, _ = header.ReadBytes(0)
			case formStrp, formLineStrp:
				header.Next(offsetSize)
			default:
				return false
			}
		}
	}
	forms()
	return number() <= most
}
