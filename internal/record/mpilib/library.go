// Package mpilib finds the MPI library that a program loads, and the headers and launcher that belong to it.
// Several libraries are often installed side by side, and they share no ABI, so nothing is taken on its name alone.
package mpilib

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Library is a shared library that implements MPI.
type Library struct {
	Path     string // absolute, with no symbolic links
	Identity string // changes when the file is replaced
	symbols  map[string]bool
}

// Open reads the MPI library at path.
func Open(path string) (*Library, error) {
	path, err := realPath(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a shared library: %w", path, err)
	}
	defer func() { _ = file.Close() }()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, fmt.Errorf("%s is not a shared library: %w", path, err)
	}
	library := &Library{
		Path:     path,
		Identity: fmt.Sprintf("%s %d %d", path, info.Size(), info.ModTime().UnixNano()),
		symbols:  make(map[string]bool, len(symbols)),
	}
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF {
			library.symbols[symbol.Name] = true
		}
	}
	// Tools define MPI_ names too, and some define a few PMPI_ ones, but none needs to replace this query.
	if !library.Exports("PMPI_Init") || !library.Exports("PMPI_Get_version") {
		return nil, fmt.Errorf("%s is not an MPI library with the PMPI profiling interface", path)
	}
	return library, nil
}

// Exports reports whether the library defines a symbol.
func (l *Library) Exports(symbol string) bool { return l.symbols[symbol] }

// isOpenMPI tells Open MPI and its derivatives from the other family, MPICH's.
func (l *Library) isOpenMPI() bool { return l.Exports("ompi_mpi_comm_world") }

// programDirectory returns the bin beside the lib, lib64 or the like under which the library lies.
func (l *Library) programDirectory() string {
	for dir := filepath.Dir(l.Path); dir != "/"; dir = filepath.Dir(dir) {
		if strings.HasPrefix(filepath.Base(dir), "lib") {
			return filepath.Join(dir, "..", "bin")
		}
	}
	return filepath.Join(l.Path, "..", "..", "bin")
}

// debianName returns what Debian calls this library's version of a program such as mpicc.
func (l *Library) debianName(program string) string {
	if l.isOpenMPI() {
		return program + ".openmpi"
	}
	return program + ".mpich"
}

// loadedObject matches a line of the loader's list, such as "libm.so.6 => /lib/libm.so.6 (0x7f00)".
var loadedObject = regexp.MustCompile(`(?m)^\t(?:.*? => )?(.*/.*) \(0x[0-9a-f]+\)$`)

// LoadedBy returns the MPI library that an executable loads at its start, or nil if it loads none.
// It asks the program's own loader, which alone knows every search rule, and runs none of the program.
func LoadedBy(executable string) (*Library, error) {
	executable, err := realPath(executable) // $ORIGIN is the directory of the real file
	if err != nil {
		return nil, err
	}
	loader, err := loaderOf(executable)
	if loader == "" {
		return nil, err
	}
	list, err := ask(loader, "--list", executable)
	if err != nil {
		return nil, err
	}
	for _, match := range loadedObject.FindAllStringSubmatch(list, -1) {
		// Reading the symbols of a hundred other libraries would be slow.
		if !strings.Contains(filepath.Base(match[1]), "mpi") {
			continue
		}
		if library, err := Open(match[1]); err == nil {
			return library, nil
		}
	}
	return nil, nil
}

// loaderOf returns the dynamic loader that an executable names, or "" if it names none.
func loaderOf(executable string) (string, error) {
	file, err := elf.Open(executable)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, err := io.ReadAll(segment.Open())
			return string(bytes.TrimRight(name, "\x00")), err
		}
	}
	return "", nil
}

// ask runs a program, with nothing preloaded, and returns its output. It fails with the program's own complaint.
func ask(program string, arguments ...string) (string, error) {
	command := exec.Command(program, arguments...)
	command.Env = append(os.Environ(), "LD_PRELOAD=")
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return string(output), err
}

func realPath(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = here + "/" + path // Join would drop a ".." that follows a symbolic link
	}
	return filepath.EvalSymlinks(path)
}
