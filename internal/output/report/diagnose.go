package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

const mostFindings = 5

// Diagnose returns the findings of all ranks, with the most time at stake first: as paragraphs if
// prose is set, and otherwise a row for each.
func Diagnose(ctx context.Context, subject Subject, prose bool) (*table.Table, error) {
	found, err := subject.Findings(ctx)
	if err != nil {
		return nil, err
	}
	stake := table.Column{Key: "seconds", Title: "At stake", Kind: table.Duration}
	t := &table.Table{Title: "Findings" + subject.timesCaveat(), Prose: true}
	switch {
	case !prose:
		t.Columns = []table.Column{stake, {Key: "kind"}, {Key: "finding"}, {Key: "evidence"}, {Key: "command"}}
		for _, f := range found {
			t.Add(int64(f.Stake), f.Kind, f.Text, f.Evidence, f.Commands)
		}
	case len(found) == 0:
		t.Columns = []table.Column{{Title: " "}}
		t.Add("Found nothing: no delay, overload, polling or stream of tiny messages takes a notable share of the run.")
	default:
		t.Columns = []table.Column{{Title: "Stake"}, {Title: "Finding"}}
		for i, f := range found {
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

// Findings examines each run, and completes the findings' commands so that they can be pasted.
func (s Subject) Findings(ctx context.Context) (all []findings.Finding, _ error) {
	if err := s.Check(metrics.SetOf(metrics.MPIWait)); err != nil {
		return nil, err
	}
	for _, r := range s {
		own, err := findings.All.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		r.NoteWaits()
		for _, f := range own {
			f.Commands = "erprint " + f.Commands + " " + words.Shell(r.Path)
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b findings.Finding) int { return cmp.Compare(b.Stake, a.Stake) })
	return all[:min(len(all), mostFindings)], nil
}
