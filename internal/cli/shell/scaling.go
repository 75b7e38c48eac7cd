package shell

import (
	"context"
	"fmt"
	"strings"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/scaling"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

func scalingCommands() []command {
	return []command{
		{name: "scaling", release: 1, arguments: []string{"strong|weak"}, kind: output, compare: keptApart, needs: needing(scaling.Needs...), reach: wholeRun,
			prepare: scaled(listScaling), help: "Give the speed-up and efficiencies of runs on different numbers of cores"},
		{name: "scaling_loss", release: 1, arguments: []string{"strong|weak"}, kind: output, compare: keptApart, needs: lossNeeds, reach: wholeRun,
			prepare: scaled(listScalingLoss), help: "List the functions that do not scale, from the smallest run to the largest"},
	}
}

func lossNeeds(s *session) []run.Need {
	return append(totals.Needs(scaling.TimeMetrics(s.subject)), scaling.Needs...)
}

func scaled(build tabulator) func([]string) (action, error) {
	return func(args []string) (action, error) {
		kind := scaling.Kind(strings.ToLower(args[0]))
		if kind != scaling.Strong && kind != scaling.Weak {
			return nil, fmt.Errorf("scaling is strong, for the same work, or weak, for the same work a core; not %q", args[0])
		}
		return func(ctx context.Context, s *session) error {
			s.scaling = kind
			return build.print(ctx, s)
		}, nil
	}
}

func listScaling(ctx context.Context, s *session) (*table.Table, error) {
	return report.Scaling(ctx, s.subject, s.scaling)
}

func listScalingLoss(ctx context.Context, s *session) (*table.Table, error) {
	return report.ScalingLoss(ctx, s.subject, s.scaling, s.layout.Limit)
}
