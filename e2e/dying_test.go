package e2e

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"
)

// beforeDying is what the two ranks of dying.c do, however they end.
var beforeDying = table{"exchange": exchanges(1000, 4000).calls(1000)}.times(2)

// recordAnyEnd runs collect on a command that may fail.
func (l *library) recordAnyEnd(t *testing.T, path string, args ...string) *recording {
	t.Helper()
	c := collect(t, append([]string{"-o", path}, args...)...)
	c.env = l.env
	return &recording{c.try(t), path}
}

func (l *library) recordDeath(t *testing.T, ranks int, program ...string) *recording {
	t.Helper()
	return l.recordAnyEnd(t, filepath.Join(t.TempDir(), "run.er"), append([]string{"--"}, l.launch(t, ranks, program...)...)...)
}

// expectWarning checks that two reports bring one warning that matches.
func (r *recording) expectWarning(t *testing.T, pattern string) {
	t.Helper()
	warnings := erprint(t, "-header", "-status", r.path).run(t).stderr
	if len(regexp.MustCompile(pattern).FindAllString(warnings, -1)) != 1 {
		t.Errorf("want one warning like %q, got:\n%s", pattern, warnings)
	}
}

// expectStatus checks a rank's row in -status against a pattern for each column.
func (r *recording) expectStatus(t *testing.T, rank int, want map[string]string) {
	t.Helper()
	row := r.rows(t, "-status")[rank]
	for _, column := range slices.Sorted(maps.Keys(want)) {
		if !regexp.MustCompile("^(" + want[column] + ")$").MatchString(row[column]) {
			t.Errorf("rank %d: %s is %q, want %q", rank, column, row[column], want[column])
		}
	}
}

var (
	stuckReceiving = map[string]string{
		"state": "in a call", "call": "MPI_Recv", "peer": "1", "tag": "7",
		"stack": `stuck_receiving \(dying.c:\d+\) < main \(dying.c:\d+\)`,
	}
	stuckWaiting = map[string]string{"state": "in a call", "call": "MPI_Wait", "requests": "receive from 0, tag 8"}
)

func TestDyingOfItsOwnAccord(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "dying.c")
		for how, want := range map[string]map[string]string{
			"abort": {"call": "MPI_Abort", "process": "called MPI_Abort"},
			"crash": {"state": "outside MPI", "call": "MPI_Sendrecv_replace", "process": "killed or crashed"},
			"quit":  {"state": "outside MPI", "process": "exited without finishing MPI_Finalize"},
		} {
			t.Run(how, func(t *testing.T) {
				run := mpi.recordDeath(t, 2, program, how)
				if run.status == 0 || how == "abort" && run.status != 3 {
					t.Errorf("the status is %d\n%s", run.status, run.stderr)
				}
				run.expect(t, beforeDying)
				run.expectWarning(t, "incomplete .*"+want["process"])
				run.expectStatus(t, 0, stuckReceiving)
				run.expectStatus(t, 1, want)
			})
		}
	})
}

// hungJob is collect, running a job in which both ranks are stuck.
type hungJob struct {
	*recording
	collect int
	ranks   []int
	ended   chan struct{}
}

func startHungJob(t *testing.T, mpi *library, program string) *hungJob {
	t.Helper()
	job := &hungJob{recording: &recording{path: filepath.Join(t.TempDir(), "run.er")}, ended: make(chan struct{})}
	c := collect(t, append([]string{"-o", job.path, "--"}, mpi.launch(t, 2, program, "hang")...)...)
	c.env, c.dir = mpi.env, t.TempDir()
	cmd := c.prepare(context.Background())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	job.collect = cmd.Process.Pid
	go func() {
		_ = cmd.Wait() // It is meant to fail.
		close(job.ended)
	}()
	t.Cleanup(func() {
		if t.Failed() {
			_ = syscall.Kill(-job.collect, syscall.SIGTERM) // It may have ended.
			<-job.ended
		}
	})
	awaitCondition(t, "both ranks to be stuck", func() bool {
		status := erprint(t, "-printmode", "csv", "-status", job.path).try(t)
		if status.status != 0 {
			return false
		}
		rows := parseCSV(t, status.stdout)
		if len(rows) != 2 || rows[0]["call"] != "MPI_Recv" || rows[1]["call"] != "MPI_Wait" {
			return false
		}
		job.ranks = []int{int(number(t, rows[0]["pid"])), int(number(t, rows[1]["pid"]))}
		return true
	})
	return job
}

func awaitCondition(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(timeLimit); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s", timeLimit, what)
		}
	}
}

// signal sends a signal, and waits for collect to end.
func (j *hungJob) signal(t *testing.T, pid int, signal syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
	select {
	case <-j.ended:
	case <-time.After(timeLimit):
		t.Fatalf("collect outlived %v", signal)
	}
}

func (j *hungJob) expectStuck(t *testing.T, warning string) {
	t.Helper()
	j.expect(t, beforeDying)
	j.expectWarning(t, "incomplete .*"+warning)
	j.expectStatus(t, 0, stuckReceiving)
	j.expectStatus(t, 1, stuckWaiting)
}

func TestDyingBySignal(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "dying.c")
		for name, end := range map[string]func(*testing.T, *hungJob){
			"interrupt":         func(t *testing.T, j *hungJob) { j.signal(t, -j.collect, syscall.SIGINT) },
			"terminate rank":    func(t *testing.T, j *hungJob) { j.signal(t, j.ranks[1], syscall.SIGTERM) },
			"kill rank":         func(t *testing.T, j *hungJob) { j.signal(t, j.ranks[1], syscall.SIGKILL) },
			"terminate collect": func(t *testing.T, j *hungJob) { j.signal(t, j.collect, syscall.SIGTERM) },
		} {
			t.Run(name, func(t *testing.T) {
				job := startHungJob(t, mpi, program)
				end(t, job)
				job.expectStuck(t, "ranks 0-1: killed or crashed")
			})
		}
	})
}

func TestDyingCollectLeavesADeadlockToDiagnose(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		job := startHungJob(t, mpi, mpi.compile(t, "dying.c"))
		stuckBy := time.Now()
		job.expectStuck(t, "ranks 0-1: still running")
		least := time.Since(stuckBy).Seconds()
		if got := number(t, job.rows(t, "-status")[0]["seconds"]); got < 0.9*least || got > least+timeLimit.Seconds() {
			t.Errorf("stuck for %g s, want a little over %g", got, least)
		}

		job.signal(t, job.collect, syscall.SIGKILL)
		// The launcher is an orphan now, in the group that collect led.
		_ = syscall.Kill(-job.collect, syscall.SIGTERM) // It may have gone with collect.
		awaitCondition(t, "the ranks to end", func() bool {
			return !slices.ContainsFunc(job.rows(t, "-status"), func(row map[string]string) bool { return row["process"] == "still running" })
		})
		job.expectStuck(t, "killed or crashed; collect has not recorded the end")
	})
}
