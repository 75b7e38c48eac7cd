// Package timeline builds the data behind the page's timeline: every call and message where they fit
// in a budget, and otherwise each kind's share of bins of time.
package timeline

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/internal/output/report"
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
	// Path has the columns row, start and length of the critical path's legs.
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
}

// leastCallBytes is what a call takes at best. It spares packing a run that cannot fit.
const leastCallBytes = 8

// Build returns the timeline of what is selected in the runs, in at most budget bytes of JSON.
func Build(ctx context.Context, subject report.Subject, budget int) (*Timeline, error) {
	t := &Timeline{Notes: []string{}, Rows: []Row{}, Variables: []Variable{}}
	var sources []*source
	var lanes []*lane
	for _, run := range subject {
		t.Arguments, t.Experiments = run.Scope().Arguments(), append(t.Experiments, run.Path)
		s, err := load(ctx, run, len(subject) > 1)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			t.note("There are no calls to draw: %v.", err)
			continue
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
	t.measure(sources, lanes)
	if err := t.addVariables(ctx, sources, budget/8); err != nil {
		return nil, err
	}
	if t.Count <= budget/leastCallBytes {
		summary := *t
		if err := t.addDetail(ctx, sources, lanes, budget); err != nil || jsonSize(t) <= budget {
			return t, err
		}
		*t = summary
	}
	for cells := budget / cellBytes; ; cells /= 2 {
		if t.addHeat(sources, lanes, cells); jsonSize(t) <= budget || cells == 0 {
			return t, ctx.Err()
		}
	}
}

func (t *Timeline) describe(s *source) {
	if s.filter != nil {
		t.Filtered = true
		t.note("Calls that the filter leaves out are not drawn, and look like computing.")
	}
	if s.run.WaitWarning != "" {
		t.note("In %s, %s.", s.run.Path, s.run.WaitWarning)
	}
	if slices.ContainsFunc(s.lanes, func(l *lane) bool { return len(l.calls) == 0 }) {
		t.note("Threads that never called MPI have no row.")
	}
}

func (t *Timeline) measure(sources []*source, lanes []*lane) {
	for _, l := range lanes {
		t.Count += l.count
		t.Whole = t.Whole.including(l.life)
	}
	for _, s := range sources {
		if focus := s.focus().within(t.Whole); focus.length() > 0 {
			t.Focus = t.Focus.including(focus)
		}
	}
	t.Whole[1] = max(t.Whole[1], t.Whole[0]+1)
	if t.Focus.length() == 0 {
		t.Focus = t.Whole
	}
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
