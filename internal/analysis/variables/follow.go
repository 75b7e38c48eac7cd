package variables

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Place is what a variable showed at the calls of one stack. Its Peak was first reached at PeakTime.
type Place struct {
	Experiment   *experiment.Experiment
	Stack        experiment.StackID
	Readings     int64
	Growth, Peak float64
	PeakTime     time.Duration
}

// A follower is the listener.
type follower struct {
	*run.Run
	// only names the one variable to follow, with its places, or is empty for all.
	only string
	// steps is how many the histories of a rank may have together, or zero for no histories.
	steps    int
	filtered bool
	// ranks has nil for each of the replay's that is not followed.
	ranks     []*rankSeries
	summaries []*Summary
}

type rankSeries struct {
	byID map[experiment.VariableID]*series
	all  []*series
	// held is in order of end. Threads share the variables, and a call that starts later may end sooner.
	held []call
	// changing counts the histories with more than one step.
	changing int
	ops      []experiment.Op
}

// A call has readings or gaps. If it is not kept, they only set what later ones grow from.
type call struct {
	end    time.Duration
	ops    []experiment.Op
	thread int32
	stack  experiment.StackID
	kept   bool
}

// A series is the state of one variable on one rank.
type series struct {
	*Summary
	active bool
	byComm map[experiment.CommID]reading
	// total is the sum of byComm after the last turn. Until some value is inexact, running follows it without adding all up.
	total, running float64
	inexact        bool
	// A turn reads each communicator at most once. Its sum counts only when all are in, since a sum
	// of old and new values is one that the variable never had.
	turn   int64
	inTurn bool
	// places has the index of each stack in Places.
	places  map[experiment.StackID]int
	history history
}

type reading struct {
	value float64
	turn  int64
}

func newFollower(r *run.Run, only string, steps int) *follower {
	f := &follower{Run: r, only: only, steps: steps, filtered: r.Filter().Keep != nil, ranks: make([]*rankSeries, len(r.Ranks))}
	type name struct {
		*experiment.Process
		rank experiment.Rank
	}
	indexes := map[name]int{}
	for _, rank := range r.Ranks {
		indexes[name{rank.Process, rank.Number}] = rank.Index
	}
	for _, process := range r.Processes {
		first, last := process.Rank, process.Rank
		if r.Manifest.Settings.Simulated != nil {
			first, last = 0, experiment.Rank(r.Jobs[process.Job].Size-1)
		}
		// A rank that made no call is not in the replay, and has its variables all the same.
		for rank := first; rank <= last && len(process.Variables) > 0; rank++ {
			if !r.Selected.Has(rank) {
				continue
			}
			own := f.newRank(process, rank)
			if index, called := indexes[name{process, rank}]; called && len(own.all) > 0 {
				f.ranks[index] = own
			}
		}
	}
	return f
}

func (f *follower) newRank(process *experiment.Process, rank experiment.Rank) *rankSeries {
	own, byKey := &rankSeries{byID: map[experiment.VariableID]*series{}}, map[key]*series{}
	for _, id := range slices.Sorted(maps.Keys(process.Variables)) {
		variable := process.Variables[id]
		if f.only != "" && variable.Name != f.only {
			continue
		}
		s := byKey[keyOf(rank, variable)]
		if s == nil {
			s = &series{Summary: &Summary{Rank: rank, listed: !f.filtered}}
			byKey[keyOf(rank, variable)], own.all, f.summaries = s, append(own.all, s), append(f.summaries, s.Summary)
		}
		s.Variable, own.byID[id] = variable, s
	}
	return own
}

func (f *follower) listener() replay.Listener {
	return replay.Listener{
		Calls: true, Timed: f.only != "" || f.steps > 0, Event: f.addEvent,
		Ranks: func(rank *replay.Rank) bool { return f.ranks[rank.Index] != nil },
		EndRank: func(rank *replay.Rank) {
			own := f.ranks[rank.Index]
			f.release(own, math.MaxInt64)
			for _, s := range own.all {
				s.byComm, s.places = nil, nil
			}
		},
	}
}

func (f *follower) addEvent(e *replay.Event) {
	rank := f.Threads[e.Thread].Rank
	own := f.ranks[rank.Index]
	c := call{e.End, own.ops[:0], e.Thread, e.Stack, e.Kept || !f.filtered}
	for i := range e.Ops {
		if op := &e.Ops[i].Op; op.Variable != 0 && own.byID[op.Variable] != nil {
			c.ops = append(c.ops, *op)
		}
	}
	switch own.ops = c.ops; {
	case len(c.ops) == 0:
	case len(rank.Threads) == 1:
		f.addCall(own, &c)
	default:
		f.release(own, e.Start)
		at := len(own.held)
		for at > 0 && cmp.Or(cmp.Compare(own.held[at-1].end, c.end), cmp.Compare(own.held[at-1].thread, c.thread)) > 0 {
			at--
		}
		c.ops = slices.Clone(c.ops)
		own.held = slices.Insert(own.held, at, c)
	}
}

// release adds the held calls that ended before a time.
func (f *follower) release(own *rankSeries, before time.Duration) {
	done := 0
	for ; done < len(own.held) && own.held[done].end < before; done++ {
		f.addCall(own, &own.held[done])
	}
	own.held = slices.Delete(own.held, 0, done)
}

func (f *follower) addCall(own *rankSeries, c *call) {
	for i := range c.ops {
		op := &c.ops[i]
		s := own.byID[op.Variable]
		if op.Kind == experiment.OpInactive || math.IsNaN(op.Value) || math.IsInf(op.Value, 0) {
			f.endTurn(s, c)
			s.interrupt()
			continue
		}
		if s.byComm[op.Comm].turn == s.turn {
			f.endTurn(s, c)
		}
		s.set(op.Comm, op.Value)
	}
	for i := range c.ops {
		s := own.byID[c.ops[i].Variable]
		if f.endTurn(s, c); c.kept {
			s.listed, s.Active = true, s.active
		}
		if f.steps > 0 {
			own.remember(s, c.end, f.steps)
		}
	}
}

func (s *series) set(comm experiment.CommID, value float64) {
	const mostExact = 1 << 52
	if !s.inTurn {
		s.turn, s.inTurn = s.turn+1, true
	}
	if s.byComm == nil {
		s.byComm = map[experiment.CommID]reading{}
	}
	s.running += value - s.byComm[comm].value
	s.byComm[comm] = reading{value, s.turn}
	s.inexact = s.inexact || value != math.Trunc(value) || max(math.Abs(value), math.Abs(s.running)) > mostExact
}

// sum adds in a fixed order, so that rounding is the same in every report.
func (s *series) sum() (total float64) {
	if !s.inexact {
		return s.running
	}
	for _, comm := range slices.Sorted(maps.Keys(s.byComm)) {
		total += s.byComm[comm].value
	}
	return total
}

// interrupt starts a gap. What a counter has counted still stands after it; a level does not.
func (s *series) interrupt() {
	if s.active = false; !s.Accumulates() {
		clear(s.byComm)
		s.total, s.running = 0, 0
	}
}

func (f *follower) endTurn(s *series, c *call) {
	if !s.inTurn {
		return
	}
	value, wasActive := s.sum(), s.active
	growth := max(value-s.total, 0)
	if s.total, s.active, s.inTurn = value, true, false; !c.kept {
		return
	}
	if !wasActive {
		s.Unplaced, growth = s.Unplaced+growth, 0
	}
	if !s.Read {
		s.Read, s.Least, s.Most = true, value, value
	}
	if s.Least, s.Most, s.Last = min(s.Least, value), max(s.Most, value), value; f.only == "" {
		return
	}
	if s.places == nil {
		s.places = map[experiment.StackID]int{}
	}
	here := Place{f.Experiment, c.stack, 1, growth, value, c.end}
	if at, known := s.places[c.stack]; known {
		s.Places[at] = s.Join(s.Places[at], here)
	} else {
		s.places[c.stack], s.Places = len(s.Places), append(s.Places, here)
	}
}

// Join adds up two places of the variable.
func (s *Summary) Join(a, b Place) Place {
	if s.Height(b.Peak) > s.Height(a.Peak) || b.Peak == a.Peak && b.Experiment == a.Experiment && b.PeakTime < a.PeakTime {
		a.Peak, a.PeakTime = b.Peak, b.PeakTime
	}
	a.Readings, a.Growth = a.Readings+b.Readings, a.Growth+b.Growth
	return a
}
