package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/format/wire"
	"github.com/waitall/waitall/internal/record/handoff"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

// unsealedRing writes an unsealed experiment in which each rank sends 8 bytes to the next.
func unsealedRing(t *testing.T, ranks int) (path string) {
	t.Helper()
	var text strings.Builder
	for rank := range ranks {
		fmt.Fprintf(&text, "%d call 1ms 2ms main>pass>MPI_Send send peer=%d bytes=8\n", rank, (rank+1)%ranks)
	}
	path = filepath.Join(t.TempDir(), "ring.er")
	if err := experimenttest.WriteUnsealed(path, text.String()); err != nil {
		t.Fatal(err)
	}
	return path
}

func expectIndexFiles(t *testing.T, path string, raw, indexed int) {
	t.Helper()
	for pattern, want := range map[string]int{"logs/*.log": raw, "index/*.totals": indexed} {
		if found, err := filepath.Glob(filepath.Join(path, pattern)); err != nil || len(found) != want {
			t.Errorf("%d files match %s (%v), want %d", len(found), pattern, err, want)
		}
	}
}

func bytesSent(path string) []string {
	return []string{"-printmode", "csv", "-metrics", "e.mpibytessent", "-functions", path}
}

func TestCopiesUnderALauncherShareTheIndexing(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		path := unsealedRing(t, 7)
		said := command{args: mpi.launch(t, 3, product(t, "erprint"), "-index", path)}.run(t).stderr
		for number, logs := range []int{3, 2, 2} {
			if want := fmt.Sprintf("indexed %d processes of %s, the share of copy %d of 3", logs, path, number); !strings.Contains(said, want) {
				t.Errorf("no copy said %q:\n%s", want, said)
			}
		}
		expectIndexFiles(t, path, 0, 7)
		if got := erprint(t, bytesSent(path)...).run(t); !strings.Contains(got.stdout, "\n56,<Total>") || got.stderr != "" {
			t.Errorf("got %s%s", got.stdout, got.stderr)
		}
	})
}

func TestOnlyATaskOfSrunIndexesAShare(t *testing.T) {
	slurm := []string{"SLURM_JOB_ID=9", "SLURM_PROCID=1", "SLURM_NTASKS=2"}
	for name, c := range map[string]struct {
		env     []string
		indexed int
	}{
		"a batch script":       {nil, 4},
		"an interactive shell": {[]string{"SLURM_STEP_ID=4294967290", "SLURM_STEP_NUM_TASKS=2", "SLURM_PTY_PORT=1"}, 4},
		"a task":               {[]string{"SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=2"}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			path := unsealedRing(t, 4)
			index := erprint(t, "-index", path)
			index.env = slices.Concat(slurm, c.env)
			index.run(t)
			expectIndexFiles(t, path, 4-c.indexed, c.indexed)
		})
	}
}

func TestIndexingLeavesLogsThatMayStillGrow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "live.er")
	alive := command{args: []string{"sh", "-c", "echo; read line"}, env: []string{handoff.ExperimentVariable + "=" + path}}.prepare(t.Context())
	alive.Stdin = nil
	input, inputErr := alive.StdinPipe()
	output, outputErr := alive.StdoutPipe()
	host, hostErr := os.Hostname()
	need := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	need(inputErr, outputErr, hostErr, alive.Start(), experiment.Create(path, experiment.Manifest{Settings: experiment.Settings{MPI: true}}))
	defer func() { _, _ = input.Close(), alive.Wait() }()
	_, err := output.Read(make([]byte, 1))
	need(err)
	const noSuchPID = 1 << 30
	for rank, p := range []struct {
		name, host string
		pid        int
	}{{"alive", host, alive.Process.Pid}, {"far", "another-" + host, 1}, {"dead", host, noSuchPID}} {
		log, err := wire.Create(filepath.Join(path, "logs", p.name+".log"), wire.Options{})
		need(err)
		log.Process(p.pid, 1, p.host, p.host, "./app")
		log.Rank(rank, 3, "", "")
		log.Stream(wire.LaneSamples, wire.OwnRank, 1).Sample(1, 1, 0, 0) // A log with no events has no totals.
		need(log.Close())
	}
	said := erprint(t, "-index", path).run(t).stderr
	if !strings.Contains(said, "alive.log is left unsealed") || !strings.Contains(said, "far.log is left unsealed") {
		t.Errorf("erprint said %s", said)
	}
	expectIndexFiles(t, path, 2, 1)
}

func TestAnIndexChangesNoReportOfASimulatedJob(t *testing.T) {
	r := record(t, "-np", "5", "--", compileGo(t, filepath.Join(root, "examples", "halo")))
	reports := []string{
		"-functions", "-metrics", "mpitime:mpisend:mpicalls:mpicollsend:mpicollbytesrecv", "-functions", "-lines", "-callers-callees", "-ranks",
		"-rank_select", "1-2", "-functions", "-thread_select", "1", "-threads", "-metrics", "mpiwait", "-functions", r.path,
	}
	before := erprint(t, reports...).run(t)
	erprint(t, "-index", r.path).run(t)
	expectIndexFiles(t, r.path, 0, 1)
	if after := erprint(t, reports...).run(t); after != before {
		t.Errorf("before:\n%v\nafter:\n%v", before, after)
	}
}

func TestLogsMayOutnumberDescriptors(t *testing.T) {
	t.Parallel()
	const ranks = 1100 // Sealing flushes each log to the disk, so ten thousand would take long.
	path := unsealedRing(t, ranks)
	for _, args := range [][]string{bytesSent(path), append([]string{"-index"}, bytesSent(path)...)} {
		limited := command{args: slices.Concat([]string{"sh", "-c", `ulimit -n 1024 && exec "$@"`, "sh", product(t, "erprint")}, args)}
		if got := limited.run(t); !strings.Contains(got.stdout, fmt.Sprintf("\n%d,<Total>", 8*ranks)) {
			t.Errorf("got %s%s", got.stdout, got.stderr)
		}
	}
	expectIndexFiles(t, path, 0, ranks)
}
