package symbolize

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const systemDebugDir = "/usr/lib/debug"

// Limits on what is read, since an experiment can name any file. docs/limits.md lists them.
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

// buildID returns the GNU build ID, or nil.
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

// openDebugFile returns the file that holds the debug data stripped from f, or nil.
func openDebugFile(f *elfFile) *elfFile {
	if f.Section(".debug_info") != nil {
		return nil
	}
	if id := f.buildID(); len(id) > 1 {
		path := fmt.Sprintf("%s/.build-id/%x/%x.debug", systemDebugDir, id[:1], id[1:])
		if found := openIf(path, func(c *elfFile) bool { return bytes.Equal(c.buildID(), id) }); found != nil {
			return found
		}
	}
	link := sectionData(f.File, ".gnu_debuglink")
	name, _, _ := bytes.Cut(link, []byte{0})
	checksumAt := align4(uint64(len(name)) + 1)
	resolved, err := filepath.EvalSymlinks(f.path)
	if err != nil || checksumAt+4 > uint64(len(link)) || bytes.ContainsRune(name, '/') {
		return nil
	}
	matches := func(candidate *elfFile) bool {
		sum := crc32.NewIEEE()
		_, err := io.Copy(sum, candidate.handle)
		return err == nil && sum.Sum32() == f.ByteOrder.Uint32(link[checksumAt:])
	}
	home := filepath.Dir(resolved)
	for _, dir := range []string{home, filepath.Join(home, ".debug"), filepath.Join(systemDebugDir, home)} {
		if found := openIf(filepath.Join(dir, string(name)), matches); found != nil {
			return found
		}
	}
	return nil
}

func openIf(path string, matches func(*elfFile) bool) *elfFile {
	file, err := openELF(path)
	if err != nil {
		return nil
	}
	if !matches(file) {
		file.close()
		return nil
	}
	return file
}

var runtimeLibrary = regexp.MustCompile(`^(ld|libc|libm|libmvec|libpthread|libgcc_s|libstdc\+\+)(\.so|-[0-9]|-linux)`)

// isSystemRuntime picks out the debug files whose DWARF is not worth reading:
// every run uses them, and inflating them takes longer than the rest of sealing.
func isSystemRuntime(debug *elfFile, objectPath string) bool {
	return strings.HasPrefix(debug.path, systemDebugDir+"/") && runtimeLibrary.MatchString(filepath.Base(objectPath))
}
