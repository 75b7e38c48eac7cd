package waits

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// History is each thread's elapsed time, cut into pieces of work and of waiting.
type History struct {
	*replay.Replay
	lines []line // by thread
	*pageWriter
	draft draft
	// err is the writer's failure, as far as it is known.
	err error
	// mostMeetings is how many of its latest meetings a line keeps.
	mostMeetings int
	// pairs has the last wait between two threads, the lower first.
	pairs map[[2]int32]pairing
	// heldUp takes its place after the play, with the cause and the victim of each.
	heldUp [][2]int32
	gaps
	// crews is by rank.
	crews []crew
	// paths numbers the paths of functions, by stack. Two threads' samples in the same code fall on different instructions.
	paths     []int32
	pathCount int
}

// pairing is when two threads were last in step by a wait, and which of them have waited for the other.
type pairing struct {
	until  time.Duration
	waited [2]bool
}

// A line is one thread's history.
type line struct {
	thread int32
	// now is the end of its last piece.
	now time.Duration
	// began is set at its first call. It covers the time from start, and is known to have run from born.
	began       bool
	start, born time.Duration
	// first and previous are the stacks of its first call and of its latest.
	first, previous experiment.StackID
	// firstWait is the end of its first wait after start-up.
	firstWait time.Duration
	// polls are those since its latest call.
	polls []poll
	// meetings are its latest, in order.
	meetings []replay.Meeting
	sampling
}

type poll struct {
	replay.Event
	wait replay.Wait
}

// Recorded gives the run's History.
var Recorded = &run.Analysis[*History]{Listen: func(r *run.Run) (replay.Listener, run.Finish[*History]) {
	const piecesInOpenPages, meetingsInLines = 1 << 19, 1 << 18
	threads := max(len(r.Threads), 1)
	h := &History{
		Replay: r.Replay, lines: make([]line, len(r.Threads)), pairs: map[[2]int32]pairing{}, gaps: newGaps(r.Experiment),
		pageWriter:   &pageWriter{books: make([]book, len(r.Threads)), pageSize: min(max(piecesInOpenPages/threads, 16), 256)},
		mostMeetings: min(max(meetingsInLines/threads, 8), 32), crews: make([]crew, len(r.Ranks)),
	}
	return replay.Listener{Samples: true, Paired: h.hear, Met: h.meet, Err: func() error { return h.err }}, h.finish
}}

func (h *History) hear(e *replay.Event) {
	l := &h.lines[e.Thread]
	if e.Kind != experiment.Sample {
		h.releaseSamples(&h.crews[h.Threads[e.Thread].Rank.Index])
	}
	switch e.Kind {
	case experiment.Sample:
		if replay.Function(h.Experiment, e.Stack) == "" {
			h.hearSample(e)
		}
	case experiment.Polls:
		const mostPolls = 256
		if len(l.polls) == mostPolls {
			h.addPolls(e.Thread)
		}
		if l.polls = append(l.polls, poll{Event: *e}); e.Wait != nil {
			l.polls[len(l.polls)-1].wait = *e.Wait
		}
	case experiment.Call:
		h.addPolls(e.Thread)
		h.addGap(e.Thread, e.Start, e.Stack)
		if e.Wait != nil {
			h.addWait(e.Thread, e.Start, e.Stack, e.Wait.Length(), e.Wait)
		}
		h.extend(l, key(e.Stack), e.End)
	case experiment.Unrecorded:
	}
}

// extend gives a line's time up to a moment to a key.
func (h *History) extend(l *line, k key, end time.Duration) {
	if end > l.now {
		h.add(l, k, end)
	}
}

// addWait ends a line with waiting, of the given length inside MPI, in a call or series of polls that began at from.
func (h *History) addWait(thread int32, from time.Duration, victim experiment.StackID, length time.Duration, found *replay.Wait) {
	l, cause := &h.lines[thread], found.Cause.Thread
	pair, side := [2]int32{thread, cause}, 0
	if cause < thread {
		pair, side = [2]int32{cause, thread}, 1
	}
	known := h.pairs[pair]
	since := min(l.lastMeeting(&h.lines[cause], known.until), from)
	known.until, known.waited[side] = max(known.until, found.Until), true
	h.pairs[pair] = known

	until := max(found.Until, l.now)
	if l.firstWait == 0 && !h.StartsMPI(victim) {
		l.firstWait = until
	}
	h.addWaiting(l, &wait{since: since, from: from, until: until, length: length, victim: victim, cause: Place{cause, found.Cause.Stack}})
}

// addPolls lays out a series of polls, whose runs may overlap, as one wait and what follows it.
func (h *History) addPolls(thread int32) {
	l := &h.lines[thread]
	if len(l.polls) == 0 {
		return
	}
	first, longest, last := &l.polls[0], &l.polls[0], &replay.Wait{}
	var end, busy, waited time.Duration
	for i := range l.polls {
		p := &l.polls[i]
		end, busy, waited = max(end, p.End), busy+p.Busy, waited+p.wait.Length()
		if p.wait.Length() > longest.wait.Length() {
			longest = p
		}
		if p.wait.Length() > 0 && p.wait.Until >= last.Until {
			last = &p.wait
		}
	}
	h.addGap(thread, first.Start, first.Stack)
	between, caller := l.takeSamples(end), h.caller(first.Stack)
	if waited > 0 {
		if !replay.Spins(busy, end-first.Start) {
			h.addComputing(l, last.Until-waited, between, caller)
		}
		h.addWait(thread, first.Start, longest.Stack, waited, last)
	}
	for i := range l.polls {
		p := &l.polls[i]
		h.extend(l, key(p.Stack), min(l.now+p.Busy-p.wait.Length(), end))
	}
	h.addComputing(l, end, between, caller)
	l.previous, l.polls = l.polls[len(l.polls)-1].Stack, l.polls[:0]
}

// caller returns the code that made a call or, where that is unknown, the call's own stack.
func (h *History) caller(call experiment.StackID) experiment.StackID {
	return cmp.Or(h.Parent(call), call)
}

func (h *History) meet(thread int32, meeting replay.Meeting) {
	// Forgetting one only makes a comparison start earlier.
	own := &h.lines[thread].meetings
	if len(*own) == h.mostMeetings {
		*own = slices.Delete(*own, 0, 1)
	}
	at := len(*own)
	for at > 0 && (*own)[at-1].At > meeting.At {
		at--
	}
	*own = slices.Insert(*own, at, meeting)
}

// lastMeeting returns when two threads were last in step by a collective, if that was after a moment, or else that moment.
func (l *line) lastMeeting(other *line, after time.Duration) time.Duration {
	for own, theirs := len(l.meetings)-1, len(other.meetings)-1; own >= 0 && theirs >= 0 && l.meetings[own].At > after; {
		switch a, b := l.meetings[own], other.meetings[theirs]; {
		case a == b:
			return a.At
		case a.At > b.At:
			own--
		default:
			theirs--
		}
	}
	return after
}

func (h *History) finish(context.Context) (*History, error) {
	for i := range h.crews {
		h.releaseSamples(&h.crews[i])
	}
	h.numberPaths()
	h.crews = nil
	for _, rank := range h.Ranks {
		var end time.Duration
		for _, thread := range rank.Threads {
			end = max(end, thread.Life.Last)
		}
		for _, thread := range rank.Threads {
			l := &h.lines[thread.Index]
			if h.addPolls(thread.Index); l.began {
				// The critical path may come to a thread after its last call, from another of its rank.
				h.addComputing(l, end, l.takeSamples(end), h.caller(l.previous))
			}
			l.polls, l.meetings, l.sampling = nil, nil, sampling{}
		}
	}
	h.closeBooks()
	h.closeGaps()
	h.closePairs()
	return h, h.store.Err()
}

func (h *History) numberPaths() {
	type step struct {
		parent   int32
		function string
	}
	numbers := map[step]int32{}
	h.paths = make([]int32, h.StackCount())
	for stack := experiment.StackID(1); int(stack) < len(h.paths); stack++ {
		path := h.paths[h.Parent(stack)]
		for _, frame := range slices.Backward(h.Leaf(stack)) {
			next := step{path, frame.Function}
			if numbers[next] == 0 {
				numbers[next] = int32(len(numbers) + 1)
			}
			path = numbers[next]
		}
		h.paths[stack] = path
	}
	h.pathCount = len(numbers) + 1
}

func (h *History) closePairs() {
	h.heldUp = make([][2]int32, 0, len(h.pairs))
	for pair, known := range h.pairs {
		for side, waited := range known.waited {
			if waited {
				h.heldUp = append(h.heldUp, [2]int32{pair[1-side], pair[side]})
			}
		}
	}
	h.pairs = nil
}

// HeldUp yields each pair of threads of which the second has waited for the first.
func (h *History) HeldUp() iter.Seq2[int32, int32] {
	return func(yield func(cause, victim int32) bool) {
		for _, pair := range h.heldUp {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}
