// Package timeline builds the data behind the page's timeline: every call and message where they fit
// in a budget, and otherwise each kind's share of bins of time.
package timeline

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/analysis/variables"
	"github.com/waitall/waitall/internal/analysis/waits"
	"github.com/waitall/waitall/internal/output/report"
	"github.com/waitall/waitall/metrics"
)

// Timeline is one side's timeline. Times are in nanoseconds, and it has Detail or Heat unless it has no rows.
type Timeline struct {
	// Notes say what the picture lacks, and why.
	Notes []string `json:"notes"`
	// Whole is the time that the rows cover, and Focus the part between MPI_Init and MPI_Finalize.
	Whole Span  `json:"whole"`
	Focus Span  `json:"focus"`
	Rows  []Row `json:"rows"`
	// Count is the number of selected calls, in which a run of polls is one.
	Count  int     `json:"count"`
	Detail *Detail `json:"detail,omitempty"`
	Heat   *Heat   `json:"heat,omitempty"`
	// Stretches is nil if all the time outside MPI counts as computing.
	Stretches *Stretches `json:"stretches,omitempty"`
	Samples   Samples    `json:"samples"`
	// NoInner is the reason to give if no message inside a collective is drawn.
	NoInner string `json:"noInner"`
	// Path has the columns row, start and length of the critical path's legs, the latest of a job first.
	Path      Table      `json:"path"`
	Variables []Variable `json:"variables"`
	// Filtered is set if a filter leaves calls out, so that a gap need not be computing.
	Filtered bool `json:"filtered"`
	// Arguments and Experiments are the parts of the erprint command that a more detailed page keeps.
	Arguments   []string `json:"arguments"`
	Experiments []string `json:"experiments"`
}

// Span is a start and an end.
type Span [2]time.Duration

func (s Span) length() time.Duration { return max(s[1]-s[0], 0) }

func (s Span) within(bounds Span) Span { return Span{max(s[0], bounds[0]), min(s[1], bounds[1])} }

// including returns the least span that holds both. The zero Span holds nothing.
func (s Span) including(other Span) Span {
	if s == (Span{}) {
		return other
	}
	return Span{min(s[0], other[0]), max(s[1], other[1])}
}

// Row is one thread or, in a Heat, the threads of some neighbouring ranks.
type Row struct {
	// Group names the experiment and job, where a side has several.
	Group string `json:"group,omitempty"`
	First int32  `json:"first"`
	Last  int32  `json:"last"`
	// Thread is zero if the row is all of its ranks.
	Thread int `json:"thread,omitempty"`
	// Hung is how long the thread's process is known to have lived after the start of a call that never returned.
	Hung time.Duration `json:"hung,omitempty"`
}

const (
	// Budget is the most bytes of JSON that a timeline may be given.
	Budget = 9_500_000
	// leastCallBytes is what a call takes at best. It spares packing a run that cannot fit.
	leastCallBytes = 8
	mostCalls      = Budget / leastCallBytes
	// ampleBytes is what a call or an operation seldom exceeds, with its part of the samples and of the partners.
	ampleBytes = 19
)

// Needs is what Build asks of a run that has calls.
var Needs = []run.Need{heard, waits.Recorded, variables.Histories}

// Build returns the timeline of what is selected in the runs, in at most budget bytes of JSON.
func Build(ctx context.Context, subject report.Subject, budget int) (*Timeline, error) {
	t := &Timeline{Notes: []string{}, Rows: []Row{}, Variables: []Variable{}, Samples: noSamples()}
	var sources []*source
	var lanes []*lane
	for _, r := range subject {
		t.Arguments, t.Experiments = r.Scope().Arguments(), append(t.Experiments, r.Path)
		if err := totals.Check(r.Experiment, metrics.SetOf(metrics.MPICalls)); err != nil {
			t.note("There are no calls to draw: %v.", err)
			continue
		}
		if err := r.Prepare(ctx, Needs...); err != nil {
			return nil, err
		}
		s, err := heard.Of(ctx, r)
		if err != nil {
			return nil, err
		}
		sources, lanes = append(sources, s), append(lanes, s.shown()...)
		t.describe(s)
	}
	if len(lanes) == 0 {
		if len(sources) > 0 {
			t.note("No thread was recorded within the selection.")
		}
		return t, nil
	}
	t.measure(lanes)
	if err := t.addVariables(ctx, sources, budget/8); err != nil {
		return nil, err
	}
	t.addStretches(sources, lanes, budget/4)
	if err := t.addSamples(ctx, sources, lanes, budget/4); err != nil {
		return nil, err
	}
	if t.Count <= min(budget, Budget)/leastCallBytes {
		detailed := *t
		if fits, err := detailed.addDetail(ctx, sources, lanes, budget); fits || err != nil {
			return &detailed, err
		}
	}
	return t, t.addHeat(ctx, sources, lanes, budget)
}

func (t *Timeline) describe(s *source) {
	t.Count += s.count
	noInner := collectives.Obstacle(s.run.Experiment)
	if noInner == "" {
		noInner = collectives.Bypassed(s.run)
	}
	t.NoInner = cmp.Or(t.NoInner, noInner)
	if noInner != "" && s.run.Manifest.Settings.Inside {
		t.note("In %s, %s.", s.run.Path, noInner)
	}
	if s.filter != nil {
		t.Filtered = true
		t.note("Calls that the filter leaves out are not drawn, and look like computing.")
	}
	if s.run.NoteWaits(); s.run.WaitWarning != "" {
		t.note("In %s, %s.", s.run.Path, s.run.WaitWarning)
	}
	switch {
	case !slices.ContainsFunc(s.lanes, func(l lane) bool { return l.Samples != nil && l.Calls == nil && !l.inTeam }):
	case slices.ContainsFunc(s.lanes, func(l lane) bool { return l.inTeam }):
		t.note("Threads that took no part in MPI or OpenMP have no row.")
	default:
		t.note("Threads that never called MPI have no row.")
	}
}

func (t *Timeline) measure(lanes []*lane) {
	for _, l := range lanes {
		t.Whole = t.Whole.including(l.life())
		if working := l.working(); l.heard > 0 && working.length() > 0 {
			t.Focus = t.Focus.including(working)
		}
	}
	t.Whole[1] = max(t.Whole[1], t.Whole[0]+1)
	if t.Focus = t.Focus.within(t.Whole); t.Focus.length() == 0 {
		t.Focus = t.Whole
	}
}

// eachLeg visits the critical path backwards in time, job by job, within the selected time.
func (s *source) eachLeg(ctx context.Context, visit func(*lane, Span)) error {
	history, err := waits.Recorded.Of(ctx, s.run)
	if err != nil {
		return err
	}
	return history.Legs(ctx, func(leg waits.Leg) {
		if span := (Span{leg.Start, leg.End}).within(s.window); span[0] < span[1] {
			visit(&s.lanes[leg.Thread], span)
		}
	})
}

func (t *Timeline) note(format string, arguments ...any) {
	const most = 20
	if text := fmt.Sprintf(format, arguments...); len(t.Notes) < most && !slices.Contains(t.Notes, text) {
		t.Notes = append(t.Notes, text)
	}
}

func jsonSize(value any) int {
	text, _ := json.Marshal(value) // This package's types always encode.
	return len(text)
}
