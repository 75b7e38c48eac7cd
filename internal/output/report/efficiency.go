package report

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/whatif"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// EfficiencyNeeds returns what EfficiencyFigures asks for. A span of time has no counterpart on an ideal network.
func EfficiencyNeeds(scope run.Scope) []run.Need {
	if scope.From != 0 || scope.Until != 0 {
		return []run.Need{efficiency.Selected}
	}
	return []run.Need{efficiency.Selected, whatif.Ideal}
}

// EfficiencyFigures returns the POP figures of all ranks, within the selected span of time, and a sentence that explains them.
func EfficiencyFigures(ctx context.Context, subject Subject) (_ []efficiency.Ratio, note string, err error) {
	if err := subject.Check(metrics.SetOf(metrics.MPITime)); err != nil {
		return nil, "", err
	}
	var f efficiency.Figures
	for _, r := range subject {
		r.Want(EfficiencyNeeds(r.Scope())...)
		loads, err := efficiency.Selected.Of(ctx, r)
		if err != nil {
			return nil, "", err
		}
		f.Add(loads)
	}
	which := "between MPI_Init and MPI_Finalize"
	if f.Length <= 0 {
		return nil, "", errors.New("efficiency needs some recorded time " + which + ", and there is none" + subject.spanCaveat())
	}
	if subject.spanCaveat() != "" {
		which = "selected " + which
	} else if f.Ideal, err = subject.IdealLength(ctx); err != nil {
		return nil, "", err
	}
	f.HasIdeal = subject.spanCaveat() == ""
	seconds := func(d time.Duration) string { return table.Column{Kind: table.Duration}.Readable(int64(d)) }
	return f.Ratios(), fmt.Sprintf("Of the %s %s, a rank spends %s outside MPI on average, and %s at most.",
		seconds(f.Length), which, seconds(f.Mean), seconds(f.Most)), nil
}

func (s Subject) spanCaveat() string {
	return run.Scope{From: s[0].Scope().From, Until: s[0].Scope().Until}.String()
}

// Efficiency lists EfficiencyFigures.
func Efficiency(ctx context.Context, subject Subject) (*table.Table, error) {
	ratios, note, err := EfficiencyFigures(ctx, subject)
	if err != nil {
		return nil, err
	}
	t := &table.Table{
		Title:   "Efficiency, from 0 to 1" + subject.spanCaveat() + subject.timesCaveat(),
		Columns: []table.Column{nameColumn, {Key: "value", Title: "Value", Kind: table.Fraction}}, Notes: []string{note},
	}
	for _, ratio := range ratios {
		t.Add(ratio.Name, ratio.Value)
	}
	return t, nil
}
