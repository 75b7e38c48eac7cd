package symbolize

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// exportTable is an object's dynamic symbols as they lie in the file. A process has many objects
// and few names are sought, so going through the bytes is quicker than decoding them.
type exportTable struct{ symbols, names []byte }

// offers reports whether other objects can call a function of this one by a raw symbol.
func (m *Image) offers(raw string) bool {
	if m.exports == nil {
		m.exports = &exportTable{}
		survives(m.readExports)
	}
	if m.exports.symbols != nil {
		return m.exports.has(raw)
	}
	// A debug file has only the full table.
	if m.load(); m.table == nil {
		return false
	}
	entry := m.table.shared(raw)
	return entry != nil && entry.value.binding != elf.STB_LOCAL
}

func (m *Image) readExports() {
	found := m.search.find(m.object, false)
	defer found.close()
	if code := found.code; code != nil && code.Class == elf.ELFCLASS64 && code.ByteOrder == binary.LittleEndian {
		*m.exports = exportTable{sectionData(code.File, ".dynsym"), sectionData(code.File, ".dynstr")}
	}
}

func (t *exportTable) has(raw string) bool {
	const sectionAt = 6
	name := append([]byte(raw), 0)
	for rest := t.symbols; len(rest) >= elf.Sym64Size; rest = rest[elf.Sym64Size:] {
		isDefined := elf.SectionIndex(binary.LittleEndian.Uint16(rest[sectionAt:])) != elf.SHN_UNDEF
		if isDefined && bytes.HasPrefix(from(t.names, uint64(binary.LittleEndian.Uint32(rest))), name) {
			return true
		}
	}
	return false
}
