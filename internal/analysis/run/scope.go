package run

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/filter"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/metrics"
)

// Scope chooses the events that are kept. The zero Scope chooses all.
type Scope struct {
	Filter  *filter.Filter
	Threads *ThreadSelection
	// From and Until bound the starts of events, Until exclusively. A zero Until is the end of the run.
	From, Until time.Duration
	// Own is a program's own filter, which replaces the rest.
	Own *replay.Filter
}

// Narrow sets the events that later analyses keep, and the run's number among those that are open, from 1.
func (r *Run) Narrow(scope Scope, number int) { r.scope, r.number = scope, number }

// Scope returns what Narrow set.
func (r *Run) Scope() Scope { return r.scope }

// Span returns From and Until, with the earliest and the latest time for those that are not set.
func (s Scope) Span() experiment.Span {
	return experiment.Span{Start: cmp.Or(s.From, math.MinInt64), End: cmp.Or(s.Until, math.MaxInt64)}
}

// Within returns the part that lies in a span, of an amount that is spread evenly between two times.
func Within(span experiment.Span, from, to, amount time.Duration) time.Duration {
	if from >= span.Start && to <= span.End {
		return amount
	} else if to <= span.Start || from >= span.End {
		return 0
	}
	return replay.Prorate(amount, min(to, span.End)-max(from, span.Start), to-from)
}

// String words the scope for the end of a title, or is empty.
func (s Scope) String() string {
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

// Arguments returns the arguments of erprint that set the filter and the selection of threads.
func (s Scope) Arguments() []string {
	arguments := []string{}
	if s.Filter != nil {
		arguments = append(arguments, "-filters", s.Filter.Text)
	}
	if s.Threads != nil {
		arguments = append(arguments, "-thread_select", s.Threads.text)
	}
	return arguments
}

// Filters reports whether the scope may leave out some of a selected thread's events.
func (r *Run) Filters() bool { return r.scope != Scope{Threads: r.scope.Threads} }

// Filter returns the scope as the replay applies it.
func (r *Run) Filter() (f replay.Filter) {
	scope := r.scope
	if scope.Own != nil {
		return *scope.Own
	} else if scope == (Scope{}) {
		return f
	}
	var judge *filter.Judge
	if scope.Filter != nil {
		if judge = scope.Filter.Bind(r.Experiment, r.number); scope.Filter.Level == filter.PerOperation {
			f.KeepOp = judge.KeepOp
		}
	}
	f.Keep = func(stream *experiment.Stream, event *experiment.Event) bool {
		during := (scope.From == 0 || event.Start >= scope.From) && (scope.Until == 0 || event.Start < scope.Until)
		return during && r.HasThread(stream.Thread) && (judge == nil || judge.Keep(stream, event))
	}
	f.Timed = scope.Rough() != 0
	return f
}

// Rough returns the metrics that belong to no one event, if the scope chooses among a thread's events.
func (s Scope) Rough() metrics.Set {
	if s.From != 0 || s.Until != 0 || s.Filter != nil && s.Filter.Level >= filter.PerEvent {
		return metrics.SetOf(metrics.MPIDelay, metrics.CritPath)
	}
	return 0
}

// NoteInexact warns of the wanted metrics that cannot be divided as finely as the scope asks.
func (r *Run) NoteInexact(wanted metrics.Set) {
	if wanted&r.scope.Rough() != 0 {
		r.Note("delay and the critical path are filtered only roughly: a stack keeps all of its share if any event there passes")
	}
	if r.scope.Filter != nil && r.scope.Filter.Level == filter.PerOperation && wanted&(metrics.Matched()|metrics.Inner()) != 0 {
		r.Note("waits and messages inside collectives are filtered by call: all of a call's count if any of its operations passes")
	}
}

// Unmatched returns the patterns of the filter that match no function of the run.
func (r *Run) Unmatched() []string {
	if r.scope.Filter == nil {
		return nil
	}
	return r.scope.Filter.Bind(r.Experiment, r.number).Unmatched()
}

// AnyKept tells whether some event of a selected rank is kept. Alone, it reads no further than the first.
var AnyKept = &Analysis[bool]{Selective: true, Listen: func(r *Run) (replay.Listener, Finish[bool]) {
	var found atomic.Bool
	return replay.Listener{
		Calls: true, Samples: true,
		Ranks: func(rank *replay.Rank) bool {
			return !found.Load() && r.Selected.Has(rank.Number) &&
				slices.ContainsFunc(rank.Threads, func(t *replay.Thread) bool { return r.HasThread(t.Number) })
		},
		Event: func(e *replay.Event) {
			if e.Kept && !found.Load() {
				found.Store(true)
			}
		},
	}, func(context.Context) (bool, error) { return found.Load(), nil }
}}

// FilterAtAnyTime is Filter without the scope's From and Until.
func (r *Run) FilterAtAnyTime() replay.Filter {
	whole := *r
	whole.scope.From, whole.scope.Until = 0, 0
	return whole.Filter()
}
