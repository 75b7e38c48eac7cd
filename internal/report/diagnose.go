package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/diagnose"
	"github.com/waitall/waitall/internal/table"
	"github.com/waitall/waitall/metrics"
)

const mostFindings = 5

// Efficiency returns the POP figures of all ranks, within the selected span of time. Jobs and experiments count as if run one after another.
func Efficiency(ctx context.Context, subject Subject) (*table.Table, error) {
	if err := subject.Check(metrics.SetOf(metrics.MPITime)); err != nil {
		return nil, err
	}
	var mean, most, length time.Duration
	for _, run := range subject {
		matched, err := run.Trace(ctx)
		if err != nil {
			return nil, err
		}
		for _, load := range diagnose.LoadsWithin(matched, run.scope.From, cmp.Or(run.scope.Until, math.MaxInt64)) {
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
	t := &table.Table{
		Title:   "Efficiency, from 0 to 1" + span + subject.timesCaveat(),
		Columns: []table.Column{nameColumn, {Key: "value", Title: "Value", Kind: table.Fraction}},
		Notes: []string{fmt.Sprintf("Of the %s between MPI_Init and MPI_Finalize, a rank spends %s outside MPI on average, and %s at most.",
			seconds(length), seconds(mean), seconds(most))},
	}
	t.Add("parallel_efficiency", float64(mean)/float64(length))
	t.Add("load_balance", balance)
	t.Add("communication_efficiency", float64(most)/float64(length))
	return t, nil
}

// Diagnose returns the findings of all ranks, with the most time at stake first: as paragraphs if
// prose is set, and otherwise a row for each.
func Diagnose(ctx context.Context, subject Subject, prose bool) (*table.Table, error) {
	findings, err := subject.findings(ctx)
	if err != nil {
		return nil, err
	}
	stake := table.Column{Key: "seconds", Title: "At stake", Kind: table.Duration}
	t := &table.Table{Title: "Findings" + subject.timesCaveat(), Prose: true}
	switch {
	case !prose:
		t.Columns = []table.Column{stake, {Key: "kind"}, {Key: "finding"}, {Key: "evidence"}, {Key: "command"}}
		for _, f := range findings {
			t.Add(int64(f.Stake), f.Kind, f.Text, f.Evidence, f.Commands)
		}
	case len(findings) == 0:
		t.Columns = []table.Column{{Title: " "}}
		t.Add("Found nothing: no delay, overload, polling or stream of tiny messages takes a notable share of the run.")
	default:
		t.Columns = []table.Column{{Title: "Stake"}, {Title: "Finding"}}
		for i, f := range findings {
			if i > 0 {
				t.Add("", "")
			}
			t.Add(stake.Readable(int64(f.Stake)), f.Text+".")
			t.Add("", f.Evidence)
			t.Add("", "More: "+f.Commands)
		}
	}
	return t, nil
}

// findings examines each run, and completes the findings' commands so that they can be pasted.
func (s Subject) findings(ctx context.Context) ([]diagnose.Finding, error) {
	if err := s.Check(metrics.SetOf(metrics.MPIWait)); err != nil {
		return nil, err
	}
	var findings []diagnose.Finding
	for _, run := range s {
		matched, err := run.Trace(ctx)
		if err != nil {
			return nil, err
		}
		waits, err := run.Waits(ctx)
		if err != nil {
			return nil, err
		}
		for _, f := range diagnose.Examine(matched, waits) {
			f.Commands = "erprint " + f.Commands + " " + commandLine([]string{run.Path})
			findings = append(findings, f)
		}
	}
	slices.SortStableFunc(findings, func(a, b diagnose.Finding) int { return cmp.Compare(b.Stake, a.Stake) })
	return findings[:min(len(findings), mostFindings)], nil
}
