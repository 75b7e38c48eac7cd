package symbolize

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

const (
	stubSuffix  = "@plt"
	unknownStub = "<plt>"
)

// stubTable names the entries of the procedure linkage table.
type stubTable struct {
	file    *elf.File
	imports map[uint64]uint32 // dynamic symbol index by GOT slot; read on first use
}

func (t *stubTable) find(address uint64) (Symbol, bool) {
	for _, section := range t.file.Sections {
		switch section.Name {
		case ".plt", ".plt.sec", ".plt.got", ".iplt":
			if address-section.Addr < section.Size {
				return t.stub(section, address), true
			}
		}
	}
	return Symbol{}, false
}

func (t *stubTable) stub(section *elf.Section, address uint64) Symbol {
	unknown := Symbol{Frames: []Frame{{Function: unknownStub}}}
	if t.file.Machine != elf.EM_X86_64 || t.file.Class != elf.ELFCLASS64 {
		return unknown
	}
	size := uint64(16)
	if section.Entsize == 8 {
		size = 8
	}
	entry := address - (address-section.Addr)%size
	code := make([]byte, size)
	if !readMapped(t.file, entry, code) {
		return unknown
	}
	// A stub is `[endbr64] [bnd] jmp *slot(%rip)`.
	jump := bytes.TrimPrefix(bytes.TrimPrefix(code, []byte{0xf3, 0x0f, 0x1e, 0xfa}), []byte{0xf2})
	operand, ok := bytes.CutPrefix(jump, []byte{0xff, 0x25})
	if !ok || len(operand) < 4 {
		return unknown
	}
	next := entry + size - uint64(len(operand)) + 4
	raw := t.importAt(next + uint64(int32(binary.LittleEndian.Uint32(operand))))
	if raw == "" {
		return unknown
	}
	return Symbol{Entry: entry, Size: size, Frames: []Frame{newFrame(functionName(raw, languageC)+stubSuffix, raw+stubSuffix)}}
}

// importAt returns the symbol whose address the loader puts in a GOT slot. It
// reads that one symbol, since a large library's whole table takes milliseconds.
func (t *stubTable) importAt(slot uint64) string {
	const relocationSize, maxNameSize = 24, 4096
	if t.imports == nil {
		t.imports = map[uint64]uint32{}
		for _, name := range []string{".rela.plt", ".rela.dyn"} {
			for data := sectionData(t.file, name); len(data) >= relocationSize; data = data[relocationSize:] {
				info := binary.LittleEndian.Uint64(data[8:])
				if kind := elf.R_X86_64(elf.R_TYPE64(info)); kind == elf.R_X86_64_JMP_SLOT || kind == elf.R_X86_64_GLOB_DAT {
					t.imports[binary.LittleEndian.Uint64(data)] = elf.R_SYM64(info)
				}
			}
		}
	}
	symbols, names, index := t.file.Section(".dynsym"), t.file.Section(".dynstr"), t.imports[slot]
	var field [4]byte
	if symbols == nil || names == nil || index == 0 || !readMapped(t.file, symbols.Addr+uint64(index)*elf.Sym64Size, field[:]) {
		return ""
	}
	offset := min(uint64(binary.LittleEndian.Uint32(field[:])), names.Size)
	text := make([]byte, min(maxNameSize, names.Size-offset))
	if !readMapped(t.file, names.Addr+offset, text) {
		return ""
	}
	name, _, _ := bytes.Cut(text, []byte{0})
	return string(name)
}
