package report

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/gates"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/scaling"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// ElapsedName is what a gate calls the run length.
const ElapsedName = "elapsed"

// Judgement is a gate's result. Its Text says what was measured, and why that passes or fails.
type Judgement struct {
	Failed bool
	Text   string
}

// JudgeElapsed judges the growth of the run length.
func JudgeElapsed(ctx context.Context, base, next Side, percent *big.Rat) (Judgement, error) {
	g := growth{name: ElapsedName, column: table.Column{Kind: table.Duration}, caveat: base.spanCaveat(), sides: [2]Side{base, next}}
	for i, side := range g.sides {
		var err error
		if g.runs[i].Values, err = measureEach(side.runs(), func(s Subject) (int64, error) { return runLength(ctx, s[0]) }); err != nil {
			return Judgement{}, err
		}
	}
	return g.judge(percent), nil
}

func runLength(ctx context.Context, r *run.Run) (int64, error) {
	loads, err := efficiency.Selected.Of(ctx, r)
	if err != nil {
		return 0, err
	}
	var f efficiency.Figures
	if f.Add(loads); f.Length > 0 {
		return int64(f.Length), nil
	}
	if span := (Subject{r}).spanCaveat(); span != "" {
		return 0, fmt.Errorf("%s has no time between MPI_Init and MPI_Finalize%s", r.Path, span)
	}
	points, err := scaling.Points(ctx, []*run.Run{r}, scaling.Strong) // It knows the length of a program without MPI.
	if err != nil {
		return 0, err
	}
	return int64(points[0].Elapsed), nil
}

// JudgeTotal judges the growth of a metric's <Total>. Counts do not vary by chance, so a group's are added up.
func JudgeTotal(ctx context.Context, base, next Side, m metrics.Metric, percent *big.Rat) (Judgement, error) {
	g := growth{name: m.String(), column: valueColumn(metrics.Column{Metric: m}), sides: [2]Side{base, next}}
	g.caveat = slices.Concat(base.Subject, next.Subject).selectionCaveat()
	for i, side := range g.sides {
		parts := []Subject{side.Subject}
		if g.column.Kind == table.Duration {
			parts = side.runs()
		}
		values, err := measureEach(parts, func(s Subject) (int64, error) {
			total, err := s.Total(ctx, metrics.SetOf(m))
			return total.Get(m), err
		})
		if err != nil {
			return Judgement{}, err
		}
		if g.runs[i].Values = values; metrics.Sampled().Has(m) {
			g.runs[i].Interval = side.SampleInterval()
		}
	}
	// Calls may pass a filter that no sample can, as one on PEER.
	if m == metrics.TotalCPU && g.caveat != "" && slices.Max(g.runs[0].Values)+slices.Max(g.runs[1].Values) == 0 {
		return Judgement{}, errors.New("no clock sample passes" + g.caveat)
	}
	return g.judge(percent), nil
}

// growth is what a gate measured on the two sides of a diff.
type growth struct {
	name, caveat string
	column       table.Column
	sides        [2]Side
	runs         [2]gates.Runs
}

func (g growth) judge(percent *big.Rat) Judgement {
	show := func(value int64) string { return g.column.Readable(value) }
	from, to := gates.Median(g.runs[0].Values), gates.Median(g.runs[1].Values)
	change := "from " + show(from) + " to " + show(to)
	allowed, _ := percent.Float64()
	limit := strconv.FormatFloat(allowed, 'f', -1, 64) + "%"
	verdict := gates.Growth(g.runs[0], g.runs[1], percent)
	text := g.name + g.caveat
	switch {
	case to == from:
		text += " stayed at " + show(to)
	case to < from:
		text += " fell " + change
	case verdict == gates.WithinLimit:
		text += " grew " + change + ", by no more than " + limit
	default:
		text += " grew " + change + ", by more than " + limit
	}
	if from != 0 && to != from {
		text += fmt.Sprintf(" (%+.1f%%)", 100*float64(to-from)/float64(from))
	}
	switch {
	case verdict == gates.WithinNoise:
		text += ", but within sampling noise"
	case verdict == gates.WithinSpread:
		text += ", but within the spread of the runs"
	case verdict == gates.Failed && len(g.runs[0].Values)+len(g.runs[1].Values) > 2:
		text += ", and beyond the spread of the runs"
	}
	for i, side := range g.sides {
		text += groupNote(side, g.runs[i].Values, show)
	}
	return Judgement{verdict == gates.Failed, text}
}

// EfficiencyNames returns the names of all the figures that some run can give.
func EfficiencyNames() (names []string) {
	every := efficiency.Figures{Length: 1, HasIdeal: true, Team: efficiency.Team{Work: 1}}
	for _, ratio := range every.Ratios() {
		names = append(names, ratio.Name)
	}
	return names
}

// JudgeEfficiency judges an efficiency of a side, whose runs are repetitions or else add up.
func JudgeEfficiency(ctx context.Context, side Side, repeated bool, name string, least float64) (Judgement, error) {
	parts := []Subject{side.Subject}
	if repeated {
		parts = side.runs()
	}
	values, err := measureEach(parts, func(s Subject) (float64, error) { return s.efficiencyNamed(ctx, name) })
	if err != nil {
		return Judgement{}, err
	}
	show := func(value float64) string { return besideLimit(value, least) }
	verdict := gates.Floor(values, least)
	text := fmt.Sprintf("%s%s of %s is %s, ", name, side.spanCaveat(), side.Name, show(gates.Median(values)))
	switch {
	case verdict == gates.WithinLimit:
		text += fmt.Sprintf("not below %g", least)
	case verdict == gates.WithinSpread:
		text += fmt.Sprintf("below %g, but within the spread of the runs", least)
	case len(values) > 1:
		text += fmt.Sprintf("below %g in every run", least)
	default:
		text += fmt.Sprintf("below %g", least)
	}
	if repeated {
		text += groupNote(side, values, show)
	}
	return Judgement{verdict == gates.Failed, text}, nil
}

func (s Subject) efficiencyNamed(ctx context.Context, name string) (float64, error) {
	ratios, _, err := EfficiencyFigures(ctx, s)
	if err != nil {
		return 0, err
	}
	if at := slices.IndexFunc(ratios, func(r efficiency.Ratio) bool { return r.Name == name }); at >= 0 {
		return ratios[at].Value, nil
	}
	if name == "serialisation_efficiency" || name == "transfer_efficiency" {
		return 0, errors.New("it is a figure of the whole run, so leave out time_select")
	}
	if err := s.Check(metrics.SetOf(metrics.OMPWork)); err != nil {
		return 0, err
	}
	return 0, fmt.Errorf("%s has no sample of OpenMP work%s", s[0].Path, s.spanCaveat())
}

// besideLimit gives three decimals, or as many as show on which side of the limit a value lies.
func besideLimit(value, limit float64) (text string) {
	for decimals := 3; decimals <= 12; decimals++ {
		text = strconv.FormatFloat(value, 'f', decimals, 64)
		if shown, _ := strconv.ParseFloat(text, 64); gates.Floor([]float64{shown}, limit) == gates.Floor([]float64{value}, limit) {
			break
		}
	}
	return text
}

// groupNote says how several runs came to one value.
func groupNote[T int64 | float64](side Side, values []T, show func(T) string) string {
	switch {
	case len(side.Subject) == 1:
		return ""
	case len(values) == 1:
		return fmt.Sprintf("; %s: %d runs added up", side.Name, len(side.Subject))
	}
	return fmt.Sprintf("; %s: median of %d runs, %s to %s", side.Name, len(values), show(slices.Min(values)), show(slices.Max(values)))
}

func (s Subject) runs() []Subject { return slices.Collect(slices.Chunk(s, 1)) }

// measureEach refuses a run that has lost data, since the loss could hide a change or feign one.
func measureEach[T any](parts []Subject, measure func(Subject) (T, error)) (values []T, _ error) {
	for _, part := range parts {
		value, err := measure(part)
		for _, r := range part { // Measuring may have found more damage.
			if len(r.Damage()) > 0 {
				return nil, &LostDataError{r.Path, "it is damaged, so its totals may be too low"}
			}
			if reasons := r.Incomplete(); reasons != nil {
				return nil, &LostDataError{r.Path, "it is incomplete (" + strings.Join(reasons, "; ") + ")"}
			}
		}
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// LostDataError is a run on which no gate gives a verdict.
type LostDataError struct{ Path, Reason string }

func (e *LostDataError) Error() string { return e.Path + ": " + e.Reason }
