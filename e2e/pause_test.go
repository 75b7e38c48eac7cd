package e2e

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/waitall/waitall/experiment"
)

func TestRequestsThatSpanAPause(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		run := mpi.record(t, 2, mpi.compile(t, "paused.c"))
		run.expect(t, table{
			"before": sends(1, 4).calls(2),
			"after":  traffic(1, 12, 2, 8+12).calls(3),
			total:    traffic(2, 16, 2, 20).calls(2 + 3 + 2),
		}.times(2))

		for _, process := range run.open(t).Processes {
			if len(process.Pauses) != 1 || process.Pauses[0].End <= process.Pauses[0].Start || !process.Finalized {
				t.Errorf("rank %d: pauses %v, finalized %v", process.Rank, process.Pauses, process.Finalized)
			}
			skipped := map[experiment.OpKind]int64{}
			for cursor := process.Streams[0].Events(); cursor.Next(); {
				for _, op := range cursor.Event().Ops {
					if op.Count > 0 {
						skipped[op.Kind] += op.Count
					}
				}
			}
			want := map[experiment.OpKind]int64{
				experiment.OpSkippedSends: 1001, experiment.OpSkippedReceives: 1000, experiment.OpSkippedCollectives: 1,
			}
			if diff := cmp.Diff(want, skipped); diff != "" {
				t.Errorf("rank %d skipped (-want +got):\n%s", process.Rank, diff)
			}
		}
	})
}

func TestSignalAndWindowPauseTheRecording(t *testing.T) {
	eachMPI(t, func(t *testing.T, mpi *library) {
		program := mpi.compile(t, "toggled.c", "-rdynamic")
		for _, c := range []struct {
			options, arguments []string
			messages           float64
		}{
			{[]string{"-y", "USR2,r"}, nil, 1 + 4},
			{[]string{"-y", "USR2"}, nil, 2},
			{[]string{"-t", "500-1500"}, []string{"1000"}, 2},
		} {
			launch := mpi.launch(t, 1, append([]string{program}, c.arguments...)...)
			run := mpi.recordWith(t, slices.Concat(c.options, []string{"--"}, launch)...)
			run.expect(t, table{total: exchanges(c.messages, c.messages)})
		}
	})
}
