package e2e

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/testenv"
)

// An openMP is a compiler with a runtime.
type openMP struct {
	name, c, cxx string
	flags        []string
}

var (
	gccOnLibgomp  = openMP{"gcc", "gcc", "g++", []string{"-fopenmp", "-DON_LIBGOMP"}}
	gccOnLibomp   = openMP{"gcc on libomp", "gcc", "g++", []string{"-fopenmp", "-l:libomp.so.5"}}
	clangOnLibomp = openMP{"clang", "clang", "clang++", []string{"-fopenmp", "-Wno-unknown-warning-option", "-Wno-unknown-attributes", "-fno-inline"}}
)

func (o openMP) compile(t *testing.T, name string, flags ...string) string {
	t.Helper()
	mpi := *debianOpenMPI
	mpi.env = []string{"OMPI_CC=" + compilerWith(t, o.c, o.flags...), "OMPI_CXX=" + testenv.Program(t, o.cxx)}
	return mpi.compile(t, "openmp/"+name, slices.Concat([]string{"-Wl,--as-needed"}, o.flags, flags)...)
}

func eachOpenMP(t *testing.T, test func(t *testing.T, o openMP)) {
	for _, o := range []openMP{gccOnLibgomp, gccOnLibomp, clangOnLibomp} {
		t.Run(o.name, func(t *testing.T) { test(t, o) })
	}
}

// callPaths counts the calls of MPI_Sendrecv_replace by their functions, from main on if that is among them.
func (r *recording) callPaths(t *testing.T, commands ...string) map[string]int {
	t.Helper()
	paths := map[string]int{}
	for line := range strings.Lines(r.report(t, append(commands, "-events")...)) {
		if stack, _, found := strings.Cut(line, ">MPI_Sendrecv_replace"); found && strings.Contains(line, " call ") {
			paths[framePlace.ReplaceAllString(beforeMain.ReplaceAllString(stack, "main@"), "")]++
		}
	}
	return paths
}

var beforeMain, framePlace = regexp.MustCompile(`^.*>main@`), regexp.MustCompile(`@[^>]*|["+]`)

func TestOpenMPWorkersContinueTheOpenersStack(t *testing.T) {
	t.Setenv("OMP_WAIT_POLICY", "passive")
	eachOpenMP(t, func(t *testing.T, o openMP) {
		run := debianOpenMPI.record(t, 1, o.compile(t, "constructs.c"))
		want := map[string]int{
			"main>first>three>call": 15, "main>second>three>call": 30, "main>loops>call": 10, "main>sections>call": 2,
			"main>nested>three>call": 6, "main>after_jump>three>call": 3, "main>" + strings.Repeat("deep>", 41) + "call": 1,
		}
		if o.name == gccOnLibgomp.name {
			want["main>old_pair>old_body>call"] = 3
		}
		got := run.callPaths(t)
		for path, calls := range want {
			if got[path] != calls {
				t.Errorf("%s has %d calls, want %d; all are %v", path, got[path], calls, got)
			}
		}
		run.expect(t, table{"tasks": values{}.calls(8), "other_leader": values{}.calls(3)})
		if native := run.callPaths(t, "-viewmode", "machine"); native["main>first>three>call"] != 0 {
			t.Errorf("the machine's view lacks the runtime: %v", native)
		}
	})
}

func TestOpenMPBodyIsItsCPlusPlusFunction(t *testing.T) {
	eachOpenMP(t, func(t *testing.T, o openMP) {
		got := debianOpenMPI.record(t, 1, o.compile(t, "member.cpp")).callPaths(t)
		if len(got) != 1 || got["main>Grid<int>::sweep() const"] != 3 {
			t.Errorf("the calls are %v", got)
		}
	})
}

func TestOpenMPWaitsAgreeWithTheProgramsClock(t *testing.T) {
	// A wait begins and ends between samples, whose timer is late on a busy machine.
	const slack, shareOfSlack = 0.03, 0.15
	causes := map[string]string{
		"at_barrier": "before_barrier", "at_critical": "holds_critical", "at_lock": "holds_lock", "at_end": "before_end",
		experiment.IdleFunction: "serial",
	}
	eachOpenMP(t, func(t *testing.T, o openMP) {
		program := o.compile(t, "waits.c")
		for _, policy := range []string{"active", "passive"} {
			t.Run(policy, func(t *testing.T) {
				run := recordIn(t, []string{"OMP_WAIT_POLICY=" + policy}, []string{"-p", "hi", "--", program})
				got := run.functions(t, "i.ompwait", "i.ompdelay")
				for name, seconds := range run.ownTimers(t, slices.Collect(maps.Keys(causes))...) {
					margin := slack + shareOfSlack*seconds
					got.between(t, name, "i.ompwait", seconds-margin, seconds+margin)
					got.between(t, causes[name], "i.ompdelay", seconds-margin, seconds+margin)
				}
				locked := map[string]bool{}
				for line := range strings.Lines(run.report(t, "-events")) {
					for name := range causes {
						if strings.Contains(line, name) && strings.Contains(line, " locked=true") {
							locked[name] = true
						}
					}
				}
				if !maps.Equal(locked, map[string]bool{"at_critical": true, "at_lock": true}) {
					t.Errorf("threads wait for locks in %v", locked)
				}
			})
		}
	})
}

func TestOpenMPThreadsSleepUnderTheOpener(t *testing.T) {
	run := record(t, "--", clangOnLibomp.compile(t, "asleep.c", "-foptimize-sibling-calls"))
	got := run.functions(t, "i.sleep")
	if nap := got["nap"]["i.sleep"]; nap < 0.2 || got["main"]["i.sleep"] < nap {
		t.Errorf("two threads slept for 0.2 s each; nap has %.3f s, and main %.3f s", nap, got["main"]["i.sleep"])
	}
}

// vendored returns a plugin that has its own copy of libgomp, under a name as long as the original.
func vendored(t *testing.T, name string) string {
	t.Helper()
	plugin := gccOnLibgomp.compile(t, "plugin.c", "-shared", "-fPIC", "-Wl,-rpath,$ORIGIN")
	runtime := strings.TrimSpace(command{args: []string{"gcc", "-print-file-name=libgomp.so.1"}}.run(t).stdout)
	for from, to := range map[string]string{plugin: plugin, runtime: filepath.Join(filepath.Dir(plugin), name)} {
		data, err := os.ReadFile(from)
		if err == nil {
			err = os.WriteFile(to, bytes.ReplaceAll(data, []byte("libgomp.so.1"), []byte(name)), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return plugin
}

func TestOpenMPPluginsKeepTheirOwnRuntimes(t *testing.T) {
	host := openMP{c: "gcc", cxx: "g++"}.compile(t, "host.c", "-ldl")
	a, b, llvm := vendored(t, "libgomp-a.so"), vendored(t, "libgomp-b.so"), gccOnLibomp.compile(t, "plugin.c", "-shared", "-fPIC")
	run := record(t, "--", host, a, b, llvm, a, b)
	if got := run.open(t).Processes[0].OpenMP; run.stdout != "3 3 3 3 3 " || got != "libgomp" {
		t.Errorf("the program printed %q, and its runtime is %q", run.stdout, got)
	}
}

func TestOpenMPLeavesTheUsersToolWorking(t *testing.T) {
	host := openMP{c: "gcc", cxx: "g++"}.compile(t, "host.c", "-ldl")
	plugin, tool := clangOnLibomp.compile(t, "plugin.c", "-shared", "-fPIC"), clangOnLibomp.compile(t, "tool.c", "-shared", "-fPIC")
	linked := clangOnLibomp.compile(t, "plugin.c", "-shared", "-fPIC", source("openmp/tool.c"))
	for setting, plugin := range map[string]string{"OMP_TOOL_LIBRARIES=" + tool: plugin, "LD_PRELOAD=" + tool: plugin, "OMP_TOOL=enabled": linked} {
		run := recordIn(t, []string{setting}, []string{"--", host, plugin})
		// A preloaded tool comes before the collector, which the runtime then never asks.
		warnings := erprint(t, "-header", run.path).run(t)
		if isNoted := strings.Contains(warnings.stdout+warnings.stderr, "another tool"); run.stdout != "tool 3 " || !isNoted && !strings.HasPrefix(setting, "LD_") {
			t.Errorf("with %s the program printed %q, and erprint %v", setting, run.stdout, warnings)
		}
	}
}
