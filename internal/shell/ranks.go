package shell

import (
	"context"
	"slices"

	"github.com/waitall/waitall/internal/report"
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
