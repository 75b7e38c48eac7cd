package report

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Diagnose returns the findings of all ranks, with the largest gain first: as paragraphs if
// prose is set, and otherwise a row for each.
func Diagnose(ctx context.Context, subject Subject, prose bool) (*table.Table, error) {
	found, err := subject.Findings(ctx)
	if err != nil {
		return nil, err
	}
	t := &table.Table{Title: "Findings" + subject[0].Scope().String() + subject.timesCaveat(), Prose: true}
	if !prose {
		t.Columns = []table.Column{
			{Key: "seconds", Kind: table.Duration}, {Key: "kind"}, {Key: "finding"}, {Key: "evidence"}, {Key: "command"},
			{Key: "subject"}, {Key: "advice"}, {Key: "gain", Kind: table.Duration},
		}
		for _, f := range found {
			t.Add(int64(f.Stake), f.Kind, f.Text, strings.Join(f.Evidence, " "), f.Commands, f.Subject, f.Advice, int64(f.Gain))
		}
		return t, nil
	}
	t.Columns = []table.Column{{Title: "Gain"}, {Title: "Finding"}}
	for i, f := range found {
		if i > 0 {
			t.Add("", "")
		}
		gain := "-"
		if f.Gain > 0 {
			gain = words.Duration(f.Gain)
		}
		t.Add(gain, f.Text+".")
		for _, sentence := range f.Evidence {
			t.Add("", sentence)
		}
		t.Add("", "Advice: "+f.Advice)
		t.Add("", "More: "+f.Commands)
	}
	return t, nil
}

// Findings examines each run, and completes the findings' commands so that they can be pasted.
func (s Subject) Findings(ctx context.Context) (all []findings.Finding, _ error) {
	if err := s.Check(metrics.SetOf(metrics.MPIWait)); err != nil {
		return nil, err
	}
	for _, r := range s {
		own, err := findings.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		r.NoteWaits()
		start := "erprint "
		// An exponent's minus sign would read as that of the range.
		seconds := func(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) }
		if scope := r.Scope(); scope.Until != 0 {
			start += fmt.Sprintf("-time_select %s-%s ", seconds(scope.From), seconds(scope.Until))
		} else if scope.From != 0 {
			start += fmt.Sprintf("-time_select %s- ", seconds(scope.From))
		}
		for _, f := range own {
			f.Commands = start + f.Commands + " " + words.Shell(r.Path)
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, findings.Compare)
	return all, nil
}
