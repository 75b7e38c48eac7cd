package symbolize

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// expectNames resolves addresses of a file that holds data, each of which must get some name.
func expectNames(t *testing.T, path string, data []byte, addresses []uint64) error {
	t.Helper()
	check(t, os.WriteFile(path, data, 0o600))
	symbols, problem := resolve(recorded(t, path), addresses)
	for i, symbol := range symbols {
		if len(symbol.Frames) == 0 {
			t.Errorf("%#x has no frame", addresses[i])
		}
		_, _, _ = Code(recorded(t, path), symbol.Entry, symbol.Size)
	}
	return problem
}

func someAddresses(t testing.TB, path string) (some []uint64) {
	t.Helper()
	all := codeAddresses(t, path)
	for part := range slices.Chunk(all, len(all)/24) {
		some = append(some, part[0])
	}
	return some
}

func FuzzELF(f *testing.F) {
	program := compile(f, "cc", "calls.c", "-O2 -g -Wl,-z,noseparate-code")
	addresses, path := someAddresses(f, program), filepath.Join(f.TempDir(), "app")
	f.Add(readFile(f, program))
	f.Add(readFile(f, compile(f, "cc", "calls.c", "-O2 -g -gz -Wl,-z,noseparate-code")))
	f.Fuzz(func(t *testing.T, data []byte) { _ = expectNames(t, path, data, addresses) })
}

// fuzzSections overwrites parts of the named sections, and leaves the file around them sound.
func fuzzSections(f *testing.F, program string, names ...string) {
	f.Helper()
	file, err := elf.Open(program)
	check(f, err)
	check(f, file.Close())
	whole, addresses, path := readFile(f, program), someAddresses(f, program), filepath.Join(f.TempDir(), "app")
	for i := range names {
		f.Add(uint8(i), uint32(8), []byte{0xff, 0xff, 0xff, 0x7f})
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint32, patch []byte) {
		data := slices.Clone(whole)
		if section := file.Section(names[int(which)%len(names)]); section != nil {
			copy(data[section.Offset:][:section.FileSize][uint64(at)%section.FileSize:], patch)
		}
		_ = expectNames(t, path, data, addresses)
	})
}

func FuzzDWARF(f *testing.F) {
	fuzzSections(f, compile(f, "c++", "calls.cc", "-O2 -g"),
		".debug_info", ".debug_abbrev", ".debug_line", ".debug_rnglists", ".debug_str", ".eh_frame", ".eh_frame_hdr", ".symtab", ".rela.plt")
}

func FuzzGoTable(f *testing.F) {
	source, program := filepath.Join(f.TempDir(), "main.go"), filepath.Join(f.TempDir(), "app")
	check(f, os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o600))
	run(f, "go", "build", "-ldflags=-s -w", "-o", program, source)
	fuzzSections(f, program, ".gopclntab")
}

func TestUnfitFilesAreRefused(t *testing.T) {
	dir := t.TempDir()
	check(t, syscall.Mkfifo(dir+"/pipe", 0o600))
	check(t, os.Symlink("loop", dir+"/loop"))
	check(t, os.WriteFile(dir+"/huge", []byte(elf.ELFMAG), 0o600))
	check(t, os.Truncate(dir+"/huge", maxFileSize+1))
	for _, path := range []string{dir, dir + "/pipe", dir + "/loop", dir + "/huge", os.DevNull} {
		if _, problem := resolve(Object{Path: path}, []uint64{1}); problem == nil {
			t.Errorf("%s was read", path)
		}
	}

	program := compile(t, "cc", "calls.c", "-g -gz")
	file, err := elf.Open(program)
	check(t, err)
	check(t, file.Close())
	data := readFile(t, program)
	const fullSizeAt = 8 // in the header of a compressed section
	binary.LittleEndian.PutUint64(data[file.Section(".debug_info").Offset+fullSizeAt:], 1<<30)
	if problem := expectNames(t, dir+"/bomb", data, []uint64{1}); !errors.Is(problem, errTooLarge) {
		t.Errorf("a section that claims a gigabyte gave %v", problem)
	}
}

// A count of 2³⁵ directories or files would ask for more memory than there is.
func TestHugeCountsInALineTableCostOnlyTheLines(t *testing.T) {
	program := compile(t, "cc", "calls.c", "-gdwarf-5")
	file, err := elf.Open(program)
	check(t, err)
	check(t, file.Close())
	whole, addresses, path := readFile(t, program), someAddresses(t, program), filepath.Join(t.TempDir(), "app")
	const headerSize = 64
	for at := range uint64(headerSize) {
		data := slices.Clone(whole)
		binary.PutUvarint(data[file.Section(".debug_line").Offset+at:], 1<<35)
		if problem := expectNames(t, path, data, addresses); problem != nil {
			t.Errorf("a count at byte %d: %v", at, problem)
		}
	}
}
