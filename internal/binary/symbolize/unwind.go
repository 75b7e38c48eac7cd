package symbolize

import (
	"bytes"
	"debug/elf"
	"io"
	"sort"
)

// unwindTable is the search table of .eh_frame_hdr. It survives stripping, and
// lists where each function starts and where its frame description (FDE) lies.
type unwindTable struct {
	file *elf.File
	base uint64 // the address that rows are relative to
	rows []byte
}

const unwindRowSize = 8

func readUnwindTable(file *elf.File) unwindTable {
	// Version 1 with the 4-byte encodings, which is what linkers write.
	header := []byte{1, 0x1b, 0x03, 0x3b}
	const headerSize = 12
	for _, segment := range file.Progs {
		if segment.Type != elf.PT_GNU_EH_FRAME {
			continue
		}
		data, err := io.ReadAll(segment.Open())
		if err == nil && len(data) >= headerSize && bytes.HasPrefix(data, header) {
			size := min(uint64(file.ByteOrder.Uint32(data[8:]))*unwindRowSize, uint64(len(data)-headerSize))
			return unwindTable{file, segment.Vaddr, data[headerSize:][:size]}
		}
	}
	return unwindTable{}
}

// covering returns the extent of the function that holds address, or an empty span.
func (t unwindTable) covering(address uint64) span {
	row := sort.Search(len(t.rows)/unwindRowSize, func(i int) bool {
		return t.relative(t.base, t.rows[i*unwindRowSize:]) > address
	}) - 1
	if row < 0 {
		return span{}
	}
	start := t.relative(t.base, t.rows[row*unwindRowSize:])
	// After its length and its CIE pointer, an FDE has the function's start and size.
	fieldsAt := t.relative(t.base, t.rows[row*unwindRowSize+4:]) + 8
	var fields [8]byte
	if !readMapped(t.file, fieldsAt, fields[:]) || t.relative(fieldsAt, fields[:]) != start {
		return span{}
	}
	if extent := (span{start, start + uint64(t.file.ByteOrder.Uint32(fields[4:]))}); extent.holds(address) {
		return extent
	}
	return span{}
}

func (t unwindTable) relative(base uint64, offset []byte) uint64 {
	return base + uint64(int32(t.file.ByteOrder.Uint32(offset)))
}

// readMapped fills data with the bytes that the file maps at address.
func readMapped(file *elf.File, address uint64, data []byte) bool {
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD && address-segment.Vaddr < segment.Filesz {
			_, err := segment.ReadAt(data, int64(address-segment.Vaddr))
			return err == nil
		}
	}
	return false
}
