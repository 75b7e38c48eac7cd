package status

import (
	"cmp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// A processEnd is how a process's events end. Its times are by the process's own clock.
type processEnd struct {
	*experiment.Process
	fate  experiment.Fate
	ranks []*rankEnd
}

type rankEnd struct {
	number  experiment.Rank
	threads []*threadEnd
	open    []experiment.Op
	latest  time.Duration
}

type threadEnd struct {
	number         int
	unfinished     *experiment.Unfinished
	stack, sampled experiment.StackID
	at, sampledAt  time.Duration
	// polled has the stacks of the polls since the last other call, which began at pollStart.
	polled    []experiment.StackID
	pollStart time.Duration
}

type ends map[*experiment.Process]*processEnd

// Ends is the analysis behind Of. It reads only the ranks that did not finish.
var Ends = &run.Analysis[ends]{
	Stored: func(r *run.Run) (ends, bool) {
		if slices.ContainsFunc(r.Processes, func(p *experiment.Process) bool { return r.Fate(p) != experiment.Finished }) {
			return nil, false
		}
		return newReader(r).ends, true
	},
	Listen: func(r *run.Run) (replay.Listener, run.Finish[ends]) {
		reader := newReader(r)
		return replay.Listener{
			Calls: true, Samples: true, Event: reader.add,
			Ranks: func(rank *replay.Rank) bool { return reader.ranks[rank.Index] != nil },
			EndRank: func(rank *replay.Rank) {
				slices.SortFunc(reader.ranks[rank.Index].open, func(a, b experiment.Op) int { return cmp.Compare(a.Request, b.Request) })
			},
		}, run.Result(reader.ends)
	},
}

type reader struct {
	*run.Run
	ends ends
	// These are nil for the ranks that are not read, and for the threads that never called MPI.
	ranks   []*rankEnd
	threads []*threadEnd
}

func newReader(r *run.Run) *reader {
	d := &reader{r, ends{}, make([]*rankEnd, len(r.Ranks)), make([]*threadEnd, len(r.Threads))}
	for _, p := range r.Processes {
		d.ends[p] = &processEnd{Process: p, fate: r.Fate(p)}
	}
	for _, rank := range r.Ranks {
		if p := d.ends[rank.Process]; p != nil {
			p.ranks = append(p.ranks, d.newRank(rank, p.fate))
		}
	}
	for _, p := range d.ends {
		if !slices.ContainsFunc(p.ranks, func(rank *rankEnd) bool { return rank.number == p.Rank }) {
			p.ranks = append(p.ranks, &rankEnd{number: p.Rank})
		}
		for _, rank := range p.ranks {
			if len(rank.threads) == 0 {
				rank.threads = []*threadEnd{{number: 1, at: p.Start}}
			}
		}
	}
	return d
}

func (d *reader) newRank(rank *replay.Rank, fate experiment.Fate) *rankEnd {
	own := &rankEnd{number: rank.Number}
	if fate == experiment.Finished {
		return own
	}
	d.ranks[rank.Index] = own
	for _, thread := range rank.Threads {
		if thread.Calls == nil {
			continue
		}
		end := &threadEnd{number: thread.Number, unfinished: thread.Calls.Unfinished, at: rank.Process.Start}
		if d.threads[thread.Index], own.threads = end, append(own.threads, end); end.unfinished != nil {
			own.latest = max(own.latest, end.unfinished.Start)
		}
	}
	return own
}

func (d *reader) add(e *replay.Event) {
	rank := d.Threads[e.Thread].Rank
	own, t, start, end := d.ranks[rank.Index], d.threads[e.Thread], e.Start-rank.Shift, e.End-rank.Shift
	own.latest = max(own.latest, end)
	for i := range e.Ops {
		if op := &e.Ops[i]; op.Starts() && op.Fate == replay.Open {
			own.open = append(own.open, op.Op)
		}
	}
	switch {
	case t == nil || e.Kind == experiment.Unrecorded:
		return
	case e.Kind == experiment.Sample:
		t.sampled, t.sampledAt = e.Stack, start
		return
	case e.Kind == experiment.Call:
		t.polled = t.polled[:0]
	default:
		if len(t.polled) == 0 || start < t.pollStart {
			t.pollStart = start
		}
		if !slices.Contains(t.polled, e.Stack) {
			t.polled = append(t.polled, e.Stack)
		}
	}
	if end >= t.at {
		t.stack, t.at = e.Stack, end
	}
}
