package report

import (
	"context"
	"slices"
	"strings"

	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

const longestSizeBar = 30

// Matrix returns the messages that the selected ranks sent, by pair of ranks.
func Matrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	if err := subject.Check(metrics.SetOf(metrics.MPISend)); err != nil {
		return nil, err
	}
	t, err := pairsTable(ctx, subject, counts.ByReceiver, "Point-to-point messages", limit)
	if err == nil && slices.ContainsFunc(subject, hasWindow) {
		t.Notes = append(t.Notes, "One-sided calls are no messages; see -putmatrix and -getmatrix.")
	}
	return t, err
}

// pairsTable lists the pairs of an analysis in order of rank. A limit keeps those with the most bytes.
func pairsTable(ctx context.Context, subject Subject, of *run.Analysis[counts.Flows], title string, limit int) (*table.Table, error) {
	sent, err := counts.MatrixOf(ctx, subject, of)
	if err != nil {
		return nil, err
	}
	t := &table.Table{Title: title + subject.selectionCaveat(), Columns: []table.Column{
		{Key: "from", Title: "From", Kind: table.Number}, {Key: "to", Title: "To", Kind: table.Number},
		{Key: "messages", Title: "Messages", Kind: table.Count}, {Key: "bytes", Title: "Bytes", Kind: table.Bytes},
	}}
	pairs := sent.Pairs
	if limit > 0 {
		if largest := sent.Largest(limit); largest != nil {
			pairs, t.Title = slices.Values(largest), t.Title+", the pairs with the most bytes"
		}
	}
	t.Stream = func(emit func([]any) error) error {
		var row []any
		for p := range pairs {
			row = append(row[:0], int64(p.From), int64(p.To), p.Messages, p.Bytes)
			if err := emit(row); err != nil {
				return err
			}
		}
		return nil
	}
	return t, nil
}

// Sizes returns a histogram, by powers of two, of the messages that the selected ranks sent.
func Sizes(ctx context.Context, subject Subject) (*table.Table, error) {
	if err := subject.Check(metrics.SetOf(metrics.MPISend)); err != nil {
		return nil, err
	}
	bins, err := counts.Sizes(ctx, subject)
	if err != nil {
		return nil, err
	}
	t := &table.Table{Title: "Point-to-point messages by size" + subject.selectionCaveat(), Columns: []table.Column{
		{Key: "min_size", Title: "At least", Kind: table.Bytes}, {Key: "max_size", Kind: table.Bytes}, {Title: "Below", Kind: table.Bytes},
		{Key: "messages", Title: "Messages", Kind: table.Count}, {Key: "bytes", Title: "Bytes", Kind: table.Bytes},
		{Title: "Histogram"},
	}}
	var most int64
	for _, bin := range bins {
		most = max(most, bin.Messages)
	}
	for _, bin := range bins {
		bar := strings.Repeat("#", int((bin.Messages*longestSizeBar+most-1)/most))
		t.Add(bin.Least, bin.Most, bin.Most+1, bin.Messages, bin.Bytes, bar)
	}
	return t, nil
}
