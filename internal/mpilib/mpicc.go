package mpilib

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// MpiccVariable names the mpicc to use instead of searching for one.
const MpiccVariable = "WAITALL_MPICC"

// IncludeFlags returns the compiler flags that find this library's mpi.h. They come from an mpicc that links
// this very library. The rest of its command is left, since the compiler that it names may not be installed.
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
		for _, name := range []string{l.debianName("mpicc"), "mpicc"} {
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

func (l *Library) includeFlagsOf(mpicc string) ([]string, error) {
	shown, err := ask(mpicc, "-show")
	if err != nil {
		return nil, err
	}
	command := parseCompileCommand(shown)
	linked := command.linkedFiles(filepath.Dir(l.Path))
	if len(linked) == 0 {
		return nil, fmt.Errorf("%s -show names no installed MPI library", filepath.Base(mpicc))
	}
	if !slices.Contains(linked, l.Path) {
		return nil, fmt.Errorf("it links %s", linked[0])
	}
	return command.includeFlags, nil
}

// compileCommand is what matters of the command that mpicc -show prints.
type compileCommand struct {
	includeFlags []string
	directories  []string // from -L
	libraries    []string // file names, from -l
}

func parseCompileCommand(text string) compileCommand {
	var command compileCommand
	words := splitWords(text)
	for i := 0; i < len(words); i++ {
		for _, option := range []string{"-I", "-isystem", "-L", "-l"} {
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

// splitWords splits at white space outside double quotes, which is as much quoting as mpicc uses.
func splitWords(text string) []string {
	quoted := false
	var words []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (r == ' ' || r == '\t' || r == '\n')
	}) {
		words = append(words, strings.ReplaceAll(word, `"`, ""))
	}
	return words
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
