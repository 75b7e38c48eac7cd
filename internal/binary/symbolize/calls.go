package symbolize

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"strings"
)

// DWARF does not name the target of every direct call: unoptimised code has no records of calls,
// and GCC's omit many constructors. The instruction tells, where the code is at hand.

// callTarget is what a direct call enters: a function of the same object, or else one that it imports.
type callTarget struct {
	entry    uint64
	imported string
}

// noteCall remembers the target of the direct call that ends with the byte at last, if there is one.
func (m *Image) noteCall(stubs *stubTable, last uint64) {
	target, ok := directTarget(stubs.file, last)
	if !ok {
		return
	}
	// Other bytes may look like a call, but not like one to the very start of a function.
	if stub, isStub := stubs.find(target); isStub && stub.Entry == target {
		frame := stub.Frames[0]
		m.calls[last] = callTarget{imported: strings.TrimSuffix(cmp.Or(frame.Linkage, frame.Function), stubSuffix)}
	} else if symbol, extent := m.table.covering(target); symbol.raw != "" && extent.low == target {
		m.calls[last] = callTarget{entry: target}
	}
}

func directTarget(file *elf.File, last uint64) (target uint64, ok bool) {
	var code [7]byte
	if !readMapped(file, last+1-uint64(len(code)), code[:]) {
		return 0, false
	}
	word := int32(binary.LittleEndian.Uint32(code[3:]))
	switch file.Machine {
	case elf.EM_X86_64:
		const call = 0xe8
		isIndexed := code[0] == 0xff && code[1]&0x3f == 0x14 // a call through a table, which may end alike
		return last + 1 + uint64(word), code[2] == call && !isIndexed
	case elf.EM_AARCH64:
		const branchAndLink = 0b100101
		return last - 3 + uint64(word<<6>>4), last%4 == 3 && uint32(word)>>26 == branchAndLink
	default:
		return 0, false
	}
}
