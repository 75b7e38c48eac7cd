package report

import (
	"context"
	"fmt"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/files"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/table"
	"github.com/waitall/waitall/metrics"
)

// Files returns the selected ranks' MPI calls on each file.
func Files(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	if err := subject.checkIdentities("which file a call used"); err != nil {
		return nil, err
	}
	all, err := files.Of(ctx, subject)
	if err != nil {
		return nil, err
	}
	for _, r := range subject {
		r.NoteWaits()
	}
	t := &table.Table{Title: "Files used through MPI" + subject.selectionCaveat(), Columns: []table.Column{
		{Key: "calls", Title: "Calls", Kind: table.Count},
		{Key: "bytes_written", Title: "Written", Kind: table.Bytes}, {Key: "bytes_read", Title: "Read", Kind: table.Bytes},
		{Key: "time", Title: "Time", Kind: table.Duration}, {Key: "wait", Title: "Wait", Kind: table.Duration},
		{Key: "bytes_per_second", Title: "Per second", Kind: table.Bytes}, {Key: "name", Title: "File"},
	}}
	if limit > 0 {
		all = all[:min(limit, len(all))]
	}
	for _, f := range all {
		var bandwidth any
		if value, known := f.Bandwidth(); known {
			bandwidth = value
		}
		t.Add(f.Calls, f.Written, f.Read, int64(f.Time), int64(f.Wait), bandwidth, f.Name)
	}
	return t, nil
}

// PutMatrix returns what the selected ranks put into windows, by origin and target.
func PutMatrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	return targetsTable(ctx, subject, counts.PutsByTarget, "Puts, by origin and target", limit)
}

// GetMatrix returns what they got, likewise.
func GetMatrix(ctx context.Context, subject Subject, limit int) (*table.Table, error) {
	return targetsTable(ctx, subject, counts.GetsByTarget, "Gets, by origin and target", limit)
}

func targetsTable(ctx context.Context, subject Subject, of *run.Analysis[counts.Flows], title string, limit int) (*table.Table, error) {
	if err := subject.checkIdentities("the targets of one-sided calls"); err != nil {
		return nil, err
	}
	t, err := pairsTable(ctx, subject, of, title, limit)
	if err != nil {
		return nil, err
	}
	copy(t.Columns, []table.Column{
		{Key: "origin", Title: "Origin", Kind: table.Number}, {Key: "target", Title: "Target", Kind: table.Number},
		{Key: "calls", Title: "Calls", Kind: table.Count},
	})
	return t, nil
}

func hasWindow(r *run.Run) bool {
	for id := range experiment.CommID(r.CommCount()) {
		if r.Comm(id).Kind == experiment.Window {
			return true
		}
	}
	return false
}

// checkIdentities refuses a run whose calls do not name their windows and files.
func (s Subject) checkIdentities(lacking string) error {
	for _, r := range s {
		if run.IsFormat1(r.Experiment) {
			return fmt.Errorf("%s is in format 1, which does not tell %s; record it again with this version of collect", r.Path, lacking)
		}
	}
	return s.Check(metrics.SetOf(metrics.MPICalls))
}
