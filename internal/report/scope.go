package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/filter"
	"github.com/waitall/waitall/metrics"
)

// Scope chooses the events that totals count. The zero Scope chooses all.
type Scope struct {
	Filter  *filter.Filter
	Threads *ThreadSelection
	// From and Until bound the starts of events, Until exclusively. A zero Until is the end of the run.
	From, Until time.Duration
}

// ThreadSelection is threads of experiments.
type ThreadSelection struct {
	text  string
	parts []threadRanges
}

type threadRanges struct{ experiments, threads Selection }

// ParseThreads reads [experiments:]threads[+...], and returns nil for "all".
func ParseThreads(text string) (*ThreadSelection, error) {
	var selection *ThreadSelection
	if strings.EqualFold(text, "all") {
		return selection, nil
	}
	selection = &ThreadSelection{text: text}
	for part := range strings.SplitSeq(text, "+") {
		if !strings.Contains(part, ":") {
			part = "all:" + part
		}
		before, after, _ := strings.Cut(part, ":")
		experiments, experimentsErr := ParseSelection(before)
		threads, threadsErr := ParseSelection(after)
		if experimentsErr != nil || threadsErr != nil || experiments != nil && experiments.Has(0) || threads != nil && threads.Has(0) {
			return nil, fmt.Errorf("%q is no list of threads: they count from 1, as in all, 1,3-4 or 1:1+2:3-4", text)
		}
		selection.parts = append(selection.parts, threadRanges{experiments, threads})
	}
	return selection, nil
}

// HasThread reports whether the threads of this number are selected.
func (r *Run) HasThread(thread int) bool {
	return r.scope.Threads == nil || slices.ContainsFunc(r.scope.Threads.parts, func(p threadRanges) bool {
		return p.experiments.Has(experiment.Rank(r.number)) && p.threads.Has(experiment.Rank(thread))
	})
}

// Narrow sets the events that later totals count, and how their stacks are shown.
func (s Subject) Narrow(scope Scope, view FrameView) {
	for i, run := range s {
		if scope != run.scope || scope != (Scope{}) && run.number != i+1 {
			run.totals, run.computed, run.waited = nil, 0, metrics.Table[attribution.Key]{}
		}
		run.scope, run.number, run.view = scope, i+1, view
	}
}

func (s Scope) caveat() string {
	var text string
	if s.Filter != nil {
		text += " (filter: " + s.Filter.Text + ")"
	}
	if s.Threads != nil {
		text += " (threads selected: " + s.Threads.text + ")"
	}
	if s.Until != 0 {
		text += fmt.Sprintf(" (from %v until %v)", s.From, s.Until)
	} else if s.From != 0 {
		text += fmt.Sprintf(" (from %v)", s.From)
	}
	return text
}

// options asks for the wanted metrics within the run's scope.
func (r *Run) options(wanted metrics.Set) attribution.Options {
	options, scope := attribution.Options{Metrics: wanted}, r.scope
	if scope == (Scope{}) {
		return options
	}
	var judge *filter.Judge
	if scope.Filter != nil {
		judge = scope.Filter.Bind(r.Experiment, r.number)
		if scope.Filter.Level == filter.PerOperation {
			options.KeepOp = judge.KeepOp
		}
	}
	options.Keep = func(stream *experiment.Stream, event *experiment.Event) bool {
		during := (scope.From == 0 || event.Start >= scope.From) && (scope.Until == 0 || event.Start < scope.Until)
		return during && r.HasThread(stream.Thread) && (judge == nil || judge.Keep(stream, event))
	}
	return options
}

// noteInexact warns of the wanted metrics that cannot be divided as finely as the scope asks.
func (r *Run) noteInexact(wanted metrics.Set) {
	level := filter.PerThread
	if r.scope.From != 0 || r.scope.Until != 0 {
		level = filter.PerEvent
	}
	if r.scope.Filter != nil {
		level = max(level, r.scope.Filter.Level)
	}
	if level >= filter.PerEvent && wanted&metrics.SetOf(metrics.MPIDelay, metrics.CritPath) != 0 {
		r.note("delay and the critical path are filtered only roughly: a stack keeps all of its share if any event there passes")
	}
	if level == filter.PerOperation && wanted&(metrics.Matched()|metrics.Inner()) != 0 {
		r.note("waits and messages inside collectives are filtered by call: all of a call's count if any of its operations passes")
	}
}

func (r *Run) note(gap string) {
	if !slices.Contains(r.Gaps, gap) {
		r.Gaps = append(r.Gaps, gap)
	}
}

// addScopedWaits is addWaits for a run with a scope.
func (r *Run) addScopedWaits(ctx context.Context, missing metrics.Set) error {
	totals, err := attribution.Totals(ctx, r.Experiment, r.options(missing))
	if err != nil {
		return err
	}
	members := missing.Members()
	for key, all := range totals.All() {
		var values metrics.Vector
		for _, m := range members {
			values.Add(m, all.Get(m))
		}
		r.waited.Add(key, values)
		r.totals.Add(key, values)
	}
	r.computed |= missing
	return nil
}
