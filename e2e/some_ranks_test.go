package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// onRank returns a rank's command line, which runs one line on the given rank and another on the rest.
func onRank(rank, line, otherwise string) string {
	return `sh -c 'if [ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} = ` + rank + ` ]; then exec ` + line + `; else exec ` + otherwise + `; fi'`
}

func TestRanksThatWereNotMeasuredAreNoDamage(t *testing.T) {
	blame := regexp.MustCompile(`damage|killed|missing:|no log for|fault of the program`)
	eachMPI(t, func(t *testing.T, mpi *library) {
		site := newLaunchSite(t, mpi)
		for name, c := range map[string]struct {
			line, reason string
			sends        float64
		}{
			"chosen.er":    {`$MPIRUN -np 3 ` + onRank("1", `$COLLECT -o chosen.er $APP`, `$APP`), "ranks 0,2: not measured, having run without collect)", 1},
			"unreached.er": {`$COLLECT -o unreached.er $MPIRUN -np 3 ` + onRank("0", `env -u LD_PRELOAD $APP`, `$APP`), "rank 0: not measured, having run without the collector", 2},
		} {
			site.shell(c.line).run(t)
			run := &recording{path: filepath.Join(site.dir, name)}
			if e := run.open(t); !e.Sealed || e.Manifest.End == nil {
				t.Errorf("%s is not concluded", name)
			}
			run.expect(t, table{"MPI_Sendrecv": {"e.mpisend": c.sends}})
			for _, report := range []string{"-functions", "-header", "-verify", "-status"} {
				if got := erprint(t, report, run.path).try(t); !strings.Contains(got.stderr, c.reason) || blame.MatchString(got.stdout+got.stderr) {
					t.Errorf("%s %s says:\n%s%s", name, report, got.stdout, got.stderr)
				}
			}
			if got, chosen := erprint(t, "-verify", run.path).try(t), name == "chosen.er"; (got.status == 0) != chosen || strings.Contains(got.stderr, "incomplete") == chosen {
				t.Errorf("-verify %s: %+v", name, got)
			}
			run.expectStatus(t, 0, map[string]string{"state": "not measured"})
			for _, row := range parseCSV(t, erprint(t, "-printmode", "csv", "-verify", run.path).try(t).stdout) {
				if row["cause"] != "unmeasured" || row["problem"] == "collective lacks a member" && row["count"] != "1" {
					t.Errorf("%s: -verify says %v", name, row)
				}
			}
		}
	})
}

func TestRanksWithoutMPIConcludeWithoutTheAbsentAndAdmitTheLate(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		site := newLaunchSite(t, mpi)
		late := `sh -c "until grep -qs exit_status test.1.er/manifest.json; do sleep 0.1; done; $COLLECT true"`
		site.shell(`$MPIRUN -np 2 ` + onRank("0", `$COLLECT true`, late)).run(t)
		e := (&recording{path: filepath.Join(site.dir, "test.1.er")}).open(t)
		if len(e.Manifest.Measured) != 2 || e.Incomplete() != nil {
			t.Errorf("measured ranks %v; incomplete: %q", e.Manifest.Measured, e.Incomplete())
		}
	})
}

func TestARankWhoseCollectFailsEndsTheJob(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) { checkFailingRanks(t, newLaunchSite(t, mpi), "$MPIRUN -np 2") })
}

// checkFailingRanks would reach the time limit if the other rank were left waiting.
func checkFailingRanks(t *testing.T, site launchSite, launch string) {
	t.Helper()
	for rank, c := range map[string]struct{ line, message string }{
		"0": {`$COLLECT --absent $APP`, "unknown option"},
		"1": {`$COLLECT -d absent $APP`, "cannot create an experiment"},
	} {
		if got := site.shell(launch + " " + onRank(rank, c.line, `$APP`)).try(t); got.status == 0 || !strings.Contains(got.stderr, c.message) {
			t.Errorf("rank %s: %+v", rank, got)
		}
	}
}
