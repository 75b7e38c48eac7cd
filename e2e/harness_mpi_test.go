package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// library is an installation of MPI.
type library struct {
	name           string
	prefix, suffix string   // around the name of each of its programs
	env            []string // for whatever runs with it
}

var (
	// debianOpenMPI is the library that Debian's LAMMPS, HPC Challenge and mpi4py are linked to.
	debianOpenMPI = &library{name: "openmpi", suffix: ".openmpi"}
	debianMPICH   = &library{name: "mpich", suffix: ".mpich"}
)

func libraries() []*library {
	var named []*library
	for _, prefix := range filepath.SplitList(os.Getenv("WAITALL_TEST_MPI")) {
		// Only the compiler that built a Fortran module can read it.
		fortran, err := exec.LookPath(filepath.Join(prefix, "bin", "gfortran"))
		if err != nil {
			fortran = "gfortran"
		}
		named = append(named, &library{
			name:   filepath.Base(prefix),
			prefix: filepath.Join(prefix, "bin") + "/",
			// A relocated installation's wrappers name compilers that are not here, and may set no run path.
			env: []string{
				"OMPI_CC=gcc", "OMPI_CXX=g++", "OMPI_FC=" + fortran,
				"MPICH_CC=gcc", "MPICH_CXX=g++", "MPICH_FC=" + fortran,
				"LD_RUN_PATH=" + filepath.Join(prefix, "lib"),
			},
		})
	}
	if named == nil {
		return []*library{debianOpenMPI, debianMPICH}
	}
	return named
}

// eachMPI runs a subtest for each library.
func eachMPI(t *testing.T, test func(t *testing.T, mpi *library)) {
	for _, mpi := range libraries() {
		t.Run(mpi.name, func(t *testing.T) { test(t, mpi) })
	}
}

// tool returns the path of one of the library's programs, such as mpirun.
func (l *library) tool(t testing.TB, name string) string {
	t.Helper()
	return testenv.Program(t, l.prefix+name+l.suffix)
}

// gcc 12 takes MPICH's MPI_STATUSES_IGNORE for an empty array.
const falseOverflow = "-Wno-stringop-overflow"

var languages = map[string]struct {
	wrapper, compiler string
	flags             []string
}{
	".c":   {"mpicc", "gcc", []string{falseOverflow}},
	".cpp": {"mpicxx", "g++", []string{falseOverflow, "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"}},
	".f90": {"mpif90", "gfortran", nil},
}

// compile builds a source file, optimised and without frame pointers, and returns the path of
// the result. Further flags come last, so they can override the usual ones or name libraries.
func (l *library) compile(t testing.TB, name string, flags ...string) string {
	t.Helper()
	language := languages[filepath.Ext(name)]
	wrapper := l.tool(t, language.wrapper)
	testenv.Program(t, language.compiler)
	dir := t.TempDir()
	program := filepath.Join(dir, strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)))
	command{dir: dir, env: l.env, args: slices.Concat(
		[]string{wrapper, "-O2", "-g", "-Wall", "-Wextra", "-Werror", "-fno-optimize-sibling-calls", "-pthread"},
		language.flags, []string{source(name), "-o", program}, flags)}.run(t)
	return program
}

// compilerWith returns the path of a compiler that has the runtime which the flags ask for. That is often a package of its own.
func compilerWith(t testing.TB, name string, flags ...string) string {
	t.Helper()
	compiler := testenv.Program(t, name)
	link := command{args: slices.Concat([]string{compiler, "-x", "c", "-"}, flags), stdin: "int main(void) { return 0; }"}
	if link.try(t).status != 0 {
		testenv.Missing(t, "the runtime of "+name+" "+strings.Join(flags, " "))
	}
	return compiler
}

// launch returns the command line that starts a program on some ranks.
func (l *library) launch(t testing.TB, ranks int, program ...string) []string {
	t.Helper()
	return append([]string{l.tool(t, "mpirun"), "-np", strconv.Itoa(ranks)}, program...)
}

// record runs `collect -- mpirun -np ranks program...`.
func (l *library) record(t testing.TB, ranks int, program ...string) *recording {
	t.Helper()
	return l.recordWith(t, append([]string{"--"}, l.launch(t, ranks, program...)...)...)
}

// recordWith runs collect with any arguments, in the library's environment.
func (l *library) recordWith(t testing.TB, args ...string) *recording {
	t.Helper()
	return recordIn(t, l.env, args)
}
