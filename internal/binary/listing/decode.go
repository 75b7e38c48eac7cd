package listing

import (
	"bytes"
	"debug/elf"
	"fmt"

	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"
)

// Instruction is one machine instruction, or a stretch of bytes that could not be decoded.
type Instruction struct {
	Address, Size uint64
	Text          string
}

// A decoder returns the first instruction of code and its size, which is 0 if that is unknown.
type decoder func(code []byte, address uint64) (text string, size int)

var decoders = map[elf.Machine]decoder{elf.EM_X86_64: decodeAMD64, elf.EM_AARCH64: decodeARM64}

// Decode disassembles the code at entry. After bytes that it cannot decode it goes on at the next
// address in starts, where an instruction is known to begin, since a guess could invent some.
func Decode(machine elf.Machine, code []byte, entry uint64, starts map[uint64]bool) ([]Instruction, error) {
	decode := decoders[machine]
	if decode == nil {
		return nil, fmt.Errorf("only x86-64 and arm64 code can be disassembled, not %s", machine)
	}
	var instructions []Instruction
	for len(code) > 0 {
		text, size := decode(code, entry)
		if size == 0 {
			size = 1
			for size < len(code) && !starts[entry+uint64(size)] {
				size++
			}
			text = fmt.Sprintf("(%d bytes not decoded)", size)
		}
		instructions = append(instructions, Instruction{entry, uint64(size), text})
		code, entry = code[size:], entry+uint64(size)
	}
	return instructions, nil
}

// misread holds the instructions whose length x86asm gets wrong.
var misread = map[string][]byte{
	"endbr64":    {0xf3, 0x0f, 0x1e, 0xfa},
	"vzeroupper": {0xc5, 0xf8, 0x77},
	"vzeroall":   {0xc5, 0xfc, 0x77},
}

func decodeAMD64(code []byte, address uint64) (string, int) {
	for name, encoding := range misread {
		if bytes.HasPrefix(code, encoding) {
			return name, len(encoding)
		}
	}
	instruction, err := x86asm.Decode(code, 64)
	if err != nil || instruction.Op == 0 {
		return "", 0
	}
	// x86asm drops %rip from the operands of AVX instructions.
	if isAVX := code[0] == 0xc4 || code[0] == 0xc5 || code[0] == 0x62; isAVX {
		for i, argument := range instruction.Args {
			if memory, ok := argument.(x86asm.Mem); ok && memory.Base == 0 && memory.Index == 0 {
				memory.Base = x86asm.RIP
				instruction.Args[i] = memory
			}
		}
	}
	return x86asm.GNUSyntax(instruction, address, nil), instruction.Len
}

func decodeARM64(code []byte, _ uint64) (string, int) {
	const size = 4
	if len(code) < size {
		return "", 0
	}
	instruction, err := arm64asm.Decode(code)
	if err != nil {
		return "(4 bytes not decoded)", size
	}
	return arm64asm.GNUSyntax(instruction), size
}
