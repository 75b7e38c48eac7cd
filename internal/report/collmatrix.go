package report

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/inside"
	"github.com/waitall/waitall/internal/table"
	"github.com/waitall/waitall/metrics"
)

// matrix is the traffic between pairs of ranks, of whatever kind.
type matrix map[[2]experiment.Rank]traffic

type traffic struct{ messages, bytes int64 }

func (m matrix) add(from, to experiment.Rank, bytes int64) {
	pair := [2]experiment.Rank{from, to}
	m[pair] = traffic{m[pair].messages + 1, m[pair].bytes + bytes}
}

// table lists the pairs in order of rank. A limit keeps those with the most bytes.
func (m matrix) table(title string, limit int) *table.Table {
	t := &table.Table{Title: title, Columns: []table.Column{
		{Key: "from", Title: "From", Kind: table.Number}, {Key: "to", Title: "To", Kind: table.Number},
		{Key: "messages", Title: "Messages", Kind: table.Count}, {Key: "bytes", Title: "Bytes", Kind: table.Bytes},
	}}
	pairs := slices.SortedFunc(maps.Keys(m), func(a, b [2]experiment.Rank) int { return slices.Compare(a[:], b[:]) })
	if limit > 0 && limit < len(pairs) {
		slices.SortStableFunc(pairs, func(a, b [2]experiment.Rank) int { return cmp.Compare(m[b].bytes, m[a].bytes) })
		pairs, t.Title = pairs[:limit], title+", the pairs with the most bytes"
	}
	for _, pair := range pairs {
		t.Add(int64(pair[0]), int64(pair[1]), m[pair].messages, m[pair].bytes)
	}
	return t
}

// lookInside refuses a subject with no view inside collectives, and notes what a partial one lacks.
func (s Subject) lookInside(ctx context.Context) error {
	if err := s.Check(metrics.Inner()); err != nil {
		return err
	}
	for _, run := range s {
		if err := run.noteGaps(ctx); err != nil {
			return err
		}
		run.noteInexact(metrics.Inner())
	}
	return nil
}

func (r *Run) noteGaps(ctx context.Context) error {
	gaps, err := inside.Gaps(ctx, r.Experiment)
	for _, gap := range gaps {
		r.note(gap)
	}
	return err
}

// CollMatrix returns the messages sent inside collectives, by pair of ranks.
func CollMatrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	if err := subject.lookInside(ctx); err != nil {
		return nil, err
	}
	sent := matrix{}
	for _, run := range subject {
		err := inside.Walk(ctx, run.Processes, run.sieve().keep, func(part *inside.Part) {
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
