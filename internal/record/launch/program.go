package launch

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/record/handoff"
)

// kind says how a recorder gets into a program.
type kind int

const (
	script    kind = iota // or anything else that is no readable ELF file: its interpreter takes the preload
	dynamic               // takes the preload
	simulated             // has its recorder built in
	static                // takes no preload
	foreign               // for another processor, and so takes none of ours
)

// program is an executable file.
type program struct {
	name string // as the user wrote it
	path string
	kind kind
}

// findProgram looks for a program as a shell does, and fails with a shell's status.
func findProgram(name string) (program, error) {
	path, err := exec.LookPath(name)
	if err == nil || errors.Is(err, exec.ErrDot) {
		if !strings.Contains(path, "/") {
			path = "./" + path
		}
		return program{name: name, path: path, kind: kindOf(path)}, nil
	}
	info, err := os.Stat(name)
	switch {
	case !strings.Contains(name, "/") && err == nil && !info.IsDir():
		err = Errorf(StatusNotFound, "%s: command not found; write ./%[1]s for the file in this directory", name)
	case !strings.Contains(name, "/"):
		err = Errorf(StatusNotFound, "%s: command not found", name)
	case errors.Is(err, fs.ErrNotExist):
		err = Errorf(StatusNotFound, "%s: no such file or directory", name)
	case err != nil:
		err = Errorf(StatusNotExecutable, "%s: %w", name, cause(err))
	case info.IsDir():
		err = Errorf(StatusNotExecutable, "%s is a directory, not a program", name)
	default:
		err = Errorf(StatusNotExecutable, "%s is not executable: permission denied", name)
	}
	return program{}, err
}

// machines holds the ELF name of each processor that collect runs on.
var machines = map[string]elf.Machine{
	"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64, "ppc64le": elf.EM_PPC64, "riscv64": elf.EM_RISCV, "s390x": elf.EM_S390,
}

func kindOf(path string) kind {
	file, err := elf.Open(path)
	if err != nil {
		return script
	}
	defer func() { _ = file.Close() }()
	switch {
	case file.Machine != machines[runtime.GOARCH]:
		return foreign
	case isSimulated(file):
		return simulated
	case slices.ContainsFunc(file.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }):
		return dynamic
	default:
		return static
	}
}

func isSimulated(file *elf.File) bool {
	constants := file.Section(".rodata")
	if constants == nil || file.Section(".go.buildinfo") == nil {
		return false
	}
	data, err := constants.Data()
	return err == nil && handoff.HasSimulatorMark(data)
}

// checkPreloadable explains why the collector cannot be loaded into the program, if it cannot.
func (p program) checkPreloadable() error {
	switch {
	case p.kind == static && filepath.Base(p.path) == "go":
		return fmt.Errorf("%s is statically linked; build your program first, and give collect the result", p.name)
	case p.kind == static:
		return fmt.Errorf("%s is statically linked, so the collector cannot be loaded into it; "+
			"link it dynamically (a Go program must use Waitall's package mpi)", p.name)
	case p.kind == foreign:
		return Errorf(StatusNotExecutable, "%s is built for another processor than %s", p.name, runtime.GOARCH)
	}
	return nil
}

// cause strips the operation and path from an error, for messages that name the file in their own words.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
