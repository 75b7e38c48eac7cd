package shell

import (
	"context"
	"fmt"

	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/output/table"
)

// tabulator builds a report that is one table.
type tabulator func(context.Context, *session) (*table.Table, error)

func (build tabulator) print(ctx context.Context, s *session) error {
	t, err := build(ctx, s)
	return s.printWarned(t, nil, err)
}

// tabulated is the prepare function of such a report, if it has no arguments.
func tabulated(build tabulator) func([]string) (action, error) { return always(build.print) }

// limited prepares a report whose only setting is the limit on its rows.
func limited(build func(context.Context, report.Subject, int) (*table.Table, error)) func([]string) (action, error) {
	return tabulated(func(ctx context.Context, s *session) (*table.Table, error) {
		return build(ctx, s.subject, s.layout.Limit)
	})
}

// laidOut prepares a report whose only setting is the layout.
func laidOut(build func(context.Context, report.Subject, report.Layout) (*table.Table, error)) func([]string) (action, error) {
	return tabulated(func(ctx context.Context, s *session) (*table.Table, error) { return build(ctx, s.subject, s.layout) })
}

func (s *session) printWarned(t *table.Table, warnings []string, err error) error {
	for _, warning := range warnings {
		s.warn(warning)
	}
	if err != nil {
		return err
	}
	return s.print(t)
}

// printText writes a report that is no table, after a blank line if it follows another.
func (s *session) printText(text string) error {
	if s.printed {
		text = "\n" + text
	}
	s.printed = true
	_, err := fmt.Fprintln(s.Out, text)
	return err
}

// print writes a table in the chosen mode, with a blank line between tables of text.
func (s *session) print(t *table.Table) error {
	if s.divert != nil {
		return s.divert(t)
	}
	if s.printed && s.mode == table.TextMode {
		if _, err := fmt.Fprintln(s.Out); err != nil {
			return err
		}
	}
	s.printed = true
	return t.Write(s.Out, table.Style{Mode: s.mode, Width: s.Width, Colour: s.Colour})
}
