package collector

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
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
	command := exec.Command(mpicc, "-E", "header.c")
	command.Dir = t.TempDir()
	const text = "#include <mpi.h>\n#ifdef OPEN_MPI\n#include <mpi-ext.h>\n#endif\n"
	if err := os.WriteFile(filepath.Join(command.Dir, "header.c"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	header, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`\bPMPIX?_\w+`).FindAllString(string(header), -1)
}

func TestPreloadCompilesCleanly(t *testing.T) {
	cc := testenv.Program(t, "cc")
	compile(t, cc, Preload(nil), "-Wl,--no-undefined")
	compile(t, cc, Preload(nil), "-Wl,--no-undefined", "-DWAITALL_PORTABLE")
}

// eachCompiler runs a subtest for Debian's libraries, or for those in WAITALL_TEST_MPI.
func eachCompiler(t *testing.T, test func(t *testing.T, mpicc string)) {
	names := []string{"mpicc.openmpi", "mpicc.mpich"}
	if prefixes := filepath.SplitList(os.Getenv("WAITALL_TEST_MPI")); len(prefixes) > 0 {
		names = nil
		for _, prefix := range prefixes {
			names = append(names, filepath.Join(prefix, "bin", "mpicc"))
		}
		// A relocated installation's wrappers name a compiler that is not here.
		t.Setenv("OMPI_CC", "gcc")
		t.Setenv("MPICH_CC", "gcc")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { test(t, testenv.Program(t, name)) })
	}
}

func TestWrappersMatchEachLibrarysPrototypes(t *testing.T) {
	eachCompiler(t, func(t *testing.T, mpicc string) {
		names := declared(t, mpicc)
		compile(t, mpicc, Wrappers(func(symbol string) bool { return slices.Contains(names, symbol) }))
	})
}
