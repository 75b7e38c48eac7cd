package shell

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

func collectiveCommands() []command {
	return []command{
		{name: "collectives", kind: output, needs: inside(collectives.BySite), prepare: limited(report.Collectives),
			help: "List the call sites of collectives: calls, sizes, messages, rounds"},
		{name: "collmatrix", kind: output, needs: inside(collectives.ByReceiver), prepare: limited(report.CollMatrix),
			help: "List the messages inside collectives by pair of ranks"},
		{name: "colldraw", arguments: []string{"SITE[.CALL]"}, kind: output, needs: inside(collectives.BySite), prepare: prepareDrawing,
			help: "Draw the tree or rounds of one call at a site of -collectives"},
	}
}

// inside is the needs of a report that is refused without a view inside collectives.
func inside(need run.Need) func(*session) []run.Need {
	return func(s *session) []run.Need {
		if s.subject.Available()&metrics.Inner() == 0 {
			return nil
		}
		return []run.Need{need}
	}
}

func prepareDrawing(args []string) (action, error) {
	siteText, callText, hasCall := strings.Cut(args[0], ".")
	if !hasCall {
		callText = "1"
	}
	site, siteErr := strconv.Atoi(siteText)
	call, callErr := strconv.Atoi(callText)
	if siteErr != nil || callErr != nil || site < 1 || call < 1 {
		return nil, fmt.Errorf("%q is no site of -collectives: write 2 for its first call, or 2.5 for its fifth", args[0])
	}
	return func(ctx context.Context, s *session) error {
		if s.mode != table.TextMode {
			t, err := report.CollectiveHops(ctx, s.subject, site, call)
			return s.printWarned(t, nil, err)
		}
		lines, err := report.DrawCollective(ctx, s.subject, site, call)
		if err != nil {
			return err
		}
		return s.printText(strings.Join(lines, "\n"))
	}, nil
}
