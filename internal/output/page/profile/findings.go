package profile

import (
	"context"
	"fmt"
	"strings"

	"github.com/waitall/waitall/internal/analysis/findings"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/report"
)

type finding struct {
	Kind     string   `json:"kind"`
	Text     string   `json:"text"`
	Evidence []string `json:"evidence"`
	Advice   string   `json:"advice"`
	Command  string   `json:"command"`
	// Gain is the nanoseconds of run length that the Advice saves, or saves AtMost.
	Gain   int64 `json:"gain"`
	AtMost bool  `json:"atMost"`
	// Subject is a name of the function list, if it is not empty.
	Subject string  `json:"subject"`
	Moment  *moment `json:"moment,omitempty"`
}

// moment is a typical instance of a finding, in nanoseconds.
type moment struct {
	Rank  int   `json:"rank"`
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

func findingOf(f findings.Finding, subject report.Subject) finding {
	made := finding{
		Kind: f.Kind, Text: text(f.Text), Evidence: clipAll(f.Evidence), Advice: text(f.Advice), Command: text(f.Commands),
		Gain: int64(f.Gain), AtMost: f.AtMost, Subject: clipName(f.Subject),
	}
	// A moment names no run or job, and findings cover ranks that the timeline may leave out.
	if m, r := f.Moment, subject[0]; m != nil && len(subject) == 1 && len(r.Jobs) == 1 && r.Selected.Has(m.Rank) {
		made.Moment = &moment{int(m.Rank), int64(m.Start), int64(m.End)}
	}
	return made
}

// stops says where each run that died stood, in the words of -status. It is for runs in which no findings can be sought.
func stops(ctx context.Context, subject report.Subject) (found []findings.Finding, _ error) {
	for _, r := range subject {
		if findings.FirstBroken(r.Experiment) < 0 {
			continue
		}
		status, err := report.Status(ctx, r, true)
		if err != nil {
			return nil, err
		}
		f := findings.Finding{
			Kind: "stopped", Text: "The job did not finish (" + strings.Join(r.Incomplete(), "; ") + ")", Commands: "erprint -status " + words.Shell(r.Path),
		}
		for _, row := range status.Rows {
			if ranks, state := row[0], row[1]; ranks != "" {
				f.Evidence = append(f.Evidence, fmt.Sprintf("Rank %v: %v", ranks, state))
			} else {
				f.Evidence[len(f.Evidence)-1] += fmt.Sprintf("; %v", state)
			}
		}
		found = append(found, f)
	}
	return found, nil
}
