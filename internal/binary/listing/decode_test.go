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

func TestDecodeAVX(t *testing.T) {
	code := []byte{0xc4, 0xe2, 0x7d, 0x19, 0x0d, 0x8d, 0x0e, 0, 0, 0xc5, 0xf8, 0x77, 0x55}
	got, err := Decode(elf.EM_X86_64, code, 0, nil)
	want := []Instruction{{0, 9, "vbroadcastsd 0xe8d(%rip),%ymm1"}, {9, 3, "vzeroupper"}, {12, 1, "push %rbp"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
