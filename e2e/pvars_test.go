package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
)

// recordVariables samples performance variables at every call.
func recordVariables(t *testing.T, mpi *library, option string, ranks int, program string) *recording {
	t.Helper()
	return mpi.recordWith(t, slices.Concat([]string{option, "--pvar-interval", "0", "--"}, mpi.launch(t, ranks, program))...)
}

// variableSeries returns each variable's readings as text, with "gap" where it became inactive.
func variableSeries(process *experiment.Process) map[string][]string {
	series := map[string][]string{}
	for cursor := process.Streams[0].Events(); cursor.Next(); {
		for _, op := range cursor.Event().Ops {
			if op.Kind != experiment.OpReading && op.Kind != experiment.OpInactive {
				continue
			}
			name, text := process.Variables[op.Variable].Name, fmt.Sprint(op.Value)
			if op.Kind == experiment.OpInactive {
				text = "gap"
			}
			series[name] = append(series[name], text)
		}
	}
	return series
}

func TestVariablesFollowTheIndexRules(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := recordVariables(t, mpi, "--pvars=returning,late,absent", 1, mpi.compile(t, "pvar_standin.c", "-rdynamic"))
		want := map[string][]string{"returning": {"10", "11", "gap", "14", "15"}, "late": {"23", "24", "25"}}
		if diff := cmp.Diff(want, variableSeries(run.open(t).Processes[0])); diff != "" {
			t.Errorf("series (-want +got):\n%s", diff)
		}
		if warnings := erprint(t, "-header", run.path).run(t).stderr; !strings.Contains(warnings, "variable named absent") {
			t.Errorf("no word of the absent variable:\n%s", warnings)
		}
	})
}

func TestVariablesShowUnreceivedMessages(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := recordVariables(t, mpi, "--pvars", 2, mpi.compile(t, "unreceived.c"))
		if !strings.Contains(run.report(t, "-header"), "Open MPI") {
			return // the others have no such variable, and need only end cleanly
		}
		queue := variableSeries(run.open(t).Processes[1])["pml_ob1_unexpected_msgq_length"]
		if !slices.Contains(queue, "70") || slices.Contains(queue, "71") || slices.Index(queue, "40") > slices.Index(queue, "70") {
			t.Errorf("want peaks of 40 and 70, got %v", queue)
		}
	})
}

func TestDrainedCommunicatorsLeaveTheSum(t *testing.T) {
	launch := debianOpenMPI.launch(t, 1, debianOpenMPI.compile(t, "drained.c"))
	rows := debianOpenMPI.recordWith(t, append([]string{"--pvars=pml_ob1_unexpected_msgq_length", "--"}, launch...)...).rows(t, "-pvars")
	if len(rows) != 1 || rows[0]["max"] != "50" || rows[0]["last"] != "0" {
		t.Errorf("want a peak of 50 that ends at 0, got %v", rows)
	}
}
