package profile

import (
	"context"
	"fmt"
	"strings"

	"github.com/waitall/waitall/internal/analysis/breakdown"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

const (
	mostFacts    = 60
	mostWarnings = 12
)

// summary is what is said of the runs as a whole.
type summary struct {
	// Facts are the names and values of -header.
	Facts    [][2]string `json:"facts"`
	Warnings []string    `json:"warnings"`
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
	// Breakdown has the parts of -breakdown, for so many Threads. It is empty unless they were watched off their cores.
	Breakdown map[string]int64 `json:"breakdown"`
	Threads   int              `json:"threads"`
}

type finding struct {
	Stake    int64  `json:"stake"`
	Text     string `json:"text"`
	Evidence string `json:"evidence"`
	Command  string `json:"command"`
}

func summarize(ctx context.Context, side, base report.Side) summary {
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
	}
	for _, f := range found {
		s.Findings = append(s.Findings, finding{int64(f.Stake), text(f.Text), text(strings.Join(f.Evidence, " ") + " " + f.Advice), text(f.Commands)})
	}
	ratios, note, err := report.EfficiencyFigures(ctx, side.Subject)
	if s.EfficiencyNote = note; err != nil {
		s.EfficiencyNote = text(err)
	}
	for _, ratio := range ratios {
		s.Efficiency[ratio.Name] = ratio.Value
	}
	s.Breakdown, s.Threads = breakdownOf(ctx, side)
	ofScope, _ := side.ScopeWarnings(ctx) // The totals have been read, so only an interruption can fail, and Build tells of that.
	s.Warnings = clipAll(append(warnings(side), ofScope...))
	return s
}

func breakdownOf(ctx context.Context, side report.Side) (parts map[string]int64, threads int) {
	parts = map[string]int64{}
	if !side.Available().Has(metrics.Sleep) {
		return parts, 0
	}
	times, threads, err := report.BreakdownTimes(ctx, side.Subject)
	if err != nil {
		return parts, 0
	}
	for part, length := range times {
		parts[breakdown.Part(part).String()] = int64(length)
	}
	return parts, threads
}

func text(value any) string { return clip(fmt.Sprint(value), longestText) }

// warnings must follow the reading of the logs, which is what finds damage and gaps.
func warnings(side report.Side) (all []string) {
	for _, run := range side.Subject {
		add := func(warnings ...string) {
			for _, warning := range warnings {
				all = append(all, run.Path+": "+warning)
			}
		}
		if warning := run.IncompleteWarning("erprint -status"); warning != "" {
			add(warning)
		}
		if run.WaitWarning != "" {
			add(run.WaitWarning)
		}
		add(run.Gaps...)
		add(run.AllWarnings()...)
	}
	return all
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
