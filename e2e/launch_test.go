package e2e

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/testing/testenv"
)

// launchSite is a folder with ./app in it, where shell lines find the launcher and collect in variables.
type launchSite struct {
	dir string
	env []string
}

func newLaunchSite(t *testing.T, mpi *library, flags ...string) launchSite {
	t.Helper()
	app := mpi.compile(t, "launched.c", flags...)
	return launchSite{dir: filepath.Dir(app), env: append([]string{
		"MPIRUN=" + mpi.tool(t, "mpirun"), "COLLECT=" + product(t, "collect"), "APP=" + app,
	}, mpi.env...)}
}

func (s launchSite) shell(line string) command {
	return command{args: []string{"sh", "-c", line}, dir: s.dir, env: s.env}
}

// holds checks that an experiment is sealed and valid, with so many jobs and ranks. Each rank sends one message.
func (s launchSite) holds(t *testing.T, name string, jobs, ranks int) {
	t.Helper()
	run := &recording{path: filepath.Join(s.dir, name)}
	e := run.open(t)
	if err := errors.Join(e.Validate()...); err != nil || !e.Sealed || len(e.Jobs) != jobs || len(e.Processes) != ranks {
		t.Fatalf("%s: sealed %v, %d jobs, %d ranks, %v; want %d jobs and %d ranks", name, e.Sealed, len(e.Jobs), len(e.Processes), err, jobs, ranks)
	}
	if got := number(t, run.rows(t, "-metrics", "e.mpisend", "-functions")[0]["e.mpisend"]); got != float64(ranks) {
		t.Errorf("%s: %v sends, want %d", name, got, ranks)
	}
}

func TestLaunchForms(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) { checkLaunchForms(t, newLaunchSite(t, mpi)) })
}

func checkLaunchForms(t *testing.T, site launchSite) {
	t.Helper()
	for _, c := range []struct {
		name, line  string
		jobs, ranks int
	}{
		{"sun", `$COLLECT -o sun.er -M OMPT $MPIRUN -np 2 -- $APP`, 1, 2},
		{"np", `$COLLECT -o np.er -np 2 $APP`, 1, 2},
		{"each", `$MPIRUN -np 3 $COLLECT -o each.er -- $APP`, 1, 3},
		{"cd", `$COLLECT -o cd.er sh -c 'cd / && $MPIRUN -np 2 $APP'`, 1, 2},
		{"mpmd", `$COLLECT -o mpmd.er $MPIRUN -np 1 $APP : -np 2 $APP`, 1, 3},
		{"twice", `$COLLECT -o twice.er sh -c '$MPIRUN -np 2 $APP; $MPIRUN -np 1 $APP'`, 2, 3},
		{"singleton", `$COLLECT -o singleton.er $APP`, 1, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			if said := site.shell(c.line).run(t).stderr; strings.Count(said, "collect:") != 1 {
				t.Errorf("want one line from collect, got:\n%s", said)
			}
			site.holds(t, c.name+".er", c.jobs, c.ranks)
		})
	}
}

func TestLaunchOfCollectForEachRankNeverMixesRuns(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		site := newLaunchSite(t, mpi)
		site.shell(`OMPI_MCA_orte_tmpdir_base=$PWD $MPIRUN -np 2 $COLLECT $APP & $MPIRUN -np 2 $COLLECT $APP && wait $!`).run(t)
		taken := site.shell(`$MPIRUN -np 2 $COLLECT -o test.1.er $APP`).try(t)
		if taken.status != 125 || !strings.Contains(taken.stderr, "already exists") {
			t.Errorf("a taken name gave status %d\n%s", taken.status, taken.stderr)
		}
		site.holds(t, "test.1.er", 1, 2)
		site.holds(t, "test.2.er", 1, 2)

		site.shell(`$MPIRUN -np 4 sh -c '$COLLECT -g set.erg true; $COLLECT -g set.erg true'`).run(t)
		if got, want := site.shell(`sort set.erg`).run(t).stdout, "set.1.er\nset.2.er\n"; strings.Replace(got, "#analyzer experiment group\n", "", 1) != want {
			t.Errorf("the group holds %q, want %q", got, want)
		}
	})
}

func TestLaunchWithoutMPISaysWhatWasKept(t *testing.T) {
	testenv.Program(t, "cc")
	run := record(t, "-C", "first", "-C", "a, b", "-L", "3", "sh", "-c", `i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done`)
	if !strings.Contains(run.stderr, "clock profile only") {
		t.Errorf("collect said %q", run.stderr)
	}
	m := run.open(t).Manifest
	if strings.Join(m.Notes, "|") != "first|a, b" || m.Settings != (experiment.Settings{Interval: 10e6, MPI: true, Limit: 3 << 20}) {
		t.Errorf("the manifest is %+v", m)
	}
	eachMPI(t, func(t *testing.T, mpi *library) {
		if said := mpi.record(t, 2, "true").stderr; !strings.Contains(said, "no MPI rank was recorded") {
			t.Errorf("collect said %q", said)
		}
	})
}

func TestLaunchDryRunStartsNothing(t *testing.T) {
	c := collect(t, "-n", "-g", "set.erg", "touch", "ran")
	c.dir = t.TempDir()
	said := c.run(t).stderr
	if left, _ := os.ReadDir(c.dir); len(left) != 0 || !strings.Contains(said, "set.1.er") {
		t.Errorf("left %v, and said %q", left, said)
	}
}

func TestLaunchKeepsAnotherToolsWrappers(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		site := newLaunchSite(t, mpi)
		option := "-genv LD_PRELOAD "
		if strings.Contains(site.shell(`$MPIRUN --version`).run(t).stdout, "open-mpi") {
			option = "-x LD_PRELOAD="
		}
		tool := mpi.compile(t, "other_tool.c", "-shared", "-fPIC")
		for name, line := range map[string]string{
			"inherited.er": "LD_PRELOAD=" + tool + " $COLLECT -o inherited.er $MPIRUN -np 2 $APP",
			"option.er":    "$COLLECT -o option.er $MPIRUN " + option + tool + " -np 2 $APP",
		} {
			output := site.shell(line).run(t).stdout
			if strings.Count(output, "through PMPI") != 2 || strings.Count(output, "through the next") != 2 {
				t.Errorf("%s: the tool printed %q", name, output)
			}
			site.holds(t, name, 1, 2)
		}
	})
}

func TestLaunchWithAddressSanitizer(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		// Where addresses are very random, a movable program sometimes lands on the sanitizer's own.
		site := newLaunchSite(t, mpi, "-fsanitize=address", "-no-pie")
		site.shell(`ASAN_OPTIONS=detect_leaks=0:replace_intrin=0 $COLLECT -np 2 $APP`).run(t)
		site.holds(t, "test.1.er", 1, 2)
	})
}

func TestLaunchClockProfileNeedsNoMpicc(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		said := newLaunchSite(t, mpi).shell(`WAITALL_MPICC=absent $COLLECT -m off -np 2 $APP`).run(t).stderr
		if !strings.Contains(said, "without their ranks") || !strings.Contains(said, "recorded test.1.er") {
			t.Errorf("collect said %q", said)
		}
	})
}

func TestLaunchPassesTheToggleToEachRankOnce(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) { checkToggles(t, newLaunchSite(t, mpi)) })
}

func checkToggles(t *testing.T, site launchSite) {
	t.Helper()
	for _, c := range []struct {
		line   string
		signal syscall.Signal
	}{
		{`exec $COLLECT -y USR1 $MPIRUN -np 2 $APP count`, syscall.SIGUSR1},
		{`exec $COLLECT -y USR2 $MPIRUN -np 2 $APP count`, syscall.SIGUSR2},
		{`exec $COLLECT -y USR1 sh -c '$MPIRUN -np 2 $APP count; exit $?'`, syscall.SIGUSR1},
		{`exec ${MPIEXEC:-$MPIRUN} -np 2 $COLLECT -y USR1 $APP count`, syscall.SIGUSR1},
	} {
		cmd := site.shell(c.line).prepare(t.Context())
		pipe, err := cmd.StdoutPipe()
		if err := errors.Join(err, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		output := bufio.NewReader(pipe)
		_, readyErr := output.ReadString('\n')
		signalErr := cmd.Process.Signal(c.signal)
		counts, readErr := io.ReadAll(output)
		if err := errors.Join(readyErr, signalErr, readErr, cmd.Wait()); err != nil || strings.Count(string(counts), "signals: 1\n") != 2 {
			t.Errorf("%s: %v, output %q", c.line, err, counts)
		}
	}
}
