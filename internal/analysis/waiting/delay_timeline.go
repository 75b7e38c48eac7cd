package waiting

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

const (
	// A block of level n sums up 1<<(n*blockBits) pieces of a timeline.
	blockBits = 4
	// A run of polls that is inside MPI for one part in spinShare of its time does nothing but wait.
	spinShare = 8
	// initLookAhead is how many calls, such as MPI_Initialized, may come before MPI_Init.
	initLookAhead = 16
)

// piece is time at a stack, from the end of the piece before. Waiting has stack zero.
type piece struct {
	end   time.Duration
	stack experiment.StackID
}

type timelineBlock struct{ level, start int }

// timeline is a thread's elapsed time, divided into work at stacks and waiting.
type timeline struct {
	trace  *trace.Trace
	thread *trace.Thread
	// origin is when the thread left MPI_Init, where ranks are first in step, or else when it began.
	origin time.Duration
	// pieces begins with one that only marks the start.
	pieces []piece
	// blocks keeps the sums of long runs of pieces, made in scratch when first needed.
	blocks  map[timelineBlock][]stackTime
	scratch *stackTally
	stalls  stalls
	// first is the index of the thread's first wait among all.
	first int
}

func newTimelines(t *trace.Trace, waits []Wait) []*timeline {
	lines := make([]*timeline, len(t.Threads))
	scratch := newStackTally(t.Experiment)
	first := 0
	for i, thread := range t.Threads {
		count := sort.Search(len(waits)-first, func(j int) bool { return int(waits[first+j].Call.Thread) > i })
		lines[i] = &timeline{trace: t, thread: thread, first: first, scratch: scratch, blocks: map[timelineBlock][]stackTime{}}
		lines[i].fill(int32(i), waits[first:first+count])
		first += count
	}
	return lines
}

func (l *timeline) fill(thread int32, waits []Wait) {
	calls := l.thread.Calls
	if len(calls) == 0 {
		return
	}
	if l.thread.Process != nil {
		l.origin = min(l.thread.Process.Start, calls[0].Start)
	}
	l.pieces = append(make([]piece, 0, 1+2*len(calls)+len(waits)+len(l.thread.Samples)), piece{end: l.origin})
	l.stalls.list = make([]stall, 0, len(waits))
	gaps := newGapFiller(l, thread)
	for i, call := range calls {
		gaps.fill(call.Start, i)
		start := l.now()
		end, busy := max(start, call.End), call.Busy
		if len(waits) > 0 && int(waits[0].Call.Call) == i {
			length := waits[0].Length()
			busy -= length
			if call.Polls && call.Busy*spinShare >= call.End-call.Start {
				length = waits[0].Until - start
			}
			l.extend(0, min(length, end-start))
			l.stalls.add(start, l.now())
			waits = waits[1:]
		}
		l.extend(call.Stack, min(busy, end-l.now()))
		gaps.fill(end, i)
		if i < initLookAhead && call.Stack != 0 && isInitCall(l.trace.Experiment.Leaf(call.Stack)) {
			l.origin = end
		}
	}
}

func isInitCall(leaf []experiment.Frame) bool {
	return len(leaf) > 0 && strings.TrimSuffix(leaf[0].Function, "_thread") == "MPI_Init"
}

func (l *timeline) now() time.Duration { return l.pieces[len(l.pieces)-1].end }

func (l *timeline) extend(stack experiment.StackID, length time.Duration) {
	if length > 0 {
		l.pieces = append(l.pieces, piece{l.now() + length, stack})
	}
}

// caller returns the code that made a call or, where that is unknown, the call's own stack.
func (l *timeline) caller(call int) experiment.StackID {
	return cmp.Or(callerNear(l.trace, l.thread.Calls, call), l.thread.Calls[call].Stack)
}

// work adds up what the thread did in a period, other than waiting.
func (l *timeline) work(from, to time.Duration, tally *stackTally) {
	from, to = max(from, l.pieces[0].end), min(to, l.now())
	if from >= to {
		return
	}
	i := sort.Search(len(l.pieces), func(i int) bool { return l.pieces[i].end > from })
	for from < to {
		level := 0
		for from == l.pieces[i-1].end && l.blockFits(timelineBlock{level + 1, i}, to) {
			level++
		}
		if level > 0 {
			for _, entry := range l.sum(timelineBlock{level, i}) {
				tally.add(entry.stack, entry.time)
			}
		} else if p := l.pieces[i]; p.stack != 0 {
			tally.add(p.stack, min(p.end, to)-from)
		}
		i += 1 << (level * blockBits)
		from = l.pieces[i-1].end
	}
}

func (l *timeline) blockFits(b timelineBlock, to time.Duration) bool {
	size := 1 << (b.level * blockBits)
	return b.start&(size-1) == 0 && b.start+size <= len(l.pieces) && l.pieces[b.start+size-1].end <= to
}

func (l *timeline) sum(b timelineBlock) []stackTime {
	sum, known := l.blocks[b]
	if !known {
		l.scratch.reset()
		for i := b.start; i < b.start+1<<(b.level*blockBits); i++ {
			if p := l.pieces[i]; p.stack != 0 {
				l.scratch.add(p.stack, p.end-l.pieces[i-1].end)
			}
		}
		sum = slices.Clone(l.scratch.list)
		l.blocks[b] = sum
	}
	return sum
}
