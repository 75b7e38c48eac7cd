package shell

import (
	"context"
	"fmt"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

func summaryCommand() command {
	return command{
		name: "summary", release: 1, kind: output, reach: spanOnly, compare: keptApart, prepare: always(printSummary),
		needs: func(s *session) []run.Need { return report.SummaryNeeds(s.subject, s.scope) },
		help:  "Sum the run up on one screen: length, breakdown, efficiencies and findings",
	}
}

func printSummary(ctx context.Context, s *session) error {
	subjects := []report.Subject{s.subject}
	if s.comparing || s.sideBySide() {
		if s.mode != table.TextMode {
			return fmt.Errorf("summary cannot compare experiments in print mode %s: run it on each", s.mode)
		}
		subjects = nil
		for _, side := range s.sides {
			subjects = append(subjects, side.Subject)
		}
	}
	s.subject.Narrow(nil, s.subject[0].Scope(), s.frames) // Its parts must all cover the same ranks.
	for _, subject := range subjects {
		summary, err := report.Summarize(ctx, subject)
		if err == nil && s.mode == table.TextMode {
			err = s.printText(summary.Text(s.Width))
		} else if err == nil {
			err = s.print(summary.Table())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
