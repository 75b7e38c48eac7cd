package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/queue"
)

// mostPolls bounds a series of runs of polls, which is held until the call that ends it.
const mostPolls = 256

// A lane reads one stream, a step at a time. A step is a sample, or a call with the polls directly before it.
type lane struct {
	thread *Thread
	stream *experiment.Stream
	cursor *experiment.Cursor
	// polls are in order of their start. The event is nil if no call follows them.
	polls []experiment.Event
	event *experiment.Event
	// calls counts the events that have been taken. finishing is set within an interrupted MPI_Finalize.
	calls     int64
	finishing bool
	life      Life
	// stamp is that of the latest sample that has been taken.
	stamp time.Duration
}

// advance moves to the next step, and reports whether there is one.
func (l *lane) advance() bool {
	l.polls, l.event = l.polls[:0], nil
	for l.event == nil && l.cursor.Next() {
		event := l.cursor.Event()
		if shift := l.thread.Rank.Shift; shift != 0 {
			event.Start, event.End = event.Start+shift, event.End+shift
			for i := range event.Ops {
				if op := &event.Ops[i]; op.Kind == experiment.OpInnerSend || op.Kind == experiment.OpInnerReceive {
					op.Time += shift
				}
			}
		}
		if event.Kind != experiment.Polls {
			l.event = event
		} else if l.polls = append(l.polls, *event); len(l.polls) == mostPolls && !l.foldPolls() {
			break
		}
	}
	if len(l.polls) > 1 { // Runs that overlap are recorded in any order.
		slices.SortStableFunc(l.polls, func(a, b experiment.Event) int { return cmp.Compare(a.Start, b.Start) })
	}
	return l.event != nil || len(l.polls) > 0
}

// noteDamage marks the rank if the stream, now at its end, could not all be read.
func (l *lane) noteDamage() {
	if l.cursor.Err() != nil {
		l.thread.Rank.Damaged = true
	}
}

// foldPolls joins the runs of each stack, and reports whether that has made room. A loop over more
// places than a recorder folds leaves a run for every poll.
func (l *lane) foldPolls() bool {
	folded := l.polls[:0]
	for _, run := range l.polls {
		if at := slices.IndexFunc(folded, func(f experiment.Event) bool { return f.Stack == run.Stack }); at < 0 {
			folded = append(folded, run)
		} else {
			f := &folded[at]
			f.Start, f.End, f.Count, f.Busy = min(f.Start, run.Start), max(f.End, run.End), f.Count+run.Count, f.Busy+run.Busy
		}
	}
	l.polls = folded
	return len(folded) <= mostPolls/2
}

// span returns the times by which the step is put in order.
func (l *lane) span() (start, end time.Duration) {
	switch {
	case l.event == nil:
		for i := range l.polls {
			end = max(end, l.polls[i].End)
		}
		return end, end
	case l.event.Kind == experiment.Sample:
		// A sample stands for the time before it, so it precedes a call that starts at the same moment.
		return l.event.Start, l.event.Start - 1
	}
	return l.event.Start, l.event.End
}

// A merge puts the steps of a rank's streams in order of their start. The first is at index 0.
type merge struct {
	queue.Queue[time.Duration, *lane]
}

func (p *play) newMerge(rank *Rank) (m merge) {
	add := func(thread *Thread, stream *experiment.Stream) {
		l := &lane{thread: thread, stream: stream, cursor: stream.Events()}
		if l.advance() {
			start, end := l.span()
			m.Push(start, end, l)
		} else {
			l.noteDamage()
		}
	}
	for _, thread := range rank.Threads {
		if p.calls && thread.Calls != nil {
			add(thread, thread.Calls)
		}
		if p.samples && thread.Samples != nil {
			add(thread, thread.Samples)
		}
	}
	return m
}

// advance leaves the first step.
func (m *merge) advance() {
	l := m.Queue[0].Value
	if l.advance() {
		m.Move(l.span())
		return
	}
	if m.Pop(); l.life.Called {
		l.thread.Life = l.life
	}
	l.noteDamage()
}
