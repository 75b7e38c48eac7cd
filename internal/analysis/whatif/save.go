package whatif

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/base/spill"
)

// A timetable has each call's recorded and predicted times. Any other moment keeps its place between its two neighbours.
type timetable struct {
	store   spill.Store
	threads []pages
	latest  []slot
	// code is nil if none changes.
	code *computing
}

// A slot is a call and the gap before it: the end of the call before, the start and the end.
type slot struct {
	recorded, predicted [3]time.Duration
	// kept is the share of the balanced functions' time that the gap keeps, in units of whole.
	kept time.Duration
}

const whole = 1 << 20

// Save writes the predicted run as an experiment. The model must be of one run.
func (m *Model) Save(ctx context.Context, scenario Scenario, path string) error {
	own := m.runs[0]
	table := &timetable{threads: make([]pages, len(own.Threads)), latest: make([]slot, len(own.Threads)), code: own.newComputing([]Scenario{scenario})}
	defer table.store.Close()
	s := own.newSweep([]Scenario{scenario}, table.code)
	s.visit = table.add
	if _, err := s.run(ctx); err != nil {
		return err
	}
	for i := range table.threads {
		table.threads[i].flush(&table.store)
	}
	threads, ranks := map[*experiment.Stream]*replay.Thread{}, map[*experiment.Process][]*replay.Rank{}
	for _, t := range own.Threads {
		threads[t.Calls], threads[t.Samples] = t, t
	}
	for _, rank := range own.Ranks {
		ranks[rank.Process] = append(ranks[rank.Process], rank)
	}
	return own.SaveRetimed(ctx, path, own.manifest(scenario), experiment.Retiming{
		Stream: func(stream *experiment.Stream) func(*experiment.Event) error {
			r := table.newReader(own.Script, threads[stream])
			return func(e *experiment.Event) error { return cmp.Or(ctx.Err(), r.retime(e)) }
		},
		Moment: func(p *experiment.Process, at time.Duration) (moved time.Duration, err error) {
			if ranks[p] == nil {
				return at, nil
			}
			moved = math.MinInt64
			for _, rank := range ranks[p] {
				r := table.newReader(own.Script, rank.Threads[0])
				err = cmp.Or(err, r.seek(at+rank.Shift))
				moved = max(moved, r.move(at+rank.Shift))
			}
			return moved, err
		},
	})
}

func (m *model) manifest(scenario Scenario) experiment.Manifest {
	manifest := m.Manifest
	manifest.Predicted = append(manifest.Predicted[:len(manifest.Predicted):len(manifest.Predicted)], experiment.Prediction{From: m.Path, Assumed: scenario.String()})
	if stated := manifest.Settings.Simulated; stated != nil {
		network, w := *stated, m.wire(scenario)
		if network.Latency = w.latency; scenario.Ideal || scenario.Bandwidth > 0 {
			network.Bandwidth = cmp.Or(scenario.Bandwidth, 1e18)
		}
		manifest.Settings.Simulated = &network
	}
	return manifest
}

func (t *timetable) add(call *thread) {
	last, own := &t.latest[call.Index], &t.threads[call.Index]
	next := slot{
		recorded:  [3]time.Duration{last.recorded[2], call.start, call.end},
		predicted: [3]time.Duration{last.predicted[2], call.began[leading], call.clock[leading]},
		kept:      time.Duration(call.kept * whole),
	}
	for _, times := range [...][3]time.Duration{next.recorded, next.predicted} {
		own.open = binary.AppendUvarint(binary.AppendUvarint(own.open, uint64(times[1]-times[0])), uint64(times[2]-times[1]))
	}
	own.open, *last = binary.AppendUvarint(own.open, uint64(next.kept)), next
	own.flushIfFull(&t.store, len(t.threads))
}

// A slotReader moves a stream's times, in order.
type slotReader struct {
	*timetable
	*Script
	pageReader
	slot
	shift time.Duration
	// count is of the slots read, and calls of the stream's calls.
	count, calls int64
}

// newReader follows a thread's own calls or, if it has none, those of its rank's main thread.
func (t *timetable) newReader(s *Script, thread *replay.Thread) *slotReader {
	r := &slotReader{timetable: t, Script: s, shift: thread.Rank.Shift}
	if main := thread.Rank.Main(); thread.Calls == nil && main != nil {
		thread = main
	}
	r.pages = t.threads[thread.Index].written
	return r
}

func (r *slotReader) next() (more bool, err error) {
	if more, err = r.fill(&r.timetable.store); !more {
		return false, err
	}
	for _, times := range [...]*[3]time.Duration{&r.recorded, &r.predicted} {
		times[0] = times[2]
		times[1] = times[0] + r.left.Next()
		times[2] = times[1] + r.left.Next()
	}
	if r.kept, r.count = r.left.Next(), r.count+1; r.count == 1 {
		r.recorded[0], r.predicted[0] = r.recorded[1], r.predicted[1]
	}
	return true, nil
}

// seek goes to the slot that holds a moment, or else to the last.
func (r *slotReader) seek(at time.Duration) (err error) {
	for more := true; more && (r.count == 0 || at > r.recorded[2]); {
		more, err = r.next()
	}
	return err
}

// part returns 0 for a moment in the slot's gap, and 1 for one in its call.
func (s *slot) part(at time.Duration) int {
	if at <= s.recorded[1] {
		return 0
	}
	return 1
}

func (s *slot) move(at time.Duration) time.Duration {
	switch i := s.part(at); {
	case at > s.recorded[2]:
		return at + s.predicted[2] - s.recorded[2]
	case at == s.recorded[1]:
		return s.predicted[1]
	case at < s.recorded[0]:
		return at + s.predicted[0] - s.recorded[0]
	default:
		return s.predicted[i] + replay.Prorate(s.predicted[i+1]-s.predicted[i], at-s.recorded[i], s.recorded[i+1]-s.recorded[i])
	}
}

// stretch returns the factor by which the time around a moment changes.
func (s *slot) stretch(at time.Duration) float64 {
	i := s.part(at)
	if at < s.recorded[0] || at > s.recorded[2] || s.recorded[i+1] == s.recorded[i] {
		return 1
	}
	return float64(s.predicted[i+1]-s.predicted[i]) / float64(s.recorded[i+1]-s.recorded[i])
}

func (r *slotReader) retime(e *experiment.Event) (err error) {
	start, end := e.Start+r.shift, e.End+r.shift
	if e.Kind == experiment.Sample {
		err = r.seek(start)
		r.weigh(e, start)
	} else if r.count == r.calls { // Polls belong to the slot of the call that follows them.
		_, err = r.next()
	}
	e.Start, e.End = r.move(start), r.move(end)
	switch e.Kind {
	case experiment.Sample:
	case experiment.Polls:
		e.Busy = time.Duration(float64(e.Busy) * float64(e.End-e.Start) / float64(max(end-start, 1)))
	default:
		e.End, r.calls = r.predicted[2], r.calls+1
		for i := range e.Ops {
			if op := &e.Ops[i]; op.Kind == experiment.OpInnerReceive && op.Time+r.shift >= end {
				op.Time = e.End
			} else {
				op.Time = r.move(op.Time + r.shift)
			}
		}
	}
	return err
}

// weigh changes a sample's weight as the time that it stands for changes.
func (r *slotReader) weigh(e *experiment.Event, at time.Duration) {
	factor, waits := 1.0, r.kinds[e.Stack] != 0 || r.part(at) == 1
	for _, op := range e.Ops {
		waits = waits || op.Kind == experiment.OpOMPWait
	}
	if waits {
		factor = r.stretch(at)
	} else if r.code != nil && at > r.recorded[0] && at <= r.recorded[2] {
		p, functions := &r.code.plans[0], r.code.masks[e.Stack]
		if factor = p.factor(functions); functions&p.balanced != 0 {
			factor *= float64(r.kept) / whole
		}
	}
	e.Busy = time.Duration(float64(e.Busy) * factor)
	for i := range e.Ops {
		e.Ops[i].Count = int64(float64(e.Ops[i].Count) * factor)
	}
}
