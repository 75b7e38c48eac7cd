package timeline

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/collectives"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// A source is what the timeline keeps of one run's replay. It writes down the selected calls until
// they are too many for any page, and from then on only sums them in bins.
type source struct {
	run    *run.Run
	lanes  []lane // by thread
	window Span
	// filter is the run's, less the window, or nil.
	filter func(*experiment.Stream, *experiment.Event) bool
	// kinds is by stack.
	kinds []kind
	count int
	// foreseen counts the calls to draw as they are read. With many ranks, that is before any is paired.
	foreseen atomic.Int64
	// One of these is nil.
	notes *notes
	bins  *bins
	// These are kept with either.
	stretches stretchSums
	samples   sampleNotes
}

// notes is what a Detail is made from, besides the lanes' calls. Whether a call is the partner of a
// selected one may turn out long after it has ended, so each is kept in case, on disk.
type notes struct {
	unselected, messages, completions tape
	// inner is nil without a view inside collectives.
	inner *collectives.Messages
}

// A lane is one thread, and what is drawn of it.
type lane struct {
	*replay.Thread
	source *source
	// selected is set if the selections of ranks and threads hold it.
	selected bool
	// heard is the number of its latest call, which ended at lastEnd.
	heard   int64
	lastEnd time.Duration
	// extent is the time in which the thread was seen.
	extent Span
	// lastSample may be within a call. If that never returned, hung is how long its process is known to have lived on.
	lastSample, hung time.Duration
	// calls has those that are drawn.
	calls rows
	// inTeam is set for an OpenMP thread.
	inTeam bool
	// gaps is where its next sample falls, and open has the stretch of each sampled kind that may go on.
	gaps gaps
	open [sampledKinds]stretch
}

// A call is a row of numbers, so that it packs.
type call [callColumns]int64

const (
	callThread = iota
	callNumber
	callStart
	callLength
	callIdle
	callStack
	callForm
	lateSender
	lateReceiver
	collectiveWait
	waitLength
	causeThread
	causeNumber
	// callFile is a CommID, and callTarget one more than the rank of a one-sided call's target. Zero is none.
	callFile
	callTarget
	// callOps counts its operations, most of which are ends of messages.
	callOps
	callColumns
)

// heard is the timeline's listener.
var heard = &run.Analysis[*source]{Selective: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[*source]) {
	s := &source{run: r, lanes: make([]lane, len(r.Threads)), window: Span{r.Scope().From, r.Scope().Until}, notes: new(notes)}
	s.stretches.sums, s.samples.cpu = map[stretchKey]stretch{}, map[experiment.StackID]time.Duration{}
	if s.window[0] == 0 {
		s.window[0] = math.MinInt64
	}
	if s.window[1] == 0 {
		s.window[1] = math.MaxInt64
	}
	if r.Scope().Filter != nil {
		s.filter = r.FilterAtAnyTime().Keep
	}
	for stack := range experiment.StackID(r.StackCount()) {
		s.kinds = append(s.kinds, kindOf(replay.Function(r.Experiment, stack)))
	}
	for i, t := range r.Threads {
		s.lanes[i] = lane{Thread: t, source: s, extent: Span{math.MaxInt64, math.MinInt64}}
		mayHaveRow := t.Calls != nil || t.Rank.Process.OpenMP != "" && !t.Rank.Beside
		s.lanes[i].selected = mayHaveRow && r.Selected.Has(t.Rank.Number) && r.HasThread(t.Number)
	}
	listener := replay.Listener{Samples: true, Paired: s.hear, Message: s.hearMessage, Loose: s.hearLoose, Err: s.err}
	listener.Event, listener.Ranks = s.foresee, func(*replay.Rank) bool { return s.foreseen.Load() <= mostCalls }
	if collectives.Obstacle(r.Experiment) == "" {
		s.notes.inner = collectives.NewMessages(r, s.hearInner)
		listener.Collective, listener.Details = s.hearCollective, true
	}
	return listener, s.finish
}}

func (s *source) err() error {
	if n := s.notes; n != nil {
		return cmp.Or(n.unselected.Err(), n.messages.Err(), n.completions.Err(), s.samples.Err())
	}
	return s.samples.Err()
}

func (s *source) foresee(e *replay.Event) {
	if e.Kind != experiment.Sample && e.Kept && e.Stack != 0 && s.lanes[e.Thread].selected {
		s.foreseen.Add(1)
	}
}

func (s *source) hear(e *replay.Event) {
	if s.count == 0 && s.notes != nil && s.foreseen.Load() > mostCalls {
		s.dropDetail()
	}
	switch e.Kind {
	case experiment.Sample:
		s.hearSample(e)
	case experiment.Call:
		s.hearCall(e, wholeCall)
	case experiment.Polls:
		s.hearCall(e, runOfPolls)
	case experiment.Unrecorded:
		s.hearCall(e, unrecorded)
	}
	if s.notes != nil && s.notes.inner != nil {
		s.notes.inner.Paired(e)
	}
}

func (s *source) hearSample(e *replay.Event) {
	l, sample := &s.lanes[e.Thread], e.Sample()
	if l.lastSample = e.Start; replay.Function(s.run.Experiment, e.Stack) != "" {
		return
	}
	l.see(e.Start, e.Start)
	if l.inTeam = l.inTeam || sample.Leader != 0; l.hasStretches() {
		s.hearStretches(l, e, sample)
	}
	if sample.Waits || sample.CPU == 0 && sample.Elapsed() > 0 {
		return
	}
	// A sample stands for the time before it.
	if l.selected && e.Stack != 0 && e.Start >= s.window[0] && e.Start-e.Busy <= s.window[1] && s.passes(l.Samples, e) {
		s.samples.note(e)
	}
}

// hearCall draws even a call that began before the selected time and reaches into it, or its time would pass for computing.
func (s *source) hearCall(e *replay.Event, form int64) {
	l := &s.lanes[e.Thread]
	l.heard, l.lastEnd = e.Number, e.End
	l.see(e.Start, e.End)
	if form == wholeCall && l.hasStretches() {
		l.gaps.addCall(Span{e.Start, e.End})
	}
	drawn := l.selected && e.Stack != 0 && e.Start < s.window[1] && (e.Start >= s.window[0] || e.End > s.window[0]) &&
		(form == neverReturned || s.passes(l.Calls, e))
	if s.notes != nil {
		s.noteCompletions(e)
	}
	if !drawn && (s.notes == nil || len(e.Ops) == 0) {
		return
	}
	c := call{int64(e.Thread), e.Number, int64(e.Start), int64(e.End - e.Start), int64(e.End - e.Start - e.Busy), int64(e.Stack), form}
	c[callOps] = int64(len(e.Ops))
	if w := e.Wait; w != nil {
		c[lateSender], c[lateReceiver], c[collectiveWait] = int64(w.LateSender), int64(w.LateReceiver), int64(w.Collective)
		c[waitLength], c[causeThread], c[causeNumber] = int64(w.Until-e.Start), int64(w.Cause.Thread), w.Cause.Number
	}
	for i := range e.Ops {
		switch op := &e.Ops[i]; op.Kind {
		case experiment.OpUse, experiment.OpWrite, experiment.OpRead:
			c[callFile] = int64(op.Comm)
		case experiment.OpPut, experiment.OpGet:
			c[callTarget] = max(int64(op.Peer)+1, 0)
		default:
		}
	}
	if !drawn {
		s.notes.unselected.add(c[:]...)
		return
	}
	if s.count++; s.notes != nil && s.count > mostCalls {
		s.dropDetail()
	}
	if s.notes != nil {
		l.calls.add(c[:]...)
	} else {
		s.bins.add(&c)
	}
}

// passes applies the filter alone. The replay has done so only to the events that begin in the selected time.
func (s *source) passes(stream *experiment.Stream, e *replay.Event) bool {
	if s.filter == nil || e.Start >= s.window[0] && e.Start < s.window[1] {
		return s.filter == nil || e.Kept
	}
	event := experiment.Event{Kind: e.Kind, Stack: e.Stack, Start: e.Start, End: e.End, Count: e.Count, Busy: e.Busy}
	for i := range e.Ops {
		event.Ops = append(event.Ops, e.Ops[i].Op)
	}
	return s.filter(stream, &event)
}

func (s *source) dropDetail() {
	s.bins = s.binned()
	for _, t := range []*tape{&s.notes.unselected, &s.notes.messages, &s.notes.completions} {
		t.Close()
	}
	s.notes = nil
	for i := range s.lanes {
		s.lanes[i].calls = rows{}
	}
}

func (s *source) finish(context.Context) (*source, error) {
	if s.notes != nil && s.notes.inner != nil {
		s.notes.inner.End()
	}
	for i := range s.lanes {
		for k := blocked; k <= waitingInOpenMP; k++ {
			s.extend(&s.lanes[i], k, stretch{})
		}
	}
	s.hearUnfinished()
	return s, s.err()
}

// shown returns the lanes that have a row.
func (s *source) shown() (lanes []*lane) {
	for i := range s.lanes {
		if l := &s.lanes[i]; l.isShown() {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

func (l *lane) isShown() bool { return l.selected && l.takesPart() && l.life()[0] <= l.life()[1] }

func (l *lane) takesPart() bool { return l.heard > 0 || l.inTeam }

func (l *lane) hasStretches() bool {
	return l.selected && (l.Rank.Process.Watched || l.Rank.Process.OpenMP != "")
}

func (l *lane) see(start, end time.Duration) {
	l.extent = Span{min(l.extent[0], start), max(l.extent[1], end)}
}

// life returns the selected part of the time in which the thread was seen.
func (l *lane) life() Span { return l.extent.within(l.source.window) }

// working returns the lane's life after MPI_Init, and before MPI_Finalize.
func (l *lane) working() Span {
	span := l.life()
	if l.Life.Initialised {
		span[0] = l.Life.Init.End
	}
	if l.Life.Finalised {
		span[1] = l.Life.Finalize.Start
	}
	return span
}

// recorded returns the lane's life less its pauses.
func (l *lane) recorded() (spans []Span) {
	rest := l.life()
	for _, pause := range l.Rank.Process.Pauses {
		if before := rest.within(Span{rest[0], pause.Start + l.Rank.Shift}); before.length() > 0 {
			spans = append(spans, before)
		}
		if pause.End == 0 {
			return spans
		}
		rest[0] = max(rest[0], pause.End+l.Rank.Shift)
	}
	if rest.length() > 0 {
		spans = append(spans, rest)
	}
	return spans
}

// rowOf names a lane, and its thread if another of the rank takes part.
func (t *Timeline) rowOf(l *lane) Row {
	var group []string
	if len(t.Experiments) > 1 {
		group = append(group, shorten(l.source.run.Path))
	}
	if len(l.source.run.Jobs) > 1 {
		group = append(group, fmt.Sprintf("job %d", l.Rank.Process.Job+1))
	}
	row := Row{Group: strings.Join(group, ", "), First: int32(l.Rank.Number), Last: int32(l.Rank.Number), Hung: l.hung}
	if slices.ContainsFunc(l.Rank.Threads, func(other *replay.Thread) bool { return other != l.Thread && l.source.lanes[other.Index].takesPart() }) {
		row.Thread = l.Number
	}
	return row
}
