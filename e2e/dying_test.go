package e2e

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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
				run := startHungJob(t, mpi, program, how, "MPI_Sendrecv_replace")
				if err := os.WriteFile(filepath.Join(run.dir, "die"), nil, 0o600); err != nil {
					t.Fatal(err)
				}
				run.awaitEnd(t)
				run.awaitRanks(t)
				if run.status == 0 || how == "abort" && run.status != 3 {
					t.Errorf("the status is %d", run.status)
				}
				run.expect(t, beforeDying)
				run.expectWarning(t, "incomplete .*"+want["process"])
				run.expectStatus(t, 0, stuckReceiving)
				run.expectStatus(t, 1, want)
			})
		}
	})
}

// hungJob is collect, running a job in which neither rank goes on by itself.
type hungJob struct {
	*recording
	dir     string
	collect int
	ranks   []int
	ended   chan struct{}
}

// startHungJob returns once rank 0 is in its receive, and rank 1 has reached a call.
func startHungJob(t *testing.T, mpi *library, program, how, call string) *hungJob {
	t.Helper()
	job := &hungJob{recording: &recording{path: filepath.Join(t.TempDir(), "run.er")}, ended: make(chan struct{})}
	c := collect(t, append([]string{"-o", job.path, "--"}, mpi.launch(t, 2, program, how)...)...)
	job.dir = t.TempDir()
	c.env, c.dir = mpi.env, job.dir
	cmd := c.prepare(context.Background())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	job.collect = cmd.Process.Pid
	go func() {
		_ = cmd.Wait() // It is meant to fail.
		job.status = cmd.ProcessState.ExitCode()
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
		if status.status != 0 || status.stdout == "" {
			return false
		}
		rows := parseCSV(t, status.stdout)
		if len(rows) != 2 || rows[0]["call"] != "MPI_Recv" || rows[1]["call"] != call {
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
	j.awaitEnd(t)
}

func (j *hungJob) awaitEnd(t *testing.T) {
	t.Helper()
	select {
	case <-j.ended:
	case <-time.After(timeLimit):
		t.Fatalf("collect did not end in %v", timeLimit)
	}
}

// awaitRanks waits for the ranks to end, which a launcher in a hurry does not.
func (j *hungJob) awaitRanks(t *testing.T) {
	t.Helper()
	awaitCondition(t, "the ranks to end", func() bool {
		return !slices.ContainsFunc(j.ranks, func(pid int) bool {
			environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
			return strings.Contains(string(environment), j.path)
		})
	})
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
				job := startHungJob(t, mpi, program, "hang", "MPI_Wait")
				end(t, job)
				job.awaitRanks(t)
				job.expectStuck(t, "ranks 0-1: killed or crashed")
			})
		}
	})
}

func TestDyingCollectLeavesADeadlockToDiagnose(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		job := startHungJob(t, mpi, mpi.compile(t, "dying.c"), "hang", "MPI_Wait")
		stuckBy := time.Now()
		job.expectStuck(t, "ranks 0-1: still running")
		least := time.Since(stuckBy).Seconds()
		if got := number(t, job.rows(t, "-status")[0]["seconds"]); got < 0.9*least || got > least+timeLimit.Seconds() {
			t.Errorf("stuck for %g s, want a little over %g", got, least)
		}

		job.signal(t, job.collect, syscall.SIGKILL)
		// The launcher is an orphan now, in the group that collect led.
		_ = syscall.Kill(-job.collect, syscall.SIGTERM) // It may have gone with collect.
		job.awaitRanks(t)
		job.expectStuck(t, "killed or crashed; collect has not recorded the end")
	})
}
