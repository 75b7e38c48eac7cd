package mpilib

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// MpiccVariable names the mpicc to use instead of searching for one.
const MpiccVariable = "WAITALL_MPICC"

// IncludeFlags returns the compiler flags that find and configure this library's mpi.h. They come from an
// mpicc that links this very library. The rest of its command is left, since its compiler may not be installed.
func (l *Library) IncludeFlags() ([]string, error) {
	if mpicc := os.Getenv(MpiccVariable); mpicc != "" {
		flags, err := l.includeFlagsOf(mpicc)
		if err != nil {
			return nil, fmt.Errorf("%s=%s is not the mpicc of %s: %w", MpiccVariable, mpicc, l.Path, err)
		}
		return flags, nil
	}
	var tried []string
	reasons := ""
	for _, dir := range append([]string{l.programDirectory()}, filepath.SplitList(os.Getenv("PATH"))...) {
		for _, name := range l.mpiccNames() {
			mpicc, err := exec.LookPath(filepath.Join(dir, name))
			if err != nil || slices.Contains(tried, mpicc) {
				continue
			}
			flags, err := l.includeFlagsOf(mpicc)
			if err == nil {
				return flags, nil
			}
			if tried = append(tried, mpicc); len(tried) == 1 {
				reasons = fmt.Sprintf(" (not %s: %v)", mpicc, err)
			}
		}
	}
	return nil, fmt.Errorf("found no mpicc for %s%s; install that library's development package, or name its mpicc in %s",
		l.Path, reasons, MpiccVariable)
}

// mpiccNames returns what the library's compiler wrapper may be called, the likeliest first.
func (l *Library) mpiccNames() []string {
	names := []string{l.debianName("mpicc"), "mpicc"}
	if strings.HasPrefix(filepath.Base(l.Path), "libmpi_abi.") {
		names = slices.Insert(names, 0, "mpicc_abi")
	}
	if os.Getenv("CRAYPE_VERSION") != "" {
		names = append(names, crayWrapper)
	}
	return names
}

// crayWrapper is the mpicc of Cray's programming environment.
const crayWrapper = "cc"

func (l *Library) includeFlagsOf(mpicc string) ([]string, error) {
	query, cray := "-show", strings.EqualFold(filepath.Base(mpicc), crayWrapper)
	if cray {
		query = "--cray-print-opts=all"
	}
	shown, err := ask(mpicc, query)
	if err != nil {
		return nil, err
	}
	words, err := shellquote.Split(shown)
	if err != nil {
		return nil, fmt.Errorf("reading what %s %s prints: %w", filepath.Base(mpicc), query, err)
	}
	command := parseCompileCommand(words)
	linked := command.linkedFiles(filepath.Dir(l.Path))
	if len(linked) == 0 {
		return nil, fmt.Errorf("%s %s names no installed MPI library", filepath.Base(mpicc), query)
	}
	// A Cray links the loaded module's release of a library, and runs the system's default release.
	if !slices.ContainsFunc(linked, func(path string) bool { return path == l.Path || cray && filepath.Base(path) == filepath.Base(l.Path) }) {
		return nil, fmt.Errorf("it links %s", linked[len(linked)-1])
	}
	return command.includeFlags, nil
}

// compileCommand is what matters of the command that mpicc -show prints.
type compileCommand struct {
	includeFlags []string // with the macros, since one such as MPI_ABI changes every handle's type
	directories  []string // from -L
	libraries    []string // file names, from -l
}

func parseCompileCommand(shown []string) compileCommand {
	var words []string
	for _, word := range shown {
		if list, forLinker := strings.CutPrefix(word, "-Wl,"); forLinker {
			words = append(words, strings.Split(list, ",")...)
		} else {
			words = append(words, word)
		}
	}
	var command compileCommand
	for i := 0; i < len(words); i++ {
		for _, option := range []string{"-I", "-isystem", "-D", "-U", "-L", "-l"} {
			value, ok := strings.CutPrefix(words[i], option)
			if !ok {
				continue
			}
			if value == "" && i+1 < len(words) {
				i++
				value = words[i]
			}
			switch option {
			case "-L":
				command.directories = append(command.directories, value)
			case "-l":
				command.libraries = append(command.libraries, "lib"+value+".so")
			default:
				command.includeFlags = append(command.includeFlags, option+value)
			}
			break
		}
	}
	return command
}

// linkedFiles returns the real paths of the MPI libraries that the command links. A command with no -L
// relies on the linker's own directories, for which systemDirectory stands.
func (c compileCommand) linkedFiles(systemDirectory string) []string {
	directories := c.directories
	if len(directories) == 0 {
		directories = []string{systemDirectory}
	}
	var files []string
	for _, name := range c.libraries {
		for _, dir := range directories {
			if path, err := realPath(filepath.Join(dir, name)); err == nil && strings.Contains(name, "mpi") {
				files = append(files, path)
				break
			}
		}
	}
	return files
}
