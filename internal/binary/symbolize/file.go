package symbolize

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Limits on what is read, since an experiment can name any file. docs/reference/limits.md lists them.
const (
	maxFileSize    = 32 << 30
	maxSectionSize = 4 << 30
	// A compressed section may hold freeExpansion bytes, and maxExpansion more for each that it takes.
	freeExpansion = 16 << 20
	maxExpansion  = 100
)

var (
	errDamaged  = errors.New("the file is damaged or not in ELF format")
	errTooLarge = errors.New("the file or one of its sections is over the limit on size")
)

type elfFile struct {
	*elf.File
	path   string
	handle *os.File
	info   fs.FileInfo
}

func openELF(path string) (*elfFile, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("the file no longer exists")
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() == 0: // Reading one of the kernel's files, which have no size, could block.
		return nil, errDamaged
	case info.Size() > maxFileSize:
		return nil, errTooLarge
	}
	handle, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("the file cannot be read: %w", errors.Unwrap(err))
	}
	file := &elfFile{path: path, handle: handle}
	if file.info, err = handle.Stat(); err == nil {
		survives(func() { file.File, err = elf.NewFile(handle) })
	}
	if err != nil || file.File == nil {
		file.close()
		return nil, errDamaged
	}
	if slices.ContainsFunc(file.Sections, isTooLarge) {
		file.close()
		return nil, errTooLarge
	}
	return file, nil
}

func isTooLarge(section *elf.Section) bool {
	if section.Type == elf.SHT_NOBITS {
		return false
	}
	if strings.HasPrefix(section.Name, ".zdebug") {
		section.Open() // This older form tells its full size only once it is opened.
	}
	return max(section.Size, section.FileSize) > maxSectionSize || section.Size > freeExpansion+maxExpansion*section.FileSize
}

func (f *elfFile) close() { _ = f.handle.Close() }

// verify checks that this is the file that the run used.
func (f *elfFile) verify(object Object) error {
	if len(object.BuildID) > 0 {
		if !bytes.Equal(object.BuildID, f.buildID()) {
			return errors.New("the file was rebuilt or replaced since the run (its build ID differs)")
		}
	} else if f.info.Size() != object.Size || f.info.ModTime().UnixNano() != object.ModTime {
		return errors.New("the file was changed since the run (its size or modification time differs)")
	}
	return nil
}

// buildID returns the GNU build ID, or what stands for it in a supplementary file, or nil.
func (f *elfFile) buildID() []byte {
	for _, section := range f.Sections {
		if section.Type == elf.SHT_NOTE {
			if id := f.buildIDNote(section.Open()); id != nil {
				return id
			}
		}
	}
	for _, segment := range f.Progs {
		if segment.Type == elf.PT_NOTE {
			if id := f.buildIDNote(segment.Open()); id != nil {
				return id
			}
		}
	}
	if path, id := f.supplement(); path == "" && len(id) > 0 {
		return id
	}
	return nil
}

func (f *elfFile) buildIDNote(r io.Reader) []byte {
	const headerSize, typeBuildID, maxNotesSize = 12, 3, 1 << 16
	notes, _ := io.ReadAll(io.LimitReader(r, maxNotesSize))
	for len(notes) >= headerSize {
		nameSize, idSize := uint64(f.ByteOrder.Uint32(notes)), uint64(f.ByteOrder.Uint32(notes[4:]))
		start := headerSize + align4(nameSize)
		if start+idSize > uint64(len(notes)) {
			break
		}
		if f.ByteOrder.Uint32(notes[8:]) == typeBuildID && string(notes[headerSize:start]) == "GNU\x00" {
			return notes[start : start+idSize]
		}
		notes = notes[min(start+align4(idSize), uint64(len(notes))):]
	}
	return nil
}

func align4(n uint64) uint64 { return (n + 3) &^ 3 }

// debugSection returns the section of DWARF with a name such as "info", or nil.
func (f *elfFile) debugSection(name string) *elf.Section {
	return cmp.Or(f.Section(".debug_"+name), f.Section(".zdebug_"+name))
}

func (f *elfFile) debugData(name string) []byte { return contents(f.debugSection(name)) }

// hasCode tells an executable or library from a file that holds only its debug data.
func (f *elfFile) hasCode() bool {
	text := f.Section(".text")
	return text == nil || text.Type != elf.SHT_NOBITS
}

// supplement reads .debug_sup. It names the file that holds part of f's debug data, or else says that f is one.
func (f *elfFile) supplement() (path string, id []byte) {
	const pathAt = 3
	data := f.debugData("sup")
	name, rest, _ := bytes.Cut(data[min(pathAt, len(data)):], []byte{0})
	_, n := binary.Uvarint(rest) // the length of what follows
	return string(name), rest[max(n, 0):]
}
