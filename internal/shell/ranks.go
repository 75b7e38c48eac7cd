package shell

import (
	"context"
	"fmt"
	"slices"

	"github.com/waitall/waitall/internal/report"
	"github.com/waitall/waitall/internal/table"
)

func prepareRankSelect(args []string) (action, error) {
	selection, err := report.ParseSelection(args[0])
	return func(_ context.Context, s *session) error {
		var sizes []int
		for _, run := range s.subject {
			sizes = append(sizes, run.Ranks())
		}
		size := slices.Max(sizes)
		if s.comparing {
			size = slices.Min(sizes)
		}
		if err := selection.Check(size); err != nil {
			return err
		}
		s.ranks = selection
		return nil
	}, err
}

func rankReport(ctx context.Context, s *session) (*table.Table, error) {
	return report.Ranks(ctx, s.subject, s.layout)
}

// summed prepares a report that adds experiments up, which would mislead in a diff.
func summed(name string, build func(context.Context, *session) (*table.Table, error)) func([]string) (action, error) {
	return always(func(ctx context.Context, s *session) error {
		if s.comparing {
			return fmt.Errorf("%s does not go with diff: run it on each experiment", name)
		}
		t, err := build(ctx, s)
		if err != nil {
			return err
		}
		return s.print(t)
	})
}
