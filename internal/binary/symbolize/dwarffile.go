package symbolize

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
	"sort"
	"sync"
)

// dwarfFile is the DWARF of one file.
type dwarfFile struct {
	data  *dwarf.Data
	order binary.ByteOrder
	units []*unit // in file order
	// supplement holds what dwz moved out of this file, or is nil.
	supplement *dwarfFile

	info, lines, strings, addresses, ranges []byte
	// absoluteNames returns the absolute paths that line tables name.
	absoluteNames func() map[string]bool
}

// supplementOffset is a reference to an entry of the supplement.
type supplementOffset dwarf.Offset

// readDWARF lists the units in sections that have names such as "info". Unlike elf.File.DWARF,
// it leaves the bulky location and macro sections unread. Damage leaves it with fewer units.
func readDWARF(section func(name string) []byte, supplement *dwarfFile) *dwarfFile {
	f := &dwarfFile{
		supplement: supplement,
		info:       section("info"), lines: section("line"), strings: section("str"), addresses: section("addr"), ranges: section("ranges"),
	}
	lineStrings := section("line_str")
	f.absoluteNames = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for name := range bytes.SplitSeq(lineStrings, []byte{0}) {
			if bytes.HasPrefix(name, []byte("/")) {
				names[string(name)] = true
			}
		}
		return names
	})
	var err error
	if f.data, err = dwarf.New(section("abbrev"), nil, nil, f.info, f.lines, nil, f.ranges, f.strings); err != nil {
		return f
	}
	for name, data := range map[string][]byte{
		"addr": f.addresses, "line_str": lineStrings, "str_offsets": section("str_offsets"), "rnglists": section("rnglists"),
	} {
		if f.data.AddSection(".debug_"+name, data) != nil {
			return f
		}
	}
	f.order = f.data.Reader().ByteOrder()
	for reader := f.data.Reader(); ; reader.SkipChildren() {
		entry, err := reader.Next()
		if err != nil || entry == nil || entry.Tag == 0 {
			return f
		}
		// A damaged sibling link can lead backwards.
		if len(f.units) > 0 && entry.Offset <= f.units[len(f.units)-1].entry.Offset {
			return f
		}
		f.complete(entry)
		f.units = append(f.units, &unit{file: f, entry: entry, language: unitLanguage(entry), lines: &lineTable{home: f, unit: entry}})
	}
}

// complete gives meaning to the fields that point into the supplement, which package dwarf leaves as numbers.
func (f *dwarfFile) complete(entry *dwarf.Entry) *dwarf.Entry {
	for i := range entry.Field {
		field := &entry.Field[i]
		var offset uint64
		switch number := field.Val.(type) {
		case int64:
			offset = uint64(number)
		case uint32:
			offset = uint64(number)
		case uint64:
			offset = number
		default:
			continue
		}
		switch field.Class {
		case dwarf.ClassReference, dwarf.ClassReferenceAlt:
			field.Val = supplementOffset(offset)
		case dwarf.ClassString, dwarf.ClassStringAlt:
			if f.supplement != nil {
				text, _, _ := bytes.Cut(from(f.supplement.strings, offset), []byte{0})
				field.Val = string(text)
			}
		default:
		}
	}
	return entry
}

// unitAt returns the unit into which a reference leads, or nil.
func (f *dwarfFile) unitAt(reference any) (*unit, dwarf.Offset) {
	switch offset := reference.(type) {
	case supplementOffset:
		if f.supplement != nil {
			return f.supplement.unitAt(dwarf.Offset(offset))
		}
	case dwarf.Offset:
		if i := sort.Search(len(f.units), func(i int) bool { return f.units[i].entry.Offset > offset }); i > 0 {
			return f.units[i-1], offset
		}
	}
	return nil, 0
}

// from returns data from an offset on, which may be past its end.
func from(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }
