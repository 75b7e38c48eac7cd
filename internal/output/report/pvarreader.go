package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
)

// variableCall is a call with its readings and gaps.
type variableCall struct {
	end   time.Duration
	stack experiment.StackID
	ops   []experiment.Op
	// passes is unset for a call outside the scope, whose readings only set what later ones grow from.
	passes bool
}

// seriesReader reads the variables of one process after another into the same series.
type seriesReader struct {
	// only names the one variable to follow, with its places, or is empty for all.
	only   string
	sieve  sieve
	series map[experiment.Rank]map[variableKey]*variableSeries
}

// readSeries returns a series for each rank and variable, in order of rank, index and name.
func readSeries(ctx context.Context, subject Subject, only string) ([]*variableSeries, error) {
	r := seriesReader{only: only, series: map[experiment.Rank]map[variableKey]*variableSeries{}}
	for _, run := range subject {
		r.sieve = sieveOf(run)
		for _, process := range run.Processes {
			if len(process.Variables) == 0 {
				continue
			}
			for rank, streams := range callStreams(run.Experiment, process) {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				if run.Selected.Has(rank) {
					r.readRank(run.Experiment, r.begin(process, rank), streams)
				}
			}
		}
	}
	var all []*variableSeries
	for _, ofRank := range r.series {
		all = slices.AppendSeq(all, maps.Values(ofRank))
	}
	if r.sieve.keep != nil {
		all = slices.DeleteFunc(all, func(s *variableSeries) bool { return !s.listed })
	}
	slices.SortFunc(all, func(a, b *variableSeries) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.Index, b.Index), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Class, b.Class))
	})
	return all, nil
}

// callStreams has an entry for each of a process's ranks, even one that made no call.
func callStreams(e *experiment.Experiment, process *experiment.Process) map[experiment.Rank][]*experiment.Stream {
	streams := map[experiment.Rank][]*experiment.Stream{process.Rank: nil}
	if e.Manifest.Settings.Simulated != nil {
		for rank := range e.Jobs[process.Job].Size {
			streams[experiment.Rank(rank)] = nil
		}
	}
	for _, stream := range process.Streams {
		if !stream.Samples {
			streams[stream.Rank] = append(streams[stream.Rank], stream)
		}
	}
	return streams
}

// begin returns the series that a process's variables continue on one of its ranks.
func (r *seriesReader) begin(process *experiment.Process, rank experiment.Rank) map[experiment.VariableID]*variableSeries {
	if r.series[rank] == nil {
		r.series[rank] = map[variableKey]*variableSeries{}
	}
	byID := map[experiment.VariableID]*variableSeries{}
	for _, id := range slices.Sorted(maps.Keys(process.Variables)) {
		variable := process.Variables[id]
		if r.only != "" && variable.Name != r.only {
			continue
		}
		s := r.series[rank][keyOfVariable(variable)]
		if s == nil {
			s = &variableSeries{rank: rank}
			if r.only != "" {
				s.places = map[variablePlace]*sighting{}
			}
			r.series[rank][keyOfVariable(variable)] = s
		}
		s.Variable, s.active, s.endsActive, s.byComm = variable, false, false, map[experiment.CommID]float64{}
		byID[id] = s
	}
	return byID
}

func (r *seriesReader) readRank(e *experiment.Experiment, byID map[experiment.VariableID]*variableSeries, streams []*experiment.Stream) {
	places := map[experiment.StackID]variablePlace{}
	add := func(call variableCall) {
		if _, known := places[call.stack]; !known && r.only != "" {
			places[call.stack] = variablePlace{cmp.Or(callName(e, call.stack), "<Unrecorded>"), stackText(e, call.stack)}
		}
		addReadings(byID, call, places[call.stack])
	}
	// The threads of a rank share its variables, so their readings must be put in order of time.
	var held []variableCall
	var ops []experiment.Op
	for _, stream := range streams {
		for cursor := stream.Events(); cursor.Next(); ops = ops[:0] {
			event := cursor.Event()
			for _, op := range event.Ops {
				if op.Variable != 0 && byID[op.Variable] != nil {
					ops = append(ops, op)
				}
			}
			switch {
			case len(ops) == 0:
			case len(streams) == 1:
				add(variableCall{event.End, event.Stack, ops, r.sieve.passes(stream, event)})
			default:
				held = append(held, variableCall{event.End, event.Stack, slices.Clone(ops), r.sieve.passes(stream, event)})
			}
		}
	}
	slices.SortStableFunc(held, func(a, b variableCall) int { return cmp.Compare(a.end, b.end) })
	for _, call := range held {
		add(call)
	}
}

// addReadings takes a variable's sum only once the call's readings on its other communicators
// are in, since a sum of old and new values is one that the variable never had.
func addReadings(byID map[experiment.VariableID]*variableSeries, call variableCall, place variablePlace) {
	type pending struct {
		before float64
		comms  map[experiment.CommID]bool
	}
	open := map[*variableSeries]pending{}
	settle := func(s *variableSeries) {
		if p, ok := open[s]; ok {
			if call.passes {
				s.observe(p.before, place, call.end)
			}
			s.active = true
			delete(open, s)
		}
	}
	for _, op := range call.ops {
		s := byID[op.Variable]
		if op.Kind == experiment.OpInactive || math.IsNaN(op.Value) || math.IsInf(op.Value, 0) {
			settle(s)
			s.interrupt()
			continue
		}
		if open[s].comms[op.Comm] { // The call read the variable more than once.
			settle(s)
		}
		if _, ok := open[s]; !ok {
			open[s] = pending{s.sum(), map[experiment.CommID]bool{}}
		}
		open[s].comms[op.Comm], s.byComm[op.Comm] = true, op.Value
	}
	for s := range open {
		settle(s)
	}
	for _, op := range call.ops {
		if s := byID[op.Variable]; call.passes {
			s.listed, s.endsActive = true, s.active
		}
	}
}
