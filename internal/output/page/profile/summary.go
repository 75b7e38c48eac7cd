package profile

import (
	"context"
	"fmt"
	"slices"

	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/output/report"
)

const (
	mostFacts    = 60
	mostWarnings = 12
)

// summary is what is said of the runs as a whole.
type summary struct {
	// Facts are the names and values of -header.
	Facts [][2]string `json:"facts"`
	// Losses say what the recording lacks, which bears on every view. Warnings are the rest.
	Losses   []string `json:"losses"`
	Warnings []string `json:"warnings"`
	Length   length   `json:"length"`
	// Narrowing words the selections and filters in force.
	Narrowing string `json:"narrowing"`
	// Unlike says how this side was not run like the base.
	Unlike   []string  `json:"unlike"`
	Findings []finding `json:"findings"`
	// NoFindings says why none were sought.
	NoFindings string             `json:"noFindings"`
	Efficiency map[string]float64 `json:"efficiency"`
	// EfficiencyNote explains the figures, or their absence.
	EfficiencyNote string `json:"efficiencyNote"`
	// Breakdown has the parts of -breakdown, for so many Threads. Unless they were watched, it has their time outside MPI as one.
	Breakdown map[string]int64 `json:"breakdown"`
	Threads   int              `json:"threads"`
}

// length is a report.Length, of so many Runs.
type length struct {
	Nanoseconds int64  `json:"nanoseconds"`
	Lifetime    bool   `json:"lifetime"`
	Caveat      string `json:"caveat"`
	Runs        int    `json:"runs"`
	// Cut is set if some run did not end, or its end was not recorded.
	Cut bool `json:"cut"`
}

func summarize(ctx context.Context, side, base report.Side) (summary, error) {
	s := summary{
		Narrowing: clip(side.Narrowing(), longestText), Unlike: clipAll(report.Unlike(base, side)),
		Findings: []finding{}, Efficiency: map[string]float64{},
	}
	facts := report.Facts(side.Subject)
	for _, fact := range facts[:min(len(facts), mostFacts)] {
		s.Facts = append(s.Facts, [2]string{fact.Name, text(fact.Value)})
	}
	if len(facts) > mostFacts {
		s.Facts = append(s.Facts, [2]string{"More", "erprint -header gives the rest"})
	}
	found, err := side.Findings(ctx)
	if err != nil {
		s.NoFindings = text(err)
		if found, err = stops(ctx, side.Subject); err != nil {
			return s, err
		}
	}
	for _, f := range found {
		s.Findings = append(s.Findings, findingOf(f, side.Subject))
	}
	l, err := report.LengthOf(ctx, side.Subject)
	if err != nil {
		return s, err
	}
	cut := slices.ContainsFunc(side.Subject, func(r *run.Run) bool { return r.Incomplete() != nil && !r.PartialByChoice() })
	s.Length = length{int64(l.Duration), l.Lifetime, text(l.Caveat), len(side.Subject), cut}
	s.addEfficiency(ctx, side)
	if s.Breakdown, s.Threads, err = report.TimeParts(ctx, side.Subject); err != nil {
		return s, err
	}
	ofScope, err := side.ScopeWarnings(ctx)
	losses, rest := warnings(side)
	s.Losses, s.Warnings = clipAll(losses), clipAll(append(rest, ofScope...))
	return s, err
}

func (s *summary) addEfficiency(ctx context.Context, side report.Side) {
	ratios, note, err := report.EfficiencyFigures(ctx, side.Subject)
	for _, ratio := range ratios {
		s.Efficiency[ratio.Name] = ratio.Value
	}
	switch cut := s.Length.Cut && !s.Length.Lifetime; {
	case cut && err != nil:
		s.EfficiencyNote = "the recording has no time of the program's own"
	case cut:
		s.EfficiencyNote = "The run is incomplete, so these are of the part that was recorded. A call that never returned does not count."
	case err != nil:
		s.EfficiencyNote = text(err)
	default:
		s.EfficiencyNote = note
	}
}

func text(value any) string { return clip(fmt.Sprint(value), longestText) }

// warnings must follow the reading of the logs, which is what finds damage and gaps.
func warnings(side report.Side) (losses, rest []string) {
	for _, r := range side.Subject {
		lost := append([]string{r.IncompleteWarning("erprint -status")}, r.DamageWarnings()...)
		for _, warning := range slices.Concat(lost[:1], []string{r.WaitWarning}, r.Gaps, r.AllWarnings()) {
			switch {
			case warning == "":
			case slices.Contains(lost, warning):
				losses = append(losses, r.Path+": "+warning)
			default:
				rest = append(rest, r.Path+": "+warning)
			}
		}
	}
	return losses, rest
}

func clipAll(sentences []string) []string {
	kept := []string{}
	for _, sentence := range sentences[:min(len(sentences), mostWarnings)] {
		kept = append(kept, text(sentence))
	}
	if more := len(sentences) - len(kept); more > 0 {
		kept = append(kept, fmt.Sprintf("erprint prints %d more", more))
	}
	return kept
}
