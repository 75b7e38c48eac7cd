package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// recordInside runs one collective on four ranks, and returns too what Open MPI says it sent for itself, by pair.
func recordInside(t *testing.T, mpi *library, program, collective string, settings ...string) (*recording, map[string]int) {
	t.Helper()
	prefix := filepath.Join(t.TempDir(), "monitor")
	var args []string
	for _, setting := range append(settings, "coll_tuned_use_dynamic_rules 1", "pml_monitoring_enable 2",
		"pml_monitoring_enable_output 3", "pml_monitoring_filename "+prefix) {
		args = append(args, strings.SplitN("--mca "+setting, " ", 3)...)
	}
	run := mpi.recordWith(t, slices.Concat([]string{"--inside", "--"}, mpi.launch(t, 4, append(args, program, collective)...))...)
	monitored := map[string]int{}
	for rank := range 4 {
		text, err := os.ReadFile(fmt.Sprintf("%s.%d.prof", prefix, rank))
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range strings.Split(string(text), "\n") {
			var from, to, bytes, messages int
			if _, err := fmt.Sscanf(line, "I %d %d %d bytes %d", &from, &to, &bytes, &messages); err == nil {
				monitored[fmt.Sprintf("%d>%d", from, to)] = messages
			}
		}
	}
	return run, monitored
}

func TestInsideShowsEachAlgorithm(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		if strings.Contains(mpi.name, "mpich") {
			t.Skip("the algorithms are Open MPI's")
		}
		program := mpi.compile(t, "inside.c")
		_, idle := recordInside(t, mpi, program, "none")
		for _, c := range []struct {
			collective, algorithm, pairs string
			each, bytes                  int
		}{
			{"Bcast", "bcast_algorithm 1", "0>1 0>2 0>3", 1, 3 * 4000},
			{"Bcast", "bcast_algorithm 3", "0>1 1>2 2>3", 1, 3 * 4000},
			{"Allreduce", "allreduce_algorithm 3", "0>1 0>2 1>0 1>3 2>0 2>3 3>1 3>2", 1, 8 * 4000},
			{"Allreduce", "allreduce_algorithm 4", "0>1 1>2 2>3 3>0", 6, 24 * 1000},
			{"Barrier", "barrier_algorithm 1", "0>1 0>2 0>3 1>0 2>0 3>0", 1, 0},
			{"Ibcast", "bcast_algorithm 0", "0>1 0>2 0>3", 1, 3 * 4000},
		} {
			run, monitored := recordInside(t, mpi, program, c.collective, "coll_tuned_"+c.algorithm, "coll_libnbc_ibcast_algorithm 1")
			want, seen, grown := map[string]int{}, map[string]int{}, map[string]int{}
			for _, pair := range strings.Fields(c.pairs) {
				want[pair] = c.each
			}
			for _, row := range run.rows(t, "-collmatrix") {
				seen[row["from"]+">"+row["to"]] = int(number(t, row["messages"]))
			}
			for pair, messages := range monitored {
				if messages != idle[pair] {
					grown[pair] = messages - idle[pair]
				}
			}
			if !cmp.Equal(want, seen) || !cmp.Equal(want, grown) {
				t.Errorf("%s, %s: recorded %v, monitored %v, want %v", c.collective, c.algorithm, seen, grown, want)
			}
			run.expect(t, table{total: silent().with("i.mpicollbytessent", float64(c.bytes)).
				with("i.mpicollbytesrecv", float64(c.bytes)).with("i.mpicollreceive", float64(len(want)*c.each))})
		}
	})
}

func TestInsideAdmitsABypass(t *testing.T) {
	mpi := debianOpenMPI // 5.0 has no shared-memory collectives
	launch := mpi.launch(t, 2, "--mca", "coll_sm_priority", "100", mpi.compile(t, "inside.c"), "Bcast")
	events := mpi.recordWith(t, append([]string{"--inside", "--"}, launch...)...).report(t, "-events")
	if strings.Count(events, "inside view=partial") != 2 {
		t.Errorf("both ranks should have a partial view:\n%s", events)
	}
}
