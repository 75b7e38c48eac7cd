// Package perfetto streams experiments as a protobuf trace for Perfetto.
//
// Packets go out as the replay tells of calls. Perfetto puts them in order of time, and keeps the order of those with the same time.
package perfetto

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/analysis/totals"
	"github.com/waitall/waitall/metrics"
)

// Write writes the selected events of each run.
func Write(ctx context.Context, w io.Writer, runs []*run.Run) error {
	e := newEncoder(w)
	for i, run := range runs {
		r := runWriter{
			encoder: e, run: run, number: i, filter: run.Filter(), framesOf: run.StackViewer(),
			stacks: make([]shownStack, run.StackCount()), threads: make([]thread, len(run.Threads)),
			early: map[flowID]bool{}, undecided: map[flowID]heldEvent{},
		}
		if err := r.write(ctx); err != nil {
			return err
		}
	}
	return e.out.Flush()
}

type runWriter struct {
	*encoder
	run      *run.Run
	number   int // among the runs
	filter   replay.Filter
	framesOf func(experiment.StackID) []experiment.Frame
	stacks   []shownStack
	threads  []thread // as the run's
	list     message  // reused by describeOps

	// early says whether a flow is drawn, if that was known before its call was heard.
	early map[flowID]bool
	// undecided has the beginnings of calls that are held until it is known.
	undecided map[flowID]heldEvent
}

// shownStack is a stack that has been interned, with the name of its leaf.
type shownStack struct {
	id   uint64
	leaf string
}

// group is the track of a rank, or of a process outside the ranks, under which those of its threads are shown.
type group struct {
	name      string
	track     trackID
	variables map[variableSeries]trackID
}

// thread is the tracks of a thread, which are declared when they are first needed.
type thread struct {
	*replay.Thread
	// group is nil unless its rank is selected.
	group          *group
	lanes          []lane
	samples        trackID
	states         *[len(stateForms)]state
	sent, received byteCounter
	tracks         uint16

	// heard is the number of its last call so far, and arrivals are the messages that its next call completes.
	heard    int64
	arrivals []replay.Message
}

func (r *runWriter) write(ctx context.Context) error {
	r.declareGroups()
	err := r.run.Play(ctx, replay.Listener{
		Calls: true, Samples: true, Details: true, Paired: r.hear, Message: r.hearMessage, Loose: r.hearLoose, Err: func() error { return r.err },
	})
	if err != nil {
		return err
	}
	for i := range r.threads {
		t := &r.threads[i]
		if r.endStates(t); t.group != nil && t.Calls != nil && t.Calls.Unfinished != nil {
			r.writeUnfinished(t)
		}
	}
	if totals.Available(r.run.Experiment).Has(metrics.MPICalls) {
		r.run.NoteWaits()
	}
	return nil
}

// declareGroups gives each selected rank a track under its job's, and sets the origin of the run's times.
func (r *runWriter) declareGroups() {
	jobs := map[int]trackID{}
	var last *replay.Rank
	var g *group
	r.origin = 0
	for _, rank := range r.run.Ranks {
		if !r.run.Selected.Has(rank.Number) {
			continue
		}
		job := rank.Process.Job
		if jobs[job] == 0 {
			name := r.run.Path
			if job < 0 {
				name += ", outside the ranks"
			} else if len(r.run.Jobs) > 1 {
				name += fmt.Sprintf(", job %d", job+1)
			}
			jobs[job] = r.track(0, 0, name)
		}
		if last == nil || job < 0 || last.Process.Job != job || last.Number != rank.Number {
			if g = (&group{name: fmt.Sprintf("rank %d", rank.Number)}); job < 0 {
				g.name = processName(rank.Process)
			}
			g.track = r.track(jobs[job], rank.Index+1, g.name)
		}
		for _, t := range rank.Threads {
			r.threads[t.Index].Thread, r.threads[t.Index].group = t, g
		}
		last, r.origin = rank, min(r.origin, rank.Process.Start)
	}
}

func processName(p *experiment.Process) string {
	return fmt.Sprintf("%s (process %d)", filepath.Base(p.Program), p.PID)
}

// title names a track of the thread. The first thread stands for its rank.
func (t *thread) title(what string) string {
	if t.Number != 1 {
		what = fmt.Sprintf("thread %d %s", t.Number, what)
	}
	return strings.TrimSpace(t.group.name + " " + what)
}

// A group's tracks are shown thread by thread, each thread's in order of their first use, with its samples and then its states last.
const samplesPlace = math.MaxUint16 - uint16(len(stateForms))

func (t *thread) order(place uint16) int { return min(t.Number, math.MaxInt16)<<16 | int(place) }

func (t *thread) nextOrder() int {
	t.tracks = min(t.tracks+1, samplesPlace-1)
	return t.order(t.tracks)
}

func (r *runWriter) hear(e *replay.Event) {
	t := &r.threads[e.Thread]
	if e.Kind == experiment.Sample {
		if t.group != nil && e.Kept {
			r.writeSample(t, e)
		}
		return
	}
	switch t.heard = e.Number; {
	case t.group == nil:
	case e.Kept:
		r.writeCall(t, e)
		r.countBytes(t, e)
		r.writeReadings(t, e)
	case e.Kind == experiment.Unrecorded && r.keeps(t, &experiment.Event{Kind: e.Kind, Start: e.Start, End: e.End}):
		r.writeReadings(t, e)
	}
	if len(r.early) > 0 {
		for id := range r.sends(e) {
			delete(r.early, id)
		}
	}
}

// keeps judges what the replay does not count among a thread's calls.
func (r *runWriter) keeps(t *thread, event *experiment.Event) bool {
	return r.filter.Keep == nil || r.filter.Keep(t.Calls, event)
}

// withStack starts an event that is named for the leaf of its stack.
func (r *runWriter) withStack(kind uint64, track trackID, id experiment.StackID) message {
	stack := &r.stacks[id]
	if stack.id == 0 {
		frames := r.framesOf(id)
		stack.id, stack.leaf = r.callstack(frames), frames[0].Function
		// A call keeps its name even where object_api cuts its stack short.
		if leaf := r.run.Leaf(id); len(leaf) > 0 && leaf[0].MPI {
			stack.leaf = leaf[0].Function
		}
	}
	return r.named(kind, track, stack.leaf).varint(eventCallstack, stack.id)
}
