package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/page"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

func pageCommands() []command {
	return []command{
		{name: "html", arguments: []string{"FILE"}, kind: output, needs: onPage, compare: keptApart, prepare: prepareHTML,
			help: "Write a report to open in a browser: findings, flame graph, timeline and matrix"},
	}
}

func onPage(s *session) []run.Need {
	if s.scaling != "" {
		return lossNeeds(s)
	}
	return page.Needs(s.subject, s.layout.Columns.Metrics())
}

func prepareHTML(args []string) (action, error) {
	return func(ctx context.Context, s *session) error {
		write := s.writeReportPage
		if s.scaling != "" {
			write = s.writeScalingPage
		}
		if err := s.exportTo(ctx, args[0], write); err != nil {
			return err
		}
		if s.Progress && !isStandardOutput(args[0]) {
			s.warnOfDamage()
			s.sink.stopProgress()
			_, err := fmt.Fprintf(s.Err, "Wrote %s; open it in a browser.\n", table.Printable(args[0]))
			return err
		}
		return nil
	}, checkExportPath(args[0])
}

func (s *session) writeReportPage(ctx context.Context, w io.Writer) error {
	sides, err := s.pageSides()
	if err != nil {
		return err
	}
	return page.Write(ctx, w, page.Request{
		Sides: sides, Layout: s.layout, Search: s.annotation.search,
		HotPercent: cmp.Or(s.annotation.sourceHot, defaultHotPercent),
	})
}

// pageSides returns the two sides that are compared, or else the sum of all runs.
func (s *session) pageSides() ([]report.Side, error) {
	switch {
	case s.sideBySide() && len(s.sides) > 2:
		return nil, fmt.Errorf("html compares two experiments or groups, and %d are open: name two, or use compare off to add them up", len(s.sides))
	case s.sideBySide():
		s.warnOfUnlikeSides()
	case !s.comparing && len(s.sides) > 1:
		return []report.Side{{Name: fmt.Sprintf("%s and %d more, added up", s.sides[0].Name, len(s.sides)-1), Subject: s.subject}}, nil
	}
	return s.sides, nil
}
