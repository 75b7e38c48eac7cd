package report

import (
	"context"

	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// lookInside plays the runs for an analysis of their collectives. It refuses one with no view inside them, and notes what a partial one lacks.
func (s Subject) lookInside(ctx context.Context, need run.Need) error {
	for _, r := range s {
		if err := totals.Prepare(ctx, r, metrics.Inner(), need); err != nil {
			return err
		}
	}
	return nil
}

func (s Subject) collectiveSites(ctx context.Context) ([]*collectives.Site, error) {
	if err := s.lookInside(ctx, collectives.BySite); err != nil {
		return nil, err
	}
	return collectives.Sites(ctx, s)
}

// Collectives returns each call site of a collective, with the traffic inside its calls.
func Collectives(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	sites, err := subject.collectiveSites(ctx)
	if err != nil {
		return nil, err
	}
	t := &table.Table{
		Title: "Collectives by call site, sorted by the bytes sent inside them" + subject.selectionCaveat(),
		Notes: []string{"A call counts once for all its ranks. Draw one with -colldraw SITE or SITE.CALL."},
		Columns: []table.Column{
			{Key: "site", Title: "Site", Kind: table.Number},
			{Key: "calls", Title: "Calls", Kind: table.Count},
			{Key: "ranks", Title: "Ranks", Kind: table.Count},
			{Key: "min_size", Group: "Size", Title: "Min", Kind: table.Bytes},
			{Key: "max_size", Group: "Size", Title: "Max", Kind: table.Bytes},
			{Key: "messages", Group: "Inside", Title: "Messages", Kind: table.Count},
			{Key: "bytes", Group: "Inside", Title: "Bytes", Kind: table.Bytes},
			{Key: "rounds", Group: "Inside", Title: "Rounds", Kind: table.Count},
			{Key: "function", Title: "Function"},
			{Key: "caller", Title: "Caller"},
		},
	}
	if limit > 0 {
		sites = sites[:min(limit, len(sites))]
	}
	for i, site := range sites {
		seen := []any{site.Messages, site.Bytes, int64(site.Rounds)}
		if site.Unseen && site.Messages == 0 {
			clear(seen)
		}
		t.Add(int64(i+1), site.Calls, int64(site.Ranks), site.Least, site.Most, seen[0], seen[1], seen[2], site.Function, site.Caller)
	}
	return t, nil
}
