package report

import (
	"cmp"
	"context"
	"slices"

	diagnose "github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

const mostFindings = 5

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
			f.Commands = "erprint " + f.Commands + " " + words.Shell(run.Path)
			findings = append(findings, f)
		}
	}
	slices.SortStableFunc(findings, func(a, b diagnose.Finding) int { return cmp.Compare(b.Stake, a.Stake) })
	return findings[:min(len(findings), mostFindings)], nil
}
