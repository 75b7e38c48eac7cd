package shell

import (
	"context"

	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

func diagnosisCommands() []command {
	return []command{
		{name: "diagnose", kind: output, needs: needing(findings.Needs...), reach: spanOnly, prepare: tabulated(listFindings),
			help: "Say what to change, and what that would gain"},
		{name: "balance", kind: output, needs: chosen, prepare: laidOut(report.Balance),
			help: "List each function's minimum, mean and maximum over ranks of the first metric"},
		{name: "breakdown", release: 1, kind: output, compare: joinedInPlace, needs: needing(breakdown.Selected), reach: selectionsOnly,
			prepare: tabulated(listBreakdown), help: "Divide the threads' time into start-up, computing, sleep and the kinds of waiting"},
		{name: "efficiency", kind: output, compare: joinedInPlace, needs: func(s *session) []run.Need { return report.EfficiencyNeeds(s.scope) }, reach: spanOnly, prepare: tabulated(listEfficiency),
			help: "Give parallel efficiency, load balance and communication efficiency"},
	}
}

func listFindings(ctx context.Context, s *session) (*table.Table, error) {
	return report.Diagnose(ctx, s.subject, s.mode == table.TextMode)
}

func listEfficiency(ctx context.Context, s *session) (*table.Table, error) {
	return report.Efficiency(ctx, s.subject)
}

func listBreakdown(ctx context.Context, s *session) (*table.Table, error) {
	return report.Breakdown(ctx, s.subject)
}
