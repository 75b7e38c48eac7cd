package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

// compileHost builds bypass_host.c, linked to MPI or not, beside its plugin.
func (l *library) compileHost(t *testing.T, hasMPI bool, pluginFlags ...string) string {
	t.Helper()
	flags := []string{"-rdynamic", "-ldl", "-Wl,-rpath,$ORIGIN/plugins", "-Wl,--as-needed"}
	if hasMPI {
		flags[len(flags)-1] = "-Wl,--no-as-needed"
	}
	if l.prefix != "" {
		flags = append(flags, "-Wl,-rpath,"+l.prefix+"../lib") // a run path of our own displaces LD_RUN_PATH
	}
	host := l.compile(t, "bypass_host.c", flags...)
	plugin := l.compile(t, "bypass_plugin.c", append(pluginFlags, "-shared", "-fPIC")...)
	if err := os.Symlink(filepath.Dir(plugin), filepath.Join(filepath.Dir(host), "plugins")); err != nil {
		t.Fatal(err)
	}
	return host
}

func skipIfSanitizing(t *testing.T) {
	if sanitizing {
		t.Skip("AddressSanitizer refuses RTLD_DEEPBIND, and hides who calls dlopen")
	}
}

func TestCallsThatBypassThePreload(t *testing.T) {
	skipIfSanitizing(t)
	fromPlugin := table{"entry": exchanges(1, 4).calls(4), total: exchanges(1, 4).calls(4)}
	eachMPI(t, func(t *testing.T, mpi *library) {
		for _, hasMPI := range []bool{true, false} {
			host := mpi.compileHost(t, hasMPI)
			mpi.record(t, 1, host, "lazy").expect(t, fromPlugin)
			mpi.record(t, 1, host, "now").expect(t, fromPlugin)
			mpi.record(t, 1, host, "handle").expect(t, table{"by_handle": silent().calls(2)})
		}
		mpi.record(t, 1, mpi.compileHost(t, true, "-DRUNS_WHEN_LOADED"), "load").expect(t, fromPlugin)
	})
}

// expectMissing runs a command that must succeed, and checks that reports say what was not recorded.
func (l *library) expectMissing(t *testing.T, words string, env []string, program ...string) {
	t.Helper()
	run := &recording{path: filepath.Join(t.TempDir(), "run.er")}
	c := collect(t, append([]string{"-o", run.path, "--"}, l.launch(t, 1, program...)...)...)
	c.env = slices.Concat(l.env, env)
	c.run(t)
	run.expectReportWarns(t, words)
}

func TestCallsThatCannotBeRecordedAreNoted(t *testing.T) {
	skipIfSanitizing(t)
	eachMPI(t, func(t *testing.T, mpi *library) {
		mpi.expectMissing(t, "bypassed the collector", nil, mpi.compileHost(t, false, "-DRUNS_WHEN_LOADED"), "load")
		host := mpi.compileHost(t, false)
		mpi.expectMissing(t, "dlmopen", nil, host, "namespace")
		mpi.expectMissing(t, "the system refused", []string{mpi.refusing(t)}, host, "now")
	})
}

// refusing returns a variable under which the collector cannot change a library's read-only pages.
func (l *library) refusing(t *testing.T) string {
	return "LD_PRELOAD=" + l.compile(t, "refusing.c", "-shared", "-fPIC", "-ldl", "-Wl,--as-needed")
}

func TestStaticMPIIsNoted(t *testing.T) {
	dir := t.TempDir()
	const text = "int PMPI_Init(void) { return 0; }\nint main(void) { return PMPI_Init(); }\n"
	command{dir: dir, stdin: text, args: []string{testenv.Program(t, "gcc"), "-xc", "-", "-o", "linked"}}.run(t)
	record(t, filepath.Join(dir, "linked")).expectReportWarns(t, "MPI is linked statically into linked")
}

func TestWrappersForAnotherLibraryAreNotUsed(t *testing.T) {
	t.Parallel()
	shown := command{args: []string{debianMPICH.tool(t, "mpicc"), "-show"}}.run(t).stdout
	wrongHeader := "CC=gcc " + regexp.MustCompile(`-I\S+`).FindString(shown) + "/."
	debianOpenMPI.expectMissing(t, "another library's mpi.h", []string{wrongHeader, "WAITALL_CACHE=" + t.TempDir()},
		debianOpenMPI.compile(t, "no_environment.c"))
}

func TestAProgramThatDropsItsEnvironment(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program, want := mpi.compile(t, "no_environment.c"), table{"main": exchanges(2, 8)}
		mpi.record(t, 2, program).expect(t, want)
		// Behind a shell, each process has to ask for its wrappers.
		mpi.recordWith(t, "sh", "-c", strings.Join(mpi.launch(t, 2, program), " ")).expect(t, want)
	})
}

func TestLaunchesHaveDifferentNames(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		launch := strings.Join(mpi.launch(t, 2, mpi.compile(t, "no_environment.c")), " ")
		jobs := mpi.recordWith(t, "sh", "-c", launch+" && "+launch).open(t).Jobs
		if len(jobs) != 2 || jobs[0].Name == jobs[1].Name {
			t.Errorf("the jobs are %+v, want two of different names", jobs)
		}
	})
}

func TestInsideWhereTheLibraryCannotBeChanged(t *testing.T) {
	skipIfSanitizing(t)
	eachMPI(t, func(t *testing.T, mpi *library) {
		args := append([]string{"--inside", "--"}, mpi.launch(t, 3, mpi.compile(t, "ucx.c"))...)
		run := recordIn(t, append([]string{"UCX_TLS=self,sm", "MPIR_CVAR_NOLOCAL=1", mpi.refusing(t)}, mpi.env...), args)
		run.expect(t, table{"MPI_Bcast": silent().calls(3 * 5)})
		// The other libraries keep the words to be changed in writable memory.
		want := map[string]int{`view=missing`: 0}
		if mpi.name == "mpich5" {
			want = map[string]int{`view=missing.*refused`: 3, `inner-`: 0}
		}
		expectUCXEvents(t, run.report(t, "-events"), want)
	})
}
