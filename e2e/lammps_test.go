package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/internal/testing/otf2test"
	"github.com/waitall/waitall/internal/testing/testenv"
)

const meltInput = "/usr/share/lammps/examples/melt/in.melt"

// Open MPI marks the program's messages E, and those that it sends for itself I.
var monitoredRoute = regexp.MustCompile(`(?m)^E\s+(\d+)\s+(\d+)\s+(\d+) bytes\s+(\d+) msgs sent`)

func TestLAMMPSEqualsOpenMPIsOwnCount(t *testing.T) {
	const ranks = 4
	lammps := testenv.Program(t, "lmp")
	if _, err := os.Stat(meltInput); err != nil {
		testenv.Missing(t, "LAMMPS's examples")
	}
	monitor := filepath.Join(t.TempDir(), "monitor")
	run := debianOpenMPI.record(t, ranks,
		"--mca", "pml_monitoring_enable", "2", "--mca", "pml_monitoring_enable_output", "3",
		"--mca", "pml_monitoring_filename", monitor, lammps, "-in", meltInput, "-log", "none")

	type route struct{ From, To string }
	type load struct{ Bytes, Messages string }
	want, got := map[route]load{}, map[route]load{}
	var messages, bytes float64
	for rank := range ranks {
		text, err := os.ReadFile(fmt.Sprintf("%s.%d.prof", monitor, rank))
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range monitoredRoute.FindAllStringSubmatch(string(text), -1) {
			want[route{m[1], m[2]}] = load{m[3], m[4]}
			bytes += number(t, m[3])
			messages += number(t, m[4])
		}
	}
	for _, row := range run.rows(t, "-matrix") {
		got[route{row["from"], row["to"]}] = load{row["bytes"], row["messages"]}
	}
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("the matrix of %d pairs (-Open MPI +ours):\n%s", len(want), diff)
	}
	folder := filepath.Join(t.TempDir(), "trace")
	run.report(t, "-otf2", folder)
	trace := otf2test.Read(t, folder)[0]
	for _, flows := range []map[string]otf2test.Flow{trace.Sent, trace.Received} {
		clear(got)
		for pair, flow := range flows {
			from, to, _ := strings.Cut(strings.ReplaceAll(pair, "rank ", ""), ">")
			got[route{from, to}] = load{fmt.Sprint(flow.Bytes), fmt.Sprint(flow.Messages)}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the messages in OTF2 (-Open MPI +ours):\n%s", diff)
		}
	}
	functions := map[string]map[string]string{}
	for _, row := range run.rows(t, "-metrics", "e.mpicalls:e.totalcpu", "-functions") {
		functions[row["name"]] = row
	}
	if got, want := float64(trace.Calls["MPI_Send"]), number(t, functions["MPI_Send"]["e.mpicalls"]); got != want {
		t.Errorf("OTF2 has %v calls of MPI_Send, want %v", got, want)
	}
	if got, want := float64(trace.Sampled["totalcpu"])/1e9, number(t, functions[total]["e.totalcpu"]); got != want {
		t.Errorf("OTF2's samples add up to %v s, want %v", got, want)
	}
	run.expect(t, table{total: exchanges(messages, bytes)})
	expectWaitingLaws(t, run)
}

func TestDiagnoseBlamesLAMMPSForces(t *testing.T) {
	run := debianOpenMPI.record(t, 2, testenv.Program(t, "lmp"), "-in", source("uneven.lammps"), "-log", "none")
	expectMention(t, run.report(t, "-diagnose"), `PairLJCut::compute.*\srank 1\b`)
}
