package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitall/waitall/internal/testing/testenv"
)

func simulatedSite(t *testing.T) launchSite {
	t.Helper()
	return launchSite{dir: t.TempDir(), env: []string{
		"COLLECT=" + product(t, "collect"), "APP=" + compileGo(t, filepath.Join(root, "examples", "halo")),
	}}
}

func TestARunLeavesAloneTheExperimentThatTookItsName(t *testing.T) {
	testenv.Program(t, "cc")
	site := simulatedSite(t)
	// The first run's program starts only once the second run is over, and must not add its log to that.
	first := site.shell(`$COLLECT -o run.er sh -c 'rm -r run.er; $COLLECT -o run.er $APP 2>said; cp -r run.er before.er; $APP; exit 7'`).try(t)
	if first.status != 7 || !strings.Contains(first.stderr, "experiment is gone") || strings.Contains(first.stderr, "recorded run.er") {
		t.Errorf("the first run ended with status %d, and said:\n%s", first.status, first.stderr)
	}
	site.shell(`diff -r before.er run.er`).run(t)
}

func TestARenamedExperimentIsSealedUnderItsNewName(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		site := newLaunchSite(t, mpi)
		for name, line := range map[string]string{
			"moved/a.er": `$COLLECT -o run.er sh -c '$MPIRUN -np 2 $APP; mkdir moved; mv run.er moved/a.er; mkdir run.er'; rmdir run.er`,
			"b.er":       `$MPIRUN -np 2 $COLLECT -o each.er sh -c '$APP; mv each.er b.er 2>/dev/null; true'`,
		} {
			if said := site.shell(line).run(t).stderr; !strings.Contains(said, "erprint "+filepath.Join(site.dir, name)+"\n") {
				t.Errorf("%s: collect said:\n%s", name, said)
			}
			site.holds(t, name, 1, 2)
			if reasons := (&recording{path: filepath.Join(site.dir, name)}).open(t).Incomplete(); reasons != nil {
				t.Errorf("%s is incomplete: %q", name, reasons)
			}
		}
	})
}

func TestWhatOutlivesTheTargetIsKept(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		site := newLaunchSite(t, mpi)
		// A job is under way when the target ends, and another starts after collect has ended.
		said := site.shell(`mkfifo ready go done
			$COLLECT -o run.er sh -c '($MPIRUN -np 1 sh -c "echo \$\$ >pid; exec $APP count" >ready; read x <go; $MPIRUN -np 2 $APP; echo >done) 2>/dev/null &
				exec 3<ready; read x <&3; cat <&3 >/dev/null 2>&1 &' >/dev/null
			kill -USR1 $(cat pid); echo >go; read x <done`).run(t).stderr
		if !strings.Contains(said, "left unsealed, since its process is still running") {
			t.Errorf("collect said:\n%s", said)
		}
		run := &recording{path: filepath.Join(site.dir, "run.er")}
		run.expect(t, table{"MPI_Sendrecv": {"e.mpisend": 3}, "MPI_Finalize": {"e.mpicalls": 3}})
		if e := run.open(t); len(e.Damage()) > 0 || e.Incomplete() != nil {
			t.Errorf("damage: %v; incomplete: %q", e.Damage(), e.Incomplete())
		}
	})
}

func TestALimitOnFileSizeIsNamed(t *testing.T) {
	// The launchers and libraries need larger files themselves, so the target is no MPI program.
	testenv.Program(t, "cc")
	site := launchSite{dir: t.TempDir(), env: []string{"COLLECT=" + product(t, "collect")}}
	const target = `$COLLECT sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; echo ran'`
	site.shell(target).run(t) // builds the collector
	for _, c := range []struct {
		line, stdout string
		status       int
	}{
		{"ulimit -f 0; " + target, "", 125},
		{"ulimit -f 2; " + target, "ran\n", 0},
		{"ulimit -f 2; WAITALL_CACHE=$PWD/cache " + target, "", 125},
	} {
		got := site.shell(c.line).try(t)
		if got.status != c.status || got.stdout != c.stdout || !strings.Contains(got.stderr, "ulimit -f limits") ||
			strings.Contains(got.stderr, "initialise MPI") {
			t.Errorf("%s: %+v", c.line, got)
		}
	}
}

func TestASealingErrorIsSaidOnce(t *testing.T) {
	path := unsealedRing(t, 3)
	said := command{args: []string{"sh", "-c", `ulimit -f 0; exec "$0" -index "$1"`, product(t, "erprint"), path}}.try(t).stderr
	if strings.Count(said, "file too large") != 1 || strings.Contains(said, `\n`) {
		t.Errorf("erprint said:\n%s", said)
	}
	if left, err := os.ReadDir(filepath.Join(path, "logs")); err != nil || len(left) < 3 {
		t.Errorf("the logs are %v, %v", left, err)
	}
}

// MPI_Init makes a file of shared memory, which is mostly larger than this limit.
func TestRanksThatDieInMPIInitAreNotSaidToHaveSkippedIt(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		site := newLaunchSite(t, mpi)
		got := site.shell(`$COLLECT $MPIRUN -np 2 sh -c 'ulimit -f 400; exec "$0"' $APP`).try(t)
		if !strings.Contains(got.stderr, "no MPI rank was recorded") {
			t.Skipf("this library starts under the limit: %+v", got)
		}
		if !strings.Contains(got.stderr, "none returned from MPI_Init") {
			t.Errorf("%+v", got)
		}
	})
}
