package e2e

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/testenv"
)

// lookSlack is for the two ends of a stretch, each of which is known to within the longest gap between looks.
const lookSlack = 2 * 0.015

// oftenLooking keeps the gaps within that, although the watcher stretches them severalfold where looks are slow.
const oftenLooking = "-p=2"

func compileWith(t testing.TB, compiler, name string, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "serial")
	args := []string{testenv.Program(t, compiler), "-O2", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", source(name), "-o", program}
	command{args: slices.Concat(args, flags)}.run(t)
	return program
}

// mainThread adds up the samples of the first thread, and its sleep for the end of another.
func mainThread(e *experiment.Experiment) (life, joining float64) {
	for _, stream := range e.Processes[0].Streams {
		for cursor := stream.Events(); stream.Thread == 1 && cursor.Next(); {
			life += cursor.Event().Busy.Seconds()
			for _, op := range cursor.Event().Ops {
				life += float64(op.Count) / 1e9
				if op.Kind == experiment.OpSleep && op.Tag > 1 {
					joining += float64(op.Count) / 1e9
				}
			}
		}
	}
	return life, joining
}

func TestSleepIsChargedToTheStackThatBlocked(t *testing.T) {
	for _, flag := range []string{"-fomit-frame-pointer", "-fno-omit-frame-pointer"} {
		t.Run(flag, func(t *testing.T) {
			run := record(t, oftenLooking, "--", compileWith(t, "gcc", "off_cpu.c", flag))
			own := run.ownTimers(t, "in_usleep", "in_poll", "in_read", "in_write", "in_fprintf", "in_mutex", "in_short_sleeps", "in_join", "life")
			life, joining := mainThread(run.open(t))
			if life < 0.99*own["life"] || life > 1.01*own["life"] {
				t.Errorf("the samples add up to %.4f s, and the thread lived %.4f s", life, own["life"])
			}
			if joining < own["in_join"]-lookSlack || joining > own["in_join"]+lookSlack {
				t.Errorf("%.4f s are said to await a thread, want %.4f s", joining, own["in_join"])
			}
			delete(own, "life")
			got := run.functions(t, "i.sleep", "i.totalcpu")
			got.between(t, "compute", "i.sleep", 0, 0)
			// Short sleeps that no look found are marked as such, and are few.
			short, unplaced := own["in_short_sleeps"], got[experiment.BlockedFunction]["i.sleep"]
			got.between(t, "in_short_sleeps", "i.sleep", max(short-unplaced-lookSlack, short/2), short+lookSlack)
			delete(own, "in_short_sleeps")
			for name, seconds := range own {
				got.between(t, name, "i.sleep", seconds-lookSlack, seconds+lookSlack)
			}
		})
	}
}

func TestSleepInsideFortransOutput(t *testing.T) {
	program := compileWith(t, "gfortran", "blocked_write.f90", "-fno-inline")
	run := record(t, oftenLooking, "--", "bash", "-c", `exec "$0" 2>&1 > >(sleep 0.4; cat >/dev/null)`, program)
	seconds := run.ownTimers(t, "write_restart_")["write_restart_"]
	got := run.functions(t, "i.sleep", "i.waitcpu")
	got.between(t, "write_restart", "i.sleep", seconds-got[total]["i.waitcpu"]-lookSlack, seconds+lookSlack)
}

func TestThreadsOnOneCoreWaitForIt(t *testing.T) {
	run := record(t, "--", compileWith(t, "gcc", "off_cpu.c"), "shared")
	seconds := run.ownTimers(t, "sharer")["sharer"]
	got := run.functions(t, "i.waitcpu", "i.sleep")
	// Each thread's last interval of CPU time has no sample, nor has the waiting that went with it.
	unsampled := 2 * lookSlack * seconds / 0.6
	got.between(t, "sharer", "i.waitcpu", seconds-unsampled-lookSlack, seconds+lookSlack)
	got.between(t, "sharer", "i.sleep", 0, lookSlack)
}

func TestWaitingAfterYieldsAndSleepsGoesToNoNeighbour(t *testing.T) {
	run := record(t, "--", compileWith(t, "gcc", "off_cpu.c", "-fno-optimize-sibling-calls"), "crowded")
	own, got := run.ownTimers(t, "in_yields", "after_yields", "in_naps", "after_naps"), run.functions(t, "i.waitcpu")
	// The kernel counts a wait when it ends, so a turn for the core may cross each end of a part. Each nap waits for one.
	slack := lookSlack + 2*own["in_naps"]/100
	got.between(t, "in_yields", "i.waitcpu", own["in_yields"]-slack, own["in_yields"]+slack)
	for _, name := range []string{"after_yields", "after_naps"} {
		got.between(t, name, "i.waitcpu", 0, own[name]+slack)
	}
}

func TestSpinningThatMissesTheTicksGoesToNoNeighbour(t *testing.T) {
	run := debianOpenMPI.recordFast(t, debianOpenMPI.compile(t, "yielding.c"))
	seconds := run.ownTimers(t, "in_call")["in_call"]
	got := run.functions(t, "i.totalcpu")
	// Left out are the kernel's part of each yield that gave way, and the gaps in which the core was lost.
	got.between(t, "in_call", "i.totalcpu", seconds/2, seconds)
	got.between(t, "in_own_code", "i.totalcpu", 0, seconds-got["in_call"]["i.totalcpu"])
}

func TestTheWatcherIsNoThreadOfTheProgram(t *testing.T) {
	program := compileWith(t, "gcc", "single_thread.c")
	run := record(t, oftenLooking, "--", program)
	run.expectOutputOf(t, command{args: []string{program}})
	_, told, _ := strings.Cut(run.stderr, "it lived for ")
	life, _, _ := strings.Cut(told, " ")
	// It goes on watching after it has stepped aside.
	run.functions(t, "i.sleep").between(t, "last", "i.sleep", 0.05-lookSlack, number(t, life)+lookSlack)
}

func TestPlacementIsThatOfTheWork(t *testing.T) {
	run := record(t, "--", compileWith(t, "gcc", "off_cpu.c"), "shared")
	got := run.open(t).Processes[0].Placement
	// The program binds itself after it has started, and its threads' stacks are hardly touched.
	if len(got.Cores) != 1 || got.Threads != 2 || got.HostCores < runtime.NumCPU() || got.PeakMemory < 1<<19 || got.PeakMemory > 1<<26 {
		t.Errorf("the placement is %+v", *got)
	}
}

// The cgroups are files in a mount namespace of the test's own.
func TestTheQuotaOfACgroupIsRead(t *testing.T) {
	unshare := []string{testenv.Program(t, "unshare"), "--map-root-user", "--mount"}
	if exec.CommandContext(t.Context(), unshare[0], append(unshare[1:], "true")...).Run() != nil {
		t.Skip("namespaces are not allowed")
	}
	const script = `mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir cpu &&
		echo 150000 100000 >cpu.max && echo 75000 >cpu/cpu.cfs_quota_us && echo 50000 >cpu/cpu.cfs_period_us && exec "$0" shared`
	run := record(t, slices.Concat([]string{"--"}, unshare, []string{"sh", "-c", script, compileWith(t, "gcc", "off_cpu.c")})...)
	if header := run.report(t, "-header"); !strings.Contains(header, "1.5 cores") {
		t.Errorf("the header is\n%s", header)
	}
}
