package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/testenv"
)

// compileSerial binds at start-up, since the loader needs more stack than some programs have.
func compileSerial(t *testing.T, name string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	command{args: []string{
		testenv.Program(t, "gcc"), "-O2", "-g", "-Wall", "-Wextra", "-Werror", "-D_FORTIFY_SOURCE=2", "-fno-optimize-sibling-calls",
		"-pthread", "-rdynamic", "-Wl,-z,now", source("processes/" + name), "-o", program, "-lrt", "-ldl",
	}}.run(t)
	return program
}

func recordSerial(t *testing.T, program ...string) *recording {
	t.Helper()
	return record(t, append([]string{"-p", "hi", "--"}, program...)...)
}

func TestSamplesSpendNoneOfTheProgramsStack(t *testing.T) {
	recordSerial(t, compileSerial(t, "stacks.c")).expectParts(t, "on_fiber", "in_handler", "on_small_thread")
}

func TestAProgramThatWaitsForSignalsGetsOnlyItsOwn(t *testing.T) {
	recordSerial(t, compileSerial(t, "waits.c")).expectParts(t, "polling", "after_sigwait", "after_signalfd", "after_resetting")
}

func TestEveryKindOfThreadIsSampled(t *testing.T) {
	run := recordSerial(t, compileSerial(t, "threads.c"))
	got := run.functions(t, "i.totalcpu", "e.totalcpu")
	for name, seconds := range run.ownTimers(t, "from_c11", "from_timer", "from_aio", "left_alive") {
		got.between(t, name, "i.totalcpu", seconds-partSlack, seconds+partSlack)
	}
	got.between(t, "left_alive", "e.totalcpu", 0, 0)
}

func TestShortThreadsAddUpToTheirOwnClocks(t *testing.T) {
	const threads = 1000
	run := record(t, "--", compileSerial(t, "threads.c"), "1000")
	own, got := run.ownTimers(t, "brief", "process"), run.functions(t, "i.totalcpu")
	got.between(t, "brief", "i.totalcpu", own["brief"]-partSlack, own["process"])
	got.between(t, total, "i.totalcpu", own["brief"], own["process"]+partSlack)
	got.between(t, experiment.UnsampledFunction, "i.totalcpu", own["brief"]/2, own["process"])
	if streams := len(run.open(t).Processes[0].Streams); streams > threads/5 {
		t.Errorf("%d threads took %d streams", threads, streams)
	}
}

func TestARanksWholeFamilyIsRecorded(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.recordFast(t, mpi.compile(t, "processes/family.c"))
		steps := []string{"before_exec", "before_fork", "in_rank", "ends_by_exit", "ends_by_signal", "ends_by_exec", "in_daemon", "through_shell"}
		run.expectParts(t, steps...)
		run.expect(t, table{total: exchanges(2, 8)})
		e := run.open(t)
		if len(e.Processes) != 1 || len(e.Others) != 0 || e.Incomplete() != nil {
			t.Fatalf("%d ranks and %d others; incomplete: %q", len(e.Processes), len(e.Others), e.Incomplete())
		}
		// Of the 30 brief children, a few may meet a tick.
		if children := len(e.Processes[0].Children); children < len(steps)-1 || children > len(steps)+10 {
			t.Errorf("the rank has %d children", children)
		}
	})
}

func TestAStalledWriteHoldsUpOneThread(t *testing.T) {
	program := compileSerial(t, "files.c")
	recordSerial(t, program, "stall", "later").expectParts(t, "before", "after", "in_thread")

	// No stack can be defined meanwhile, but the program runs on and its time is kept.
	run := record(t, "--", program, "stall")
	own := run.ownTimers(t, "after", "process")
	run.functions(t, "i.totalcpu").between(t, total, "i.totalcpu", own["after"], own["process"]+partSlack)
}

func TestOnlyRemoteLogsAreSynced(t *testing.T) {
	program := compileSerial(t, "files.c")
	for place, want := range map[string]string{"local": "", "remote": "synced\n"} {
		if got := recordSerial(t, program, place).stdout; got != want {
			t.Errorf("%s: the program printed %q, want %q", place, got, want)
		}
	}
}

func TestAFileSizeLimitStopsOnlyTheRecording(t *testing.T) {
	program := compileSerial(t, "files.c")
	for name, line := range map[string]string{
		"none":    `ulimit -f 0; exec "$0" limit 2>"$1"`,
		"a block": `ulimit -f 1; exec "$0" limit 2>"$1"`,
		"lowered": `exec "$0" limit midway 2>"$1"`,
	} {
		t.Run(name, func(t *testing.T) {
			dir, began := t.TempDir(), time.Now()
			run := &recording{path: filepath.Join(dir, "run.er")}
			collect(t, "-o", run.path, "--", "sh", "-c", line, program, filepath.Join(dir, "stderr")).run(t)
			if name == "none" {
				return
			}
			processes := run.open(t).Processes
			last := processes[len(processes)-1]
			if !strings.Contains(last.Stopped, "too large") || last.StoppedAt <= 0 || last.StoppedAt > time.Since(began) {
				t.Errorf("stopped at %v of %v by %q", last.StoppedAt, time.Since(began), last.Stopped)
			}
		})
	}
}

func TestLogsFollowTheirExperiment(t *testing.T) {
	program := compileSerial(t, "files.c")
	for name, test := range map[string]struct {
		to, then string
		parts    []string
	}{
		"renamed": {"new.er", program + " after", []string{"before", "after", "in_thread", "in_child"}},
		"moved":   {"far/away.er", ":", []string{"before", "in_thread", "in_child"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			line := "mkdir far && mv run.er " + test.to + " && mkdir -p run.er/logs && " + test.then
			c := collect(t, "-p", "hi", "-o", "run.er", "--", program, "move", line)
			c.dir = dir
			run := &recording{path: filepath.Join(dir, test.to), result: c.run(t)}
			run.expectParts(t, test.parts...)
			if strays, err := os.ReadDir(filepath.Join(dir, "run.er", "logs")); err != nil || len(strays) > 0 {
				t.Errorf("the folder that took the name holds %v (%v)", strays, err)
			}
		})
	}
}
