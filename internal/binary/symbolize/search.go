package symbolize

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"path/filepath"
	"slices"
	"sync"
)

const systemDebugDir = "/usr/lib/debug"

// Search says where else than at its recorded path an object's files may be. Every field may be
// nil. Wherever a file is found, it counts only if it is of the recorded build.
type Search struct {
	// Places returns the paths to try for a recorded one, which is among them.
	Places func(recorded string) []string
	// Files may be of any object, whatever their names.
	Files []string
	// Fetch returns the path of a build's "debuginfo" or "executable" from afar, or "".
	Fetch func(buildID []byte, kind string) string

	once    sync.Once
	byBuild map[string][]string // Files by build ID
}

func (s *Search) places(recorded string) []string {
	if s.Places == nil {
		return []string{recorded}
	}
	return s.Places(recorded)
}

func (s *Search) filesOf(buildID []byte) []string {
	s.once.Do(func() {
		s.byBuild = map[string][]string{}
		for _, path := range s.Files {
			if file, err := openELF(path); err == nil {
				survives(func() {
					id := string(file.buildID())
					s.byBuild[id] = append(s.byBuild[id], path)
				})
				file.close()
			}
		}
	})
	return s.byBuild[string(buildID)]
}

// files are the best that a search found of one build. Each may be nil, and they may be the same.
type files struct {
	object Object
	// symbols has the largest symbol table, and is nil only if all are.
	code, symbols, debug *elfFile
	// problem is why the file at the recorded path is of no use.
	problem error

	open  []*elfFile
	tried map[string]bool
}

// find looks for an object's code and, if wanted, for its debug data, until it has them. The order
// is GDB's: the object itself, folders of build IDs, the object's link to a debug file, and servers.
func (s *Search) find(object Object, wantDebug bool) *files {
	f := &files{object: object, tried: map[string]bool{}}
	done := func() bool { return wantDebug && f.debug != nil || !wantDebug && f.code != nil }
	try := func(paths []string, check func(*elfFile) error) {
		for _, path := range paths {
			if !done() {
				_ = f.try(path, check) // Only the recorded path is expected to serve.
			}
		}
	}
	isRecorded := func(file *elfFile) error { return file.verify(object) }
	f.problem = f.try(object.Path, isRecorded)
	for _, path := range append([]string{object.Path}, object.Copies...) {
		try(s.places(path), isRecorded)
	}
	id := object.BuildID
	if len(id) == 0 && f.code != nil {
		id = f.code.buildID()
	}
	hasID := func(file *elfFile) error { return file.verify(Object{BuildID: id}) }
	if len(id) > 1 && !done() {
		name := fmt.Sprintf(".build-id/%x/%x", id[:1], id[1:])
		for _, name := range []string{name + ".debug", name} {
			try(slices.Concat(s.places(filepath.Join(systemDebugDir, name)), s.places(name)), hasID)
		}
	}
	if f.code != nil && !done() {
		paths, check := f.linked()
		for _, path := range paths {
			try(s.places(path), check)
		}
	}
	if len(id) > 0 && !done() {
		try(s.places(object.Path+".debug"), hasID)
		try(s.filesOf(id), hasID)
		for _, kind := range []string{"debuginfo", "executable"} {
			if s.Fetch != nil && !done() && (kind == "debuginfo" || f.symbols == nil) {
				try([]string{s.Fetch(id, kind)}, hasID)
			}
		}
	}
	return f
}

func (f *files) try(path string, check func(*elfFile) error) error {
	if f.tried[path] {
		return nil
	}
	file, err := openELF(path)
	if err != nil {
		f.tried[path] = true
		return err
	}
	if err := check(file); err != nil {
		file.close()
		return err
	}
	f.open, f.tried[path] = append(f.open, file), true
	if f.code == nil && file.hasCode() {
		f.code = file
	}
	if f.symbols == nil || symbolTableSize(file) > symbolTableSize(f.symbols) {
		f.symbols = file
	}
	if f.debug == nil && file.debugSection("info") != nil {
		f.debug = file
	}
	return nil
}

// linked returns the places of the debug file that the code names, and how to know it.
func (f *files) linked() (paths []string, check func(*elfFile) error) {
	link := sectionData(f.code.File, ".gnu_debuglink")
	name, _, _ := bytes.Cut(link, []byte{0})
	checksumAt := align4(uint64(len(name)) + 1)
	if checksumAt+4 > uint64(len(link)) || bytes.ContainsRune(name, '/') {
		return nil, nil
	}
	for _, path := range f.homes() {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		home := filepath.Dir(path)
		for _, dir := range []string{home, filepath.Join(home, ".debug"), filepath.Join(systemDebugDir, home)} {
			paths = append(paths, filepath.Join(dir, string(name)))
		}
	}
	return paths, func(file *elfFile) error {
		if len(f.object.BuildID) > 0 && file.buildID() != nil {
			return file.verify(f.object)
		}
		sum := crc32.NewIEEE()
		if _, err := io.Copy(sum, file.handle); err != nil || sum.Sum32() != f.code.ByteOrder.Uint32(link[checksumAt:]) {
			return cmp.Or(err, errDamaged)
		}
		return nil
	}
}

// homes returns the paths at which the object was recorded and found.
func (f *files) homes() []string {
	paths := []string{f.object.Path}
	for _, file := range f.open {
		paths = append(paths, file.path)
	}
	return slices.Compact(paths)
}

func symbolTableSize(file *elfFile) uint64 {
	if table := file.Section(".symtab"); table != nil {
		return table.Size
	}
	return 0
}

func (f *files) detail() (detail Detail) {
	if f.symbols != nil {
		detail.Symbols = symbolTableSize(f.symbols) + 1
	}
	if f.debug != nil {
		detail.Debug = WholeDebug
	}
	return detail
}

func (f *files) close() {
	for _, file := range f.open {
		file.close()
	}
}
