package shell

import (
	"context"
	"errors"

	"github.com/waitall/waitall/internal/report"
	"github.com/waitall/waitall/internal/table"
	"github.com/waitall/waitall/metrics"
)

func diagnosisCommands() []command {
	return []command{
		{name: "diagnose", kind: output, reach: wholeRun, prepare: always(printFindings),
			help: "Say in words what costs the most time, and why"},
		{name: "balance", kind: output, prepare: always(printBalance),
			help: "List each function's minimum, mean and maximum over ranks of the first metric"},
		{name: "efficiency", kind: output, reach: spanOnly, prepare: always(printEfficiency),
			help: "Give parallel efficiency, load balance and communication efficiency"},
	}
}

var errNotInDiff = errors.New("diagnose, balance and efficiency do not compare runs; use them without diff")

func printFindings(ctx context.Context, s *session) error {
	if s.comparing {
		return errNotInDiff
	}
	t, err := report.Diagnose(ctx, s.subject, s.mode == table.TextMode)
	return s.printWarned(t, nil, err)
}

// printAnyFindings leads the summary, which an experiment without MPI calls gets too.
func printAnyFindings(ctx context.Context, s *session) error {
	if !s.subject.Available().Has(metrics.MPIWait) {
		return nil
	}
	return printFindings(ctx, s)
}

func printBalance(ctx context.Context, s *session) error {
	if s.comparing {
		return errNotInDiff
	}
	t, err := report.Balance(ctx, s.subject, s.layout)
	return s.printWarned(t, nil, err)
}

func printEfficiency(ctx context.Context, s *session) error {
	if s.comparing {
		return errNotInDiff
	}
	t, err := report.Efficiency(ctx, s.subject)
	return s.printWarned(t, nil, err)
}
