package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	diagnose "github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Efficiency returns the POP figures of all ranks, within the selected span of time. Jobs and experiments count as if run one after another.
func Efficiency(ctx context.Context, subject Subject) (*table.Table, error) {
	if err := subject.Check(metrics.SetOf(metrics.MPITime)); err != nil {
		return nil, err
	}
	var mean, most, length time.Duration
	for _, run := range subject {
		loads, err := run.loads(ctx)
		if err != nil {
			return nil, err
		}
		for _, load := range loads {
			jobMean, jobMost := load.Spread()
			mean, most, length = mean+jobMean, most+jobMost, length+load.Length
		}
	}
	span := Scope{From: subject[0].scope.From, Until: subject[0].scope.Until}.caveat()
	if length <= 0 {
		return nil, errors.New("efficiency needs some recorded time between MPI_Init and MPI_Finalize, and there is none" + span)
	}
	balance := 1.0
	if most > 0 {
		balance = float64(mean) / float64(most)
	}
	seconds := func(d time.Duration) string { return table.Column{Kind: table.Duration}.Readable(int64(d)) }
	which := "between MPI_Init and MPI_Finalize"
	if span != "" {
		which = "selected " + which
	}
	t := &table.Table{
		Title:   "Efficiency, from 0 to 1" + span + subject.timesCaveat(),
		Columns: []table.Column{nameColumn, {Key: "value", Title: "Value", Kind: table.Fraction}},
		Notes: []string{fmt.Sprintf("Of the %s %s, a rank spends %s outside MPI on average, and %s at most.",
			seconds(length), which, seconds(mean), seconds(most))},
	}
	t.Add("parallel_efficiency", float64(mean)/float64(length))
	t.Add("load_balance", balance)
	t.Add("communication_efficiency", float64(most)/float64(length))
	return t, nil
}

// loads returns each job's load within the selected span of time.
func (r *Run) loads(ctx context.Context) ([]diagnose.Load, error) {
	matched, err := r.Trace(ctx)
	if err != nil {
		return nil, err
	}
	return diagnose.LoadsWithin(matched, r.scope.From, cmp.Or(r.scope.Until, math.MaxInt64)), nil
}
