// Package traffic builds the data of the page's communication view: who sends to whom, the sizes
// of messages, call sites, communicators, files, and each rank's time. It shares its analyses with the text reports.
package traffic

import (
	"context"
	"slices"

	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/analysis/counts"
	"github.com/waitall/waitall/internal/analysis/efficiency"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/sites"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

// Remarks and names are cut to fit the budget.
const mostNotes, longestRemark = 8, 1000

// Section is one side's data. In each part, Missing says why it was not recorded, or is empty.
type Section struct {
	// Caveat words the selections, and Notes warn of what the numbers lack.
	Caveat string   `json:"caveat"`
	Notes  []string `json:"notes"`
	// Ranks is the size of the largest job.
	Ranks   int    `json:"ranks"`
	Program Matrix `json:"program"`
	Inside  Matrix `json:"inside"`
	Sizes   Sizes  `json:"sizes"`
	Times   Times  `json:"times"`
	Access
	CallSites     List[CallSite]     `json:"callSites"`
	Communicators List[Communicator] `json:"communicators"`
	// NoCommunicator is the time of the calls on none.
	NoCommunicator int64 `json:"noCommunicator"`
}

// Sizes is a histogram of the program's messages.
type Sizes struct {
	Missing string    `json:"missing"`
	Bins    []SizeBin `json:"bins"`
}

// SizeBin is the messages of at least Least bytes, and fewer than the next power of two.
type SizeBin struct {
	Least    int64 `json:"least"`
	Messages int64 `json:"messages"`
	Bytes    int64 `json:"bytes"`
}

// Needs returns the analyses that Build asks for.
func Needs(subject report.Subject) []run.Need {
	available := subject.Available()
	needs := totals.Needs(available & timeMetrics(subject))
	if available.Has(metrics.MPISend) {
		needs = append(needs, efficiency.Selected, counts.ByReceiver, counts.BySize)
	}
	if available.Has(metrics.MPIWait) {
		needs = append(append(needs, sites.ByCommunicator), totals.Needs(sites.CallMetrics)...)
	}
	if accessObstacle(subject) == "" {
		needs = append(needs, accessNeeds...)
	}
	if available.Has(metrics.MPICollSend) {
		needs = append(needs, collectives.ByReceiver)
	}
	return needs
}

// Build returns a side's section, summed so that its JSON has at most budget bytes.
func Build(ctx context.Context, side report.Side, budget int) (*Section, error) {
	s := &Section{Notes: []string{}, Sizes: Sizes{Bins: []SizeBin{}}}
	side.Want(Needs(side.Subject)...)
	for _, run := range side.Subject {
		s.Ranks = max(s.Ranks, run.Experiment.Ranks())
	}
	// A twentieth is left for the sizes and the remarks, and another for the three lists.
	share := budget / 20
	times, err := report.TimesByRank(ctx, side.Subject, side.Available()&timeMetrics(side.Subject))
	if err != nil {
		return nil, err
	}
	s.Caveat, s.Times = cut(times.Caveat), newTimes(side.Subject, times, 7*share)
	if err := s.addSites(ctx, side.Subject, times.Ranks, share/3); err != nil {
		return nil, err
	}
	left := 18*share - s.Times.size()
	if s.Access, err = newAccess(ctx, side.Subject, left/4, share/3); err != nil {
		return nil, err
	}
	left -= s.Puts.size() + s.Gets.size()

	s.Inside = emptyMatrix(obstacle(side.Subject, metrics.MPICollSend))
	if s.Inside.Missing == "" {
		if err := s.addInside(ctx, side.Subject, left/2); err != nil {
			return nil, err
		}
	}
	s.Program = emptyMatrix(obstacle(side.Subject, metrics.MPISend))
	if s.Sizes.Missing = s.Program.Missing; s.Program.Missing == "" {
		if err := s.addProgram(ctx, side.Subject, left-s.Inside.size()); err != nil {
			return nil, err
		}
	}
	s.addNotes(side.Subject)
	return s, nil
}

func (s *Section) addInside(ctx context.Context, subject report.Subject, budget int) error {
	for _, r := range subject {
		if err := totals.Prepare(ctx, r, metrics.Inner(), collectives.ByReceiver); err != nil {
			return err
		}
	}
	sent, err := counts.MatrixOf(ctx, subject, collectives.ByReceiver)
	s.Inside = newMatrix(sent.Pairs, budget)
	return err
}

func (s *Section) addProgram(ctx context.Context, subject report.Subject, budget int) error {
	sent, err := counts.MatrixOf(ctx, subject, counts.ByReceiver)
	if err != nil {
		return err
	}
	s.Program = newMatrix(sent.Pairs, budget)
	bins, err := counts.Sizes(ctx, subject)
	for _, bin := range bins {
		s.Sizes.Bins = append(s.Sizes.Bins, SizeBin{bin.Least, bin.Messages, bin.Bytes})
	}
	return err
}

func (s *Section) addNotes(subject report.Subject) {
	for _, run := range subject {
		for _, note := range append([]string{run.WaitWarning}, run.Gaps...) {
			if note != "" && len(s.Notes) < mostNotes && !slices.Contains(s.Notes, cut(note)) {
				s.Notes = append(s.Notes, cut(note))
			}
		}
	}
}

// obstacle says why a metric was not recorded, or is empty.
func obstacle(subject report.Subject, m metrics.Metric) string {
	if err := subject.Check(metrics.SetOf(m)); err != nil {
		return cut(err.Error())
	}
	return ""
}

func cut(remark string) string { return words.Shorten(remark, longestRemark) }
