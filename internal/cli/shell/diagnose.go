package shell

import (
	"context"

	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

func diagnosisCommands() []command {
	return []command{
		{name: "diagnose", kind: output, reach: wholeRun, prepare: tabulated(findings),
			help: "Say in words what costs the most time, and why"},
		{name: "balance", kind: output, prepare: laidOut(report.Balance),
			help: "List each function's minimum, mean and maximum over ranks of the first metric"},
		{name: "efficiency", kind: output, reach: spanOnly, prepare: tabulated(efficiency),
			help: "Give parallel efficiency, load balance and communication efficiency"},
	}
}

// printAnyFindings leads the summary, which an experiment without MPI calls gets too.
func printAnyFindings(ctx context.Context, s *session) error {
	if !s.subject.Available().Has(metrics.MPIWait) {
		return nil
	}
	return tabulator(findings).print(ctx, s)
}

func findings(ctx context.Context, s *session) (*table.Table, error) {
	return report.Diagnose(ctx, s.subject, s.mode == table.TextMode)
}

func efficiency(ctx context.Context, s *session) (*table.Table, error) {
	return report.Efficiency(ctx, s.subject)
}
