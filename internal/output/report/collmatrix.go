package report

import (
	"context"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/output/table"
)

// CollMatrix returns the messages sent inside collectives, by pair of ranks.
func CollMatrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	if err := subject.lookInside(ctx, collectives.ByReceiver); err != nil {
		return nil, err
	}
	sent, err := addFlows(ctx, subject, collectives.ByReceiver, func(from experiment.Rank, to int32) [2]experiment.Rank {
		return [2]experiment.Rank{from, experiment.Rank(to)}
	})
	if err != nil {
		return nil, err
	}
	return matrix(sent).table("Messages inside collectives"+subject.selectionCaveat(), limit), nil
}
