package report

import (
	"context"
	"errors"
	"fmt"

	"github.com/waitall/waitall/internal/analysis/profile"
	"github.com/waitall/waitall/internal/analysis/scaling"
	"github.com/waitall/waitall/internal/output/table"
)

// ScalingPoints measures the runs against the one with fewest cores.
func (s Subject) ScalingPoints(ctx context.Context, kind scaling.Kind) ([]scaling.Point, error) {
	if len(s) < 2 {
		return nil, errors.New("scaling compares runs on different numbers of cores: name two experiments or more")
	}
	return scaling.Points(ctx, s, kind)
}

// Scaling lists the runs' speed-ups and efficiencies.
func Scaling(ctx context.Context, subject Subject, kind scaling.Kind) (*table.Table, error) {
	points, err := subject.ScalingPoints(ctx, kind)
	if err != nil {
		return nil, err
	}
	t := &table.Table{Title: fmt.Sprintf("Scaling, %s, against %s%s", kind, points[0].Run.Path, subject.timesCaveat()), Columns: []table.Column{
		{Key: "experiment"}, {Key: "ranks", Title: "Ranks", Kind: table.Count}, {Key: "threads", Title: "Threads each", Kind: table.Count},
		{Key: "elapsed", Title: "Run length", Kind: table.Duration}, {Key: "speedup", Title: "Speed-up", Kind: table.Fraction},
		{Key: "parallel_efficiency", Title: "Parallel efficiency", Kind: table.Fraction},
		{Key: "computation_scalability", Title: "Computation scalability", Kind: table.Fraction},
		{Key: "global_efficiency", Title: "Global efficiency", Kind: table.Fraction}, {Title: "Experiment"},
	}}
	for _, p := range points {
		t.Add(p.Run.Path, int64(p.Ranks), int64(p.Threads), int64(p.Elapsed), p.Speedup, p.Parallel, p.Computation, p.Global, p.Run.Path)
	}
	if kind == scaling.Weak {
		t.Notes = []string{"Speed-up counts the work, which is taken to grow with the cores."}
	}
	if points[0].Cores() == points[len(points)-1].Cores() {
		t.Notes = append(t.Notes, "All these runs have the same number of cores, so they do not show scaling.")
	}
	return t, nil
}

// ScalingLoss lists the functions that do not scale.
func ScalingLoss(ctx context.Context, subject Subject, kind scaling.Kind, limit int) (*table.Table, error) {
	points, err := subject.ScalingPoints(ctx, kind)
	if err != nil {
		return nil, err
	}
	losses, err := scaling.Losses(ctx, points, kind)
	if err != nil {
		return nil, err
	}
	t := &table.Table{
		Title: fmt.Sprintf("Own time beyond ideal %s scaling from %s, as a share of %s%s",
			kind, points[0].Run.Path, points[len(points)-1].Run.Path, subject.timesCaveat()),
		Columns: []table.Column{{Key: "loss", Title: "Loss", Kind: table.Fraction}, nameColumn},
		Rows:    [][]any{nil},
	}
	var total float64
	for _, loss := range losses {
		if total += loss.Share; limit == 0 || len(t.Rows) < limit {
			t.Add(loss.Share, loss.Function)
		}
	}
	t.Rows[0] = []any{total, profile.TotalName}
	return t, nil
}
