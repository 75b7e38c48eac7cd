package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func (r *recording) expectUnharmed(t *testing.T) {
	t.Helper()
	if r.status != 0 || r.stdout != "right answer\n" {
		t.Fatalf("the program ended with status %d and printed %q\n%s", r.status, r.stdout, r.stderr)
	}
}

func (r *recording) expectStopped(t *testing.T, cause string) {
	t.Helper()
	r.expectUnharmed(t)
	if !regexp.MustCompile(`recording stopped.*/logs/.*\.log`).MatchString(r.stderr) {
		t.Errorf("no file is named:\n%s", r.stderr)
	}
	r.expectWarning(t, `incomplete .*recording stopped \(`+cause)
	r.expectStatus(t, 0, map[string]string{"state": "recording stopped"})
	r.functions(t, "i.mpicalls").between(t, "flood", "i.mpicalls", 1, 2*300000-1)
}

func TestDyingRecordingLeavesTheProgramAlone(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "dying.c")
		flood := mpi.launch(t, 2, program, "flood")
		t.Run("size limit", func(t *testing.T) {
			run := mpi.recordAnyEnd(t, filepath.Join(t.TempDir(), "run.er"), append([]string{"-L", "1", "--"}, flood...)...)
			run.expectStopped(t, "size limit")
			run.expect(t, beforeDying)
		})
		t.Run("file limit", func(t *testing.T) {
			run := mpi.recordDeath(t, 2, program, "small-files")
			run.expectStopped(t, "write error: file too large")
			run.expect(t, beforeDying)
		})
		t.Run("full disk", func(t *testing.T) {
			disk := t.TempDir()
			if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=1m"); err != nil {
				testenv.Missing(t, "the right to mount a small file system ("+err.Error()+")")
			}
			t.Cleanup(func() {
				if err := syscall.Unmount(disk, 0); err != nil {
					t.Error(err)
				}
			})
			run := mpi.recordAnyEnd(t, filepath.Join(disk, "run.er"), append([]string{"--"}, flood...)...)
			run.expectStopped(t, "write error: no space")
			run.expect(t, beforeDying)
		})
		t.Run("unwritable folder", func(t *testing.T) {
			// Permissions do not stop root, but a missing folder does.
			script := `mv "$WAITALL_EXPERIMENT/logs" elsewhere 2>/dev/null; exec "$0" exit`
			run := mpi.recordDeath(t, 2, "sh", "-c", script, program)
			run.expectUnharmed(t)
			if !strings.Contains(run.stderr, "cannot write "+filepath.Join(run.path, "logs")) {
				t.Errorf("no file is named:\n%s", run.stderr)
			}
		})
	})
}

func TestFailedSealingKeepsTheTargetsStatus(t *testing.T) {
	testenv.Program(t, "cc")
	// A file in place of the folder of logs stops sealing even for root.
	const script = `rm -r "$WAITALL_EXPERIMENT/logs" && : >"$WAITALL_EXPERIMENT/logs"`
	run := collect(t, "-o", filepath.Join(t.TempDir(), "run.er"), "--", "sh", "-c", script).try(t)
	if run.status != 0 || !strings.Contains(run.stderr, "left unsealed") {
		t.Errorf("the status is %d, after:\n%s", run.status, run.stderr)
	}
}

func TestDyingInOrderIsComplete(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "dying.c")
		for name, args := range map[string][]string{
			"exit": {program, "exit"}, "_exit": {program, "_exit"}, "fork": {program, "fork"}, "alone": {program, "alone"},
			"buffered": {"sh", "-c", `WAITALL_SETTINGS=$WAITALL_SETTINGS,buffered=1 exec "$0" flood`, program},
		} {
			t.Run(name, func(t *testing.T) {
				run := mpi.record(t, 2, args...)
				run.expectUnharmed(t)
				run.expect(t, beforeDying)
				if e := run.open(t); e.Incomplete() != nil || len(e.Processes) != 2 {
					t.Errorf("%d processes; incomplete: %q", len(e.Processes), e.Incomplete())
				}
				switch name {
				case "alone":
					run.expect(t, table{"alone": exchanges(1, 3)})
				case "buffered":
					run.expect(t, table{"flood": exchanges(300000, 300000)}.times(2))
				}
			})
		}
	})
}

func TestDyingFilesAreNamed(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "dying.c"), "exit")
		log := run.open(t).Processes[1].Log
		data, err := os.ReadFile(log)
		if err != nil {
			t.Fatal(err)
		}
		for _, harm := range []func() error{
			func() error { return os.WriteFile(log, data[:len(data)/2], 0o600) },
			func() error { return os.Remove(log) },
		} {
			if err := harm(); err != nil {
				t.Fatal(err)
			}
			if warnings := erprint(t, "-functions", run.path).run(t).stderr; !strings.Contains(warnings, log) {
				t.Errorf("%s is not named:\n%s", log, warnings)
			}
		}
		run.expect(t, beforeDying.times(0.5))
		run.expectStatus(t, 1, map[string]string{"state": "missing"})
	})
}
