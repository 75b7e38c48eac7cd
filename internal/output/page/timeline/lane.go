package timeline

import (
	"sort"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
)

// A lane is one thread, and what is drawn of it.
type lane struct {
	*trace.Thread
	source  *source
	index   int32
	streams []*experiment.Stream
	// calls is the thread's Calls and then the one that never returned, if any.
	calls []trace.Call
	waits []waiting.Wait
	group string
	// threaded is set if another thread of the rank called MPI.
	threaded bool

	// chosen is by call, and nil if the lane has no row. count is how many are set.
	chosen []bool
	count  int
	// life is the selected part of the time in which the thread was seen.
	life Span
	// row is an index of the timeline's rows, or -1.
	row int
	// numbers is by call: one more than its index in the Detail, or zero.
	numbers []int32
}

func (l *lane) unfinished(call int) bool { return call >= len(l.Calls) }

func (l *lane) sameJob(other *lane) bool {
	return l.source == other.source && l.Process.Job == other.Process.Job
}

func (l *lane) extent() (extent Span) {
	if len(l.calls) > 0 {
		extent = Span{l.calls[0].Start, l.calls[len(l.calls)-1].End}
	}
	if len(l.Samples) > 0 {
		extent = extent.including(Span{l.Samples[0].Time, l.Samples[len(l.Samples)-1].Time})
	}
	return extent
}

// hasSibling looks in one direction for another thread of the rank that called MPI.
func (l *lane) hasSibling(direction int) bool {
	lanes := l.source.lanes
	for i := int(l.index) + direction; i >= 0 && i < len(lanes) && lanes[i].Process == l.Process && lanes[i].Rank == l.Rank; i += direction {
		if len(lanes[i].calls) > 0 {
			return true
		}
	}
	return false
}

// choose marks the calls to draw. One that began before the selected time and reaches into it is
// among them, or its time would pass for computing.
func (l *lane) choose() {
	window := l.source.window
	l.life = l.extent().within(window)
	if len(l.calls) == 0 || l.life[1] < l.life[0] {
		return
	}
	l.chosen = make([]bool, len(l.calls))
	for i, call := range l.calls {
		l.chosen[i] = call.Stack != 0 && call.Start < window[1] && (call.Start >= window[0] || call.End > window[0])
	}
	if l.source.filter != nil {
		l.applyFilter()
	}
	for _, chosen := range l.chosen {
		if chosen {
			l.count++
		}
	}
}

func (l *lane) applyFilter() {
	for _, stream := range l.streams {
		if stream.Samples {
			continue
		}
		for i, cursor := 0, stream.Events(); i < len(l.Calls) && cursor.Next(); i++ {
			if event := cursor.Event(); !l.source.filter(stream, event) {
				l.chosen[l.indexOf(event, i)] = false
			}
		}
		if last := len(l.calls) - 1; l.unfinished(last) {
			call := l.calls[last]
			event := experiment.Event{Kind: experiment.Call, Stack: call.Stack, Start: call.Start - l.Shift, End: call.End - l.Shift, Count: 1, Busy: call.Busy}
			l.chosen[last] = l.chosen[last] && l.source.filter(stream, &event)
		}
	}
}

// indexOf finds the call of a stream's nth event. Only runs of polls have changed places.
func (l *lane) indexOf(event *experiment.Event, n int) int {
	if event.Kind == experiment.Polls {
		start := event.Start + l.Shift
		for i := l.callAt(start); i >= 0 && l.calls[i].Start == start; i-- {
			if l.calls[i].Polls && l.calls[i].Stack == event.Stack {
				return i
			}
		}
	}
	return n
}

// callAt returns the last call that had begun by a moment, or -1.
func (l *lane) callAt(moment time.Duration) int {
	return sort.Search(len(l.calls), func(i int) bool { return l.calls[i].Start > moment }) - 1
}

// waitOf returns a call's waiting, which may be none.
func (l *lane) waitOf(call int) waiting.Wait {
	i := sort.Search(len(l.waits), func(i int) bool { return int(l.waits[i].Call.Call) >= call })
	if i < len(l.waits) && int(l.waits[i].Call.Call) == call {
		return l.waits[i]
	}
	return waiting.Wait{Cause: trace.None, Until: l.calls[call].Start}
}

// recorded returns the lane's life less its pauses.
func (l *lane) recorded() (spans []Span) {
	rest := l.life
	for _, pause := range l.Process.Pauses {
		if before := rest.within(Span{rest[0], pause.Start + l.Shift}); before.length() > 0 {
			spans = append(spans, before)
		}
		if pause.End == 0 {
			return spans
		}
		rest[0] = max(rest[0], pause.End+l.Shift)
	}
	if rest.length() > 0 {
		spans = append(spans, rest)
	}
	return spans
}

func (l *lane) asRow() Row {
	row := Row{Group: l.group, First: int32(l.Rank), Last: int32(l.Rank)}
	if l.threaded {
		row.Thread = l.Number
	}
	return row
}
