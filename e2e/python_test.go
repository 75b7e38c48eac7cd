package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/testenv"
)

// mostPythonFrames is the stated limit.
const mostPythonFrames = 1022

// interpreter is an installation of CPython.
type interpreter struct {
	program, prefix, headers, library string
	readable                          bool
}

// eachPython runs a subtest for Debian's Python and those under WAITALL_TEST_PYTHON, if they are readable as wanted.
func eachPython(t *testing.T, readable bool, test func(*testing.T, interpreter)) {
	const describe = `import sys, sysconfig; v = sysconfig.get_config_var
print(sys.prefix, v("INCLUDEPY"), f"{v('LIBDIR')}/libpython{v('LDVERSION')}.so", (3, 9) <= sys.version_info < (3, 14) and not v("Py_GIL_DISABLED"))`
	for _, prefix := range append([]string{"/usr"}, filepath.SplitList(os.Getenv("WAITALL_TEST_PYTHON"))...) {
		program := testenv.Program(t, filepath.Join(prefix, "bin", "python3"))
		facts := strings.Fields(command{args: []string{program, "-c", describe}}.run(t).stdout)
		if python := (interpreter{program, facts[0], facts[1], facts[2], facts[3] == "True"}); python.readable == readable {
			t.Run(filepath.Base(prefix), func(t *testing.T) { test(t, python) })
		}
	}
}

func (p interpreter) needDevelopmentFiles(t *testing.T) {
	if _, err := os.Stat(filepath.Join(p.headers, "Python.h")); err != nil {
		testenv.Missing(t, "Python's headers and library")
	}
}

func pythonExtension(t *testing.T) string {
	return debianOpenMPI.compile(t, "python/extension.c", "-shared", "-fPIC", "-fopenmp")
}

// barrierStacks returns the stack of each MPI_Barrier, in order of time.
func barrierStacks(e *experiment.Experiment) (stacks [][]experiment.Frame) {
	var calls []experiment.Event
	for _, process := range e.Processes {
		for _, stream := range process.Streams {
			for events := stream.Events(); events.Next(); {
				if event := events.Event(); event.Kind == experiment.Call && e.Leaf(event.Stack)[0].Function == "MPI_Barrier" {
					calls = append(calls, *event)
				}
			}
		}
	}
	slices.SortFunc(calls, func(a, b experiment.Event) int { return cmp.Compare(a.Start, b.Start) })
	for _, call := range calls {
		stacks = append(stacks, e.Frames(call.Stack))
	}
	return stacks
}

// outline gives a stack's Python functions without their classes, and the native functions named, from the root.
func outline(stack []experiment.Frame, native ...string) string {
	var names []string
	for _, frame := range slices.Backward(stack) {
		if frame.Python || slices.Contains(native, frame.PlainName()) {
			names = append(names, strings.TrimPrefix(frame.PlainName(), "Solver."))
		}
	}
	return strings.Join(names, " ")
}

// expectPythonsStacks compares each call's stack with the one that stacks.py printed.
func (r *recording) expectPythonsStacks(t *testing.T, stacks [][]experiment.Frame) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(r.stdout), "\n")
	if len(stacks) != len(lines) {
		t.Fatalf("%d calls are recorded, of %d", len(stacks), len(lines))
	}
	for i, stack := range stacks {
		var got []string
		for _, frame := range stack {
			if frame.Python {
				got = append(got, fmt.Sprintf("%s@%s:%d", frame.PlainName(), frame.File, frame.Line))
			} else if strings.HasPrefix(frame.Function, "_PyEval") {
				t.Fatalf("call %d shows %s", i, frame.Function)
			}
		}
		want := strings.Fields(lines[i])
		if len(want) > mostPythonFrames {
			if want = want[:mostPythonFrames]; stack[len(stack)-1].Function != experiment.TruncatedFunction {
				t.Errorf("call %d does not say that its stack is cut", i)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("call %d has %d frames, %.600s\nwant %d, %.600s", i, len(got), strings.Join(got, " "), len(want), lines[i])
		}
	}
}

func expectOutlines(t *testing.T, stacks [][]experiment.Frame, native []string, outlines ...string) {
	t.Helper()
	for _, want := range outlines {
		if !slices.ContainsFunc(stacks, func(stack []experiment.Frame) bool { return outline(stack, native...) == want }) {
			t.Errorf("no stack is %q", want)
		}
	}
}

func TestPythonLayout(t *testing.T) {
	eachPython(t, true, func(t *testing.T, python interpreter) {
		python.needDevelopmentFiles(t)
		program := debianOpenMPI.compile(t, "python/layout.c", "-w", "-I"+python.headers, "-I"+filepath.Join(root, "collector", "preload"))
		if differences := (command{args: []string{program}}).run(t).stdout; differences != "" {
			t.Error(differences)
		}
	})
}

func TestPythonStacks(t *testing.T) {
	extension := pythonExtension(t)
	eachPython(t, true, func(t *testing.T, python interpreter) {
		run := debianOpenMPI.record(t, 1, python.program, source("python/stacks.py"), extension)
		user := run.open(t)
		stacks := barrierStacks(user)
		run.expectPythonsStacks(t, stacks)
		expectOutlines(t, stacks, []string{"_start", "call_back", "barrier"},
			"_start <module> call_back called_back call_back call barrier", "_start <module> __matmul__ call_back call barrier")
		for _, frame := range slices.Concat(stacks...) {
			if frame.Python && experiment.IsPythonLibrary(frame.Object) != strings.HasPrefix(frame.File, python.prefix+"/lib") {
				t.Fatalf("%s is in the object %s", frame.File, frame.Object)
			}
		}

		machine, err := user.WithMachineView(true)
		if err != nil {
			t.Fatal(err)
		}
		expectOutlines(t, barrierStacks(machine), []string{"_start", "Py_BytesMain", "call_back", "barrier"},
			"_start Py_BytesMain call_back call_back barrier")
	})
}

func TestPythonEmbedded(t *testing.T) {
	extension := pythonExtension(t)
	eachPython(t, true, func(t *testing.T, python interpreter) {
		python.needDevelopmentFiles(t)
		t.Setenv("PYTHONHOME", python.prefix)
		ways := map[string][]string{"opened": {`-DLIBRARY="` + python.library + `"`}}
		if python.prefix == "/usr" {
			ways["static"] = []string{"-no-pie", "-rdynamic", strings.TrimSuffix(python.library, ".so") + ".a", "-lm", "-lz", "-lexpat"}
		}
		for name, flags := range ways {
			t.Run(name, func(t *testing.T) {
				run := debianOpenMPI.record(t, 1, debianOpenMPI.compile(t, "python/host.c", flags...), source("python/stacks.py"), extension)
				stacks := barrierStacks(run.open(t))
				run.expectPythonsStacks(t, stacks)
				expectOutlines(t, stacks, []string{"main", "host", "call_back"}, "main host <module> call_back called_back call_back call")
			})
		}
	})
}

func TestPythonSamples(t *testing.T) {
	extension := pythonExtension(t)
	eachPython(t, true, func(t *testing.T, python interpreter) {
		record(t, "--", python.program, source("python/timed.py"), extension).expectParts(t, "with_lock", "without_lock")
	})
}

func TestPythonAsleepAndInOpenMP(t *testing.T) {
	const interval = 0.01
	extension := pythonExtension(t)
	eachPython(t, true, func(t *testing.T, python interpreter) {
		run := debianOpenMPI.recordWith(t, append([]string{oftenLooking, "--"}, debianOpenMPI.launch(t, 1, python.program, source("python/elsewhere.py"), extension)...)...)
		run.expect(t, table{"open_team": silent().calls(2)})
		got := run.functions(t, "i.sleep")
		for name, seconds := range run.ownTimers(t, "first_thread", "other_thread") {
			got.between(t, name, "i.sleep", 0.3-2*interval, seconds+2*interval)
		}
	})
}

func TestPythonThatCannotBeRead(t *testing.T) {
	expectNative := func(t *testing.T, program ...string) {
		run := debianOpenMPI.record(t, 2, program...)
		said := erprint(t, "-functions", run.path).run(t)
		if strings.Count(said.stderr, "Python functions are not shown") != 1 || !strings.Contains(said.stdout, "_PyEval_EvalFrameDefault") {
			t.Errorf("want native stacks and one warning:\n%s%s", said.stderr, said.stdout)
		}
	}
	expectNative(t, debianOpenMPI.compile(t, "python/future.c", "-rdynamic"))
	eachPython(t, false, func(t *testing.T, python interpreter) {
		expectNative(t, python.program, source("python/stacks.py"), pythonExtension(t))
	})
}

func TestPythonNamesSurviveAKill(t *testing.T) {
	const script = "from mpi4py import MPI\nimport os\ndef last_words(): MPI.COMM_WORLD.Barrier()\nlast_words()\nos.kill(os.getpid(), 9)"
	run := &recording{path: filepath.Join(t.TempDir(), "run.er")}
	collect(t, append([]string{"-o", run.path, "--"}, debianOpenMPI.launch(t, 1, python(t), "-c", script)...)...).try(t)
	run.expect(t, table{"last_words": silent().calls(1)})
}
