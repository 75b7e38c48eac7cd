package mpilib

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func compile(t *testing.T, compiler, output, code string, arguments ...string) string {
	t.Helper()
	source := write(t, output+".c", code)
	command := exec.Command(testenv.Program(t, compiler), append([]string{source, "-o", output}, arguments...)...)
	if text, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return output
}

// install makes a prefix that holds a stand-in for an MPI library, and returns the library's path.
func install(t *testing.T, name string) (prefix, library string) {
	t.Helper()
	prefix, err := realPath(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	prefix = filepath.Join(prefix, name)
	return prefix, compile(t, "cc", prefix+"/lib/libmpi.so", "void PMPI_Init(void) {} void PMPI_Get_version(void) {}", "-shared", "-fPIC")
}

func TestLoadedByFollowsTheLoader(t *testing.T) {
	prefix, first := install(t, "an mpi")
	_, second := install(t, "other")
	lib := prefix + "/lib"
	compile(t, "cc", lib+"/libsolver_mpi.so", "void PMPI_Init(void); void solve(void) { PMPI_Init(); }",
		"-shared", "-fPIC", "-L"+lib, "-lmpi", "-Wl,--enable-new-dtags,-rpath,$ORIGIN")
	app := compile(t, "cc", prefix+"/bin/app", "void solve(void); int main(void) { solve(); }",
		"-L"+lib, "-lsolver_mpi", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../lib")
	link := filepath.Join(t.TempDir(), "app")
	if err := os.Symlink(app, link); err != nil {
		t.Fatal(err)
	}
	for searchPath, want := range map[string]string{"": first, filepath.Dir(second): second} {
		t.Setenv("LD_LIBRARY_PATH", searchPath)
		if library, err := LoadedBy(link); err != nil || library == nil || library.Path != want {
			t.Errorf("LD_LIBRARY_PATH=%s: got %v, %v; want %s", searchPath, library, err, want)
		}
	}
	if library, err := LoadedBy("/bin/sh"); library != nil || err != nil {
		t.Errorf("/bin/sh: got %v, %v", library, err)
	}
}

func TestMpiccMustBelongToTheLibrary(t *testing.T) {
	prefix, path := install(t, "an mpi")
	other, _ := install(t, "other")
	library, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	mpicc := func(prefix string) string {
		return write(t, prefix+"/bin/mpicc", "#!/bin/sh\necho 'absent-cc -I\""+prefix+"/include\" -pthread -L\""+prefix+"/lib\" -lmpi -lm'")
	}
	refused := func(want string) {
		t.Helper()
		if _, err := library.IncludeFlags(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	t.Setenv(MpiccVariable, "")
	t.Setenv("PATH", other+"/bin")
	refused("found no mpicc for " + path)
	wrong := mpicc(other)
	refused("it links " + other)

	mpicc(prefix)
	if flags, err := library.IncludeFlags(); err != nil || !slices.Equal(flags, []string{"-I" + prefix + "/include"}) {
		t.Errorf("got %q, %v", flags, err)
	}
	t.Setenv(MpiccVariable, wrong)
	refused("is not the mpicc of " + path)
}

func TestLibrariesSideBySide(t *testing.T) {
	for _, name := range []string{"openmpi", "mpich"} {
		t.Run(name, func(t *testing.T) {
			app := compile(t, "mpicc."+name, t.TempDir()+"/app", "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }")
			library, err := LoadedBy(app)
			if library == nil {
				t.Fatalf("no library: %v", err)
			}
			if !library.Exports("MPI_Send") || library.Exports("malloc") {
				t.Error("Exports does not tell defined symbols from used ones")
			}
			if flags, err := library.IncludeFlags(); err != nil || !strings.Contains(flags[0], name) {
				t.Errorf("got flags %q, %v", flags, err)
			}
			if command, err := library.LaunchCommand(3); err != nil || filepath.Base(command[0]) != "mpiexec."+name {
				t.Errorf("got command %q, %v", command, err)
			}
			if own := OfLauncher(testenv.Program(t, "mpirun."+name)); own == nil || own.Path != library.Path {
				t.Errorf("the launcher's library is not %s", library.Path)
			}
		})
	}
}
