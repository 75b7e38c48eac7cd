package timeline

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/inside"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
	"github.com/waitall/waitall/metrics"
)

// A source is one run, with what its selections and its filter choose.
type source struct {
	run   *run.Run
	trace *trace.Trace
	// lanes has one for each of the trace's threads, which byThread finds by name.
	lanes    []*lane
	byThread map[threadName]*lane
	legs     []waiting.Leg
	window   Span
	filter   func(*experiment.Stream, *experiment.Event) bool
	// kinds is by stack.
	kinds []kind
}

type threadName struct {
	process *experiment.Process
	rank    experiment.Rank
	number  int
}

// load matches a run's calls and chooses among them. If named, its rows carry the experiment's name.
func load(ctx context.Context, run *run.Run, named bool) (*source, error) {
	if err := totals.Check(run.Experiment, metrics.SetOf(metrics.MPICalls)); err != nil {
		return nil, err
	}
	matched, err := run.Trace(ctx)
	if err != nil {
		return nil, err
	}
	waits, err := run.Waits(ctx)
	if err != nil {
		return nil, err
	}
	s := &source{run: run, trace: matched, byThread: map[threadName]*lane{}, legs: waiting.CriticalLegs(matched, waits)}
	if only := run.Scope().Filter; only != nil {
		s.filter = only.Bind(run.Experiment, 1).Keep
	}
	if s.window[0], s.window[1] = run.Scope().From, run.Scope().Until; s.window[1] == 0 {
		s.window[1] = math.MaxInt64
	}
	if s.window[0] == 0 {
		s.window[0] = math.MinInt64
	}
	for stack := range experiment.StackID(run.StackCount()) {
		s.kinds = append(s.kinds, kindOf(s.function(stack)))
	}
	for i, thread := range matched.Threads {
		own := sort.Search(len(waits), func(w int) bool { return int(waits[w].Call.Thread) > i })
		l := &lane{Thread: thread, source: s, index: int32(i), calls: thread.Calls, waits: waits[:own], group: s.group(thread, named), row: -1}
		waits = waits[own:]
		s.lanes, s.byThread[threadName{thread.Process, thread.Rank, thread.Number}] = append(s.lanes, l), l
	}
	s.addStreams()
	for _, l := range s.lanes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if run.Selected.Has(l.Rank) && run.HasThread(l.Number) {
			l.choose()
		}
	}
	return s, nil
}

func (s *source) function(stack experiment.StackID) string {
	if stack == 0 {
		return ""
	}
	return inside.Function(s.run.Experiment, stack)
}

func (s *source) group(thread *trace.Thread, named bool) string {
	var parts []string
	if named {
		parts = append(parts, shorten(s.run.Path))
	}
	if len(s.run.Jobs) > 1 {
		parts = append(parts, fmt.Sprintf("job %d", thread.Process.Job+1))
	}
	return strings.Join(parts, ", ")
}

// addStreams gives each lane its streams, and a call that never returned, which lasts as long as its job.
func (s *source) addStreams() {
	ends := make([]time.Duration, len(s.run.Jobs))
	for _, process := range s.run.Processes {
		for _, stream := range process.Streams {
			l := s.byThread[threadName{process, stream.Rank, stream.Thread}]
			if l == nil {
				continue
			}
			l.streams = append(l.streams, stream)
			if call := stream.Unfinished; call != nil {
				start := call.Start + l.Shift
				if len(l.calls) > 0 {
					start = max(start, l.calls[len(l.calls)-1].End)
				}
				l.calls = append(slices.Clip(l.calls), trace.Call{Start: start, End: start, Stack: call.Stack})
			}
			ends[process.Job] = max(ends[process.Job], l.extent()[1])
		}
	}
	for _, l := range s.lanes {
		if last := len(l.calls) - 1; l.unfinished(last) {
			call := &l.calls[last]
			call.End = ends[l.Process.Job]
			call.Busy = call.End - call.Start
		}
		l.threaded = l.hasSibling(-1) || l.hasSibling(1)
	}
}

// shown returns the lanes that have a row.
func (s *source) shown() []*lane {
	return slices.DeleteFunc(slices.Clone(s.lanes), func(l *lane) bool { return l.chosen == nil })
}

// chosen reports whether a call, which may be None, is drawn.
func (s *source) chosen(ref trace.Ref) bool {
	return ref != trace.None && s.lanes[ref.Thread].chosen != nil && s.lanes[ref.Thread].chosen[ref.Call]
}

// focus returns the time in which the ranks did their work: after MPI_Init, and before MPI_Finalize.
func (s *source) focus() (focus Span) {
	for _, l := range s.shown() {
		own := l.life
		if first := l.calls[0]; strings.HasPrefix(s.function(first.Stack), "MPI_Init") {
			own[0] = first.End
		}
		if last := l.calls[len(l.calls)-1]; s.function(last.Stack) == "MPI_Finalize" {
			own[1] = last.Start
		}
		if own.length() > 0 {
			focus = focus.including(own)
		}
	}
	return focus
}
