package listing

import (
	"debug/elf"
	"slices"
	"testing"
)

func TestDecodeResumesAtAKnownInstruction(t *testing.T) {
	// 0x06 is no instruction in 64-bit mode.
	code := []byte{0xf3, 0x0f, 0x1e, 0xfa, 0x55, 0x06, 0x55, 0x55}
	got, err := Decode(elf.EM_X86_64, code, 16, map[uint64]bool{23: true})
	want := []Instruction{{16, 4, "endbr64"}, {20, 1, "push %rbp"}, {21, 2, "(2 bytes not decoded)"}, {23, 1, "push %rbp"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
