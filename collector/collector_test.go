package collector

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testenv"
)

var strict = []string{"-Wall", "-Wextra", "-Werror", "-DWAITALL_CHECK_PROTOTYPES"}

func compile(t *testing.T, compiler string, source Source, more ...string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range source.Files {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command(compiler, slices.Concat(strict, source.Arguments, more, []string{"-o", "out.so"})...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

// declared returns the profiling names in a library's mpi.h.
func declared(t *testing.T, mpicc string) []string {
	t.Helper()
	command := exec.Command(mpicc, "-E", "-x", "c", "-")
	command.Stdin = strings.NewReader("#include <mpi.h>\n")
	header, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`\bPMPI_\w+`).FindAllString(string(header), -1)
}

func TestPreloadCompilesCleanly(t *testing.T) {
	cc := testenv.Program(t, "cc")
	compile(t, cc, Preload(nil), "-Wl,--no-undefined")
	compile(t, cc, Preload(nil), "-Wl,--no-undefined", "-DWAITALL_PORTABLE")
}

func TestWrappersMatchEachLibrarysPrototypes(t *testing.T) {
	for _, name := range []string{"mpicc.openmpi", "mpicc.mpich"} {
		t.Run(name, func(t *testing.T) {
			mpicc := testenv.Program(t, name)
			names := declared(t, mpicc)
			compile(t, mpicc, Wrappers(func(symbol string) bool { return slices.Contains(names, symbol) }))
		})
	}
}
