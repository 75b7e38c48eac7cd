package symbolize

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"maps"
	"path/filepath"
	"slices"
)

// With -gsplit-dwarf an object keeps only a skeleton of each unit: its lines and its table of
// addresses. The rest is in a .dwo file, or in a .dwp file that packs many. Package dwarf knows
// neither, so each unit is given to it as a file of its own, with every table cut to start at 0.

// What GCC wrote for split units before DWARF 5.
const (
	attrGNUDwoName    dwarf.Attr = 0x2130
	attrGNUDwoID      dwarf.Attr = 0x2131
	attrGNURangesBase dwarf.Attr = 0x2132
	attrGNUAddrBase   dwarf.Attr = 0x2133
)

// splitFiles finds the other halves of an object's skeletons.
type splitFiles struct {
	search *Search
	main   *dwarfFile
	// homes are the paths of the object's files, beside which a package may lie.
	homes    []string
	packages map[string]map[uint64]sections // by path and unit; filled on first use
}

// sections holds the data of one split unit, by names such as "info".
type sections map[string][]byte

func (u *unit) dwoName() string {
	name, _ := cmp.Or(u.entry.Val(dwarf.AttrDwoName), u.entry.Val(attrGNUDwoName)).(string)
	return name
}

func (u *unit) isSkeleton() bool { return u.skeleton == nil && u.dwoName() != "" }

// dwoID returns the hash that ties a skeleton to its other half. In DWARF 5 it ends the unit's header.
func (u *unit) dwoID() uint64 {
	if id, ok := u.entry.Val(attrGNUDwoID).(int64); ok {
		return uint64(id)
	}
	return u.file.order.Uint64(u.file.info[u.entry.Offset-8:])
}

// unit returns the other half of a skeleton, or nil. It may panic on damaged data.
func (s *splitFiles) unit(skeleton *unit) *unit {
	for _, home := range s.homes {
		for _, path := range s.search.places(home + ".dwp") {
			if u := s.join(skeleton, s.pack(path)[skeleton.dwoID()]); u != nil {
				return u
			}
		}
	}
	recorded := skeleton.dwoName()
	if directory, _ := skeleton.entry.Val(dwarf.AttrCompDir).(string); !filepath.IsAbs(recorded) {
		recorded = filepath.Join(directory, recorded)
	}
	paths := s.search.places(recorded)
	for _, home := range s.homes {
		paths = append(paths, filepath.Join(filepath.Dir(home), skeleton.dwoName()), filepath.Join(filepath.Dir(home), filepath.Base(recorded)))
	}
	for _, path := range paths {
		whole, _ := readSplitFile(path)
		if u := s.join(skeleton, whole); u != nil {
			return u
		}
	}
	return nil
}

func readSplitFile(path string) (whole sections, index []byte) {
	file, err := openELF(path)
	if err != nil {
		return nil, nil
	}
	defer file.close()
	whole = sections{}
	for _, name := range []string{"info", "abbrev", "str", "str_offsets", "rnglists"} {
		// With type units there are several sections of a name, and the compilation unit is in the last.
		for _, section := range file.Sections {
			if section.Name == ".debug_"+name+".dwo" {
				whole[name] = contents(section)
			}
		}
	}
	return whole, file.debugData("cu_index")
}

// pack returns the units of a package by their IDs.
func (s *splitFiles) pack(path string) map[uint64]sections {
	if s.packages == nil {
		s.packages = map[string]map[uint64]sections{}
	}
	if _, read := s.packages[path]; !read {
		s.packages[path] = nil
		if whole, index := readSplitFile(path); index != nil {
			survives(func() { s.packages[path] = unpack(whole, index, s.main.order) })
		}
	}
	return s.packages[path]
}

// unpack divides a package by its index: a hash table of IDs and row numbers, then a table of
// offsets and one of sizes, with a row for each unit and a column for each section.
func unpack(whole sections, index []byte, order binary.ByteOrder) map[uint64]sections {
	const headerSize, mostColumns = 16, 16
	word := func(table []byte, i int) int { return int(order.Uint32(table[4*i:])) }
	columns, rows, slots := word(index, 1), word(index, 2), word(index, 3)
	if columns > mostColumns {
		return nil
	}
	names := map[int]string{1: "info", 3: "abbrev", 6: "str_offsets"}
	if order.Uint16(index) == 5 {
		names[8] = "rnglists"
	}
	ids := index[headerSize:]
	numbers := ids[8*slots:]
	offsets := numbers[4*slots:] // its first row says which section each column is of
	sizes := offsets[4*columns*rows:]
	units := map[uint64]sections{}
	for slot := range slots {
		row := word(numbers, slot)
		if row == 0 {
			continue
		}
		part := sections{"str": whole["str"]}
		for column := range columns {
			if name, cell := names[word(offsets, column)], row*columns+column; name != "" {
				part[name] = whole[name][word(offsets, cell):][:word(sizes, cell)]
			}
		}
		units[order.Uint64(ids[8*slot:])] = part
	}
	return units
}

// join returns the unit of part that belongs to a skeleton, or nil.
func (s *splitFiles) join(skeleton *unit, part sections) *unit {
	if len(part["info"]) == 0 {
		return nil
	}
	part = maps.Clone(part)
	addresses, _ := cmp.Or(skeleton.entry.Val(dwarf.AttrAddrBase), skeleton.entry.Val(attrGNUAddrBase)).(int64)
	part["addr"] = from(s.main.addresses, uint64(addresses))
	if skeleton.entry.Tag == dwarf.TagSkeletonUnit {
		// After its length, a table of strings has 4 bytes of header, and one of ranges has 4 more and a count.
		length := 4
		if bytes.HasPrefix(part["info"], []byte{0xff, 0xff, 0xff, 0xff}) {
			length = 12
		}
		part["str_offsets"], part["rnglists"] = from(part["str_offsets"], uint64(length+4)), from(part["rnglists"], uint64(length+8))
	} else {
		ranges, _ := skeleton.entry.Val(attrGNURangesBase).(int64)
		part["ranges"], part["abbrev"] = from(s.main.ranges, uint64(ranges)), withStandardForms(part["abbrev"])
	}
	for _, u := range readDWARF(func(name string) []byte { return part[name] }, nil).units {
		if u.entry.Tag == dwarf.TagCompileUnit && u.dwoID() == skeleton.dwoID() {
			u.skeleton, u.lines = skeleton, skeleton.lines
			return u
		}
	}
	return nil
}

// withStandardForms replaces GCC's forms for indexed addresses and strings by their equals in
// DWARF 5, padded to the same two bytes.
func withStandardForms(abbreviations []byte) []byte {
	standard := map[uint64][]byte{0x1f01: {0x80 | 0x1b, 0}, 0x1f02: {0x80 | 0x1a, 0}}
	abbreviations = slices.Clone(abbreviations)
	rest := abbreviations
	number := func() uint64 {
		value, n := binary.Uvarint(rest)
		if n <= 0 {
			n = len(rest)
		}
		rest = rest[n:]
		return value
	}
	for len(rest) > 0 {
		if number() == 0 {
			continue // the end of a table
		}
		number() // the tag
		number() // whether it has children
		for more := true; more; {
			attribute, at := number(), rest
			form := number()
			copy(at, standard[form])
			more = attribute != 0 || form != 0
		}
	}
	return abbreviations
}
