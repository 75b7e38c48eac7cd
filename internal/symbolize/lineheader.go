package symbolize

import (
	"bytes"
	"encoding/binary"
)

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
