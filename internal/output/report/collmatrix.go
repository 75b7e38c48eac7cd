package report

import (
	"context"

	"github.com/waitall/waitall/internal/analysis/inside"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// lookInside refuses a subject with no view inside collectives, and notes what a partial one lacks.
func (s Subject) lookInside(ctx context.Context) error {
	if err := s.Check(metrics.Inner()); err != nil {
		return err
	}
	for _, run := range s {
		if err := noteGaps(ctx, run); err != nil {
			return err
		}
		run.NoteInexact(metrics.Inner())
	}
	return nil
}

// CollMatrix returns the messages sent inside collectives, by pair of ranks.
func CollMatrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	if err := subject.lookInside(ctx); err != nil {
		return nil, err
	}
	sent := matrix{}
	for _, run := range subject {
		err := inside.Walk(ctx, run.Processes, sieveOf(run).keep, func(part *inside.Part) {
			for _, m := range part.Messages {
				if m.Sent && part.Start.Stream != nil && run.Selected.Has(part.Rank) {
					sent.add(part.Rank, m.Peer, m.Bytes)
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return sent.table("Messages inside collectives"+subject.selectionCaveat(), limit), nil
}
