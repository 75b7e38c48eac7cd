package page_test

import (
	"io"
	"testing"
	"time"

	"github.com/waitall/waitall/internal/analysis/filter"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/page"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/internal/testing/experimenttest"
)

func TestAPageReplaysEachRunOnce(t *testing.T) {
	onlyLate, err := filter.Parse(`FNAME("late") SOME IN USTACK`)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		ranks run.Selection
		scope run.Scope
	}{
		"the whole": {},
		"a filter":  {scope: run.Scope{Filter: onlyLate}},
		"a part":    {run.Selection{{0, 0}}, run.Scope{From: 130 * time.Millisecond, Until: 165 * time.Millisecond}},
	} {
		var request page.Request
		for _, text := range []string{timelineRun, threeTalkers, hybridRun, "settings mpi=false\n0 sample 1 main"} {
			subject := report.Subject{run.New(experimenttest.Open(t, text))}
			subject.Narrow(c.ranks, c.scope, run.FrameView{})
			request.Sides = append(request.Sides, report.Side{Subject: subject})
		}
		if err := page.Write(t.Context(), io.Discard, request); err != nil {
			t.Fatal(err)
		}
		for i, side := range request.Sides {
			if plays := side.Subject[0].Plays; plays != 1 {
				t.Errorf("%s: run %d was replayed %d times", name, i, plays)
			}
		}
	}
}
