package e2e

import (
	"runtime"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
)

// recordFast samples one rank as often as collect offers to.
func (l *library) recordFast(t testing.TB, program ...string) *recording {
	t.Helper()
	return l.recordWith(t, append([]string{"-p", "hi", "--"}, l.launch(t, 1, program...)...)...)
}

// expectReportWarns checks that the function list comes with a warning.
func (r *recording) expectReportWarns(t testing.TB, words string) {
	t.Helper()
	if got := erprint(t, "-functions", r.path).run(t).stderr; !strings.Contains(got, words) {
		t.Errorf("erprint warns %q, want %q", got, words)
	}
}

func TestFastSamplingDisturbsNothing(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.recordFast(t, mpi.compile(t, "interrupted.cpp", "-ldl"))
		got := run.functions(t, "i.totalcpu", "i.mpisend")
		got.expect(t, table{total: {"i.mpisend": 1}})
		own := run.ownTimers(t, "load()", "unwind()")
		// The start-up code of the library that load() opens has no unwind tables.
		own["load()"] -= secondsCutIn(run.open(t), "libresolv")
		for name, seconds := range own {
			got.between(t, name, "i.totalcpu", seconds-partSlack, seconds+partSlack)
		}
	})
}

// secondsCutIn adds up the samples whose stacks could be followed no further than a library.
func secondsCutIn(e *experiment.Experiment, library string) (seconds float64) {
	for _, stream := range e.Processes[0].Streams {
		for cursor := stream.Events(); cursor.Next(); {
			event := cursor.Event()
			frames := e.Frames(event.Stack)
			if last := len(frames) - 1; event.Kind == experiment.Sample && last > 0 &&
				frames[last].Function == experiment.TruncatedFunction && strings.Contains(frames[last-1].Object, library) {
				seconds += event.Busy.Seconds()
			}
		}
	}
	return seconds
}

func TestAProgramThatHandlesTheSamplingSignal(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.recordFast(t, mpi.compile(t, "own_signal.c"))
		run.expect(t, table{"main": exchanges(1, 8)})
		run.expectReportWarns(t, "CPU time is missing")
	})
}

func TestACrashHandlerForEverySignalLeavesSamplingOn(t *testing.T) {
	debianOpenMPI.record(t, 1, debianOpenMPI.compile(t, "crash_handler.c")).expectParts(t, "work")
}

func TestLeavingACallFromItsErrorHandler(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "escapes.cpp")
		for way, args := range map[string][]string{"longjmp": {program}, "exception": {program, "throw"}} {
			t.Run(way, func(t *testing.T) {
				mpi.record(t, 1, args...).expect(t, table{
					"afterwards()": exchanges(1, 4).calls(1),
					"deeper(int)":  exchanges(1, 8).calls(1),
					total:          exchanges(2, 12),
				})
			})
		}
	})
}

func TestStacksWithoutUnwindTables(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86-64 code is read for its callers")
	}
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "no_tables.c", "-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
		mpi.record(t, 1, program).expect(t, table{
			"left": exchanges(9, 12), "right": exchanges(9, 48), "shared": exchanges(12, 30), "main": exchanges(18, 60),
			"last": exchanges(1, 16), experiment.TruncatedFunction: exchanges(1, 16),
		})
	})
}
