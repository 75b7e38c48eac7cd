package report

import (
	"context"

	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/output/table"
)

// CollMatrix returns the messages sent inside collectives, by pair of ranks.
func CollMatrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	if err := subject.lookInside(ctx, collectives.ByReceiver); err != nil {
		return nil, err
	}
	return pairsTable(ctx, subject, collectives.ByReceiver, "Messages inside collectives", limit)
}
