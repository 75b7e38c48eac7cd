package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/filter"
	"github.com/waitall/waitall/metrics"
)

// Scope chooses the events that totals count. The zero Scope chooses all.
type Scope struct {
	Filter  *filter.Filter
	Threads *ThreadSelection
	// From and Until bound the starts of events, Until exclusively. A zero Until is the end of the run.
	From, Until time.Duration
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

// everything asks for the wanted metrics of the ranks, and of what ran outside them.
func (r *Run) everything(wanted metrics.Set) attribution.Options {
	return attribution.Options{Metrics: wanted, Processes: slices.Concat(r.Processes, r.Others)}
}

// options asks for the wanted metrics within the run's scope.
func (r *Run) options(wanted metrics.Set) attribution.Options {
	options, scope := r.everything(wanted), r.scope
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

// rough returns the metrics that belong to no one event, if the scope chooses among a thread's events.
func (s Scope) rough() metrics.Set {
	if s.From != 0 || s.Until != 0 || s.Filter != nil && s.Filter.Level >= filter.PerEvent {
		return metrics.SetOf(metrics.MPIDelay, metrics.CritPath)
	}
	return 0
}

// noteInexact warns of the wanted metrics that cannot be divided as finely as the scope asks.
func (r *Run) noteInexact(wanted metrics.Set) {
	if wanted&r.scope.rough() != 0 {
		r.note("delay and the critical path are filtered only roughly: a stack keeps all of its share if any event there passes")
	}
	if r.scope.Filter != nil && r.scope.Filter.Level == filter.PerOperation && wanted&(metrics.Matched()|metrics.Inner()) != 0 {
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

// ScopeOptions returns the run's scope as Keep and KeepOp, for those who read events themselves.
func (r *Run) ScopeOptions() attribution.Options { return r.options(0) }

// SelectedTime returns the span that time_select chose. A zero until is the end of the run.
func (r *Run) SelectedTime() (from, until time.Duration) { return r.scope.From, r.scope.Until }

// EventFilter returns the test that the run's filter makes of an event, or nil if it has no filter.
func (r *Run) EventFilter() func(*experiment.Stream, *experiment.Event) bool {
	if r.scope.Filter == nil {
		return nil
	}
	return r.scope.Filter.Bind(r.Experiment, r.number).Keep
}

// ScopeArguments returns the arguments of erprint that set the run's filter and its selection of threads.
func (r *Run) ScopeArguments() []string {
	arguments := []string{}
	if r.scope.Filter != nil {
		arguments = append(arguments, "-filters", r.scope.Filter.Text)
	}
	if r.scope.Threads != nil {
		arguments = append(arguments, "-thread_select", r.scope.Threads.text)
	}
	return arguments
}
