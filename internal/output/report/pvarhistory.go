package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Reading is a variable's value from the end of a call on, summed over communicators. NaN starts a gap.
type Reading struct {
	Time  time.Duration
	Value float64
}

// VariableHistory is the changes of one variable on one rank.
type VariableHistory struct {
	experiment.Variable
	Process  *experiment.Process
	Rank     experiment.Rank
	Readings []Reading
}

// VariableHistories returns the history of each variable that a selected rank read, in order of process and rank.
func VariableHistories(ctx context.Context, r *run.Run) ([]VariableHistory, error) {
	var all []VariableHistory
	for _, process := range r.Processes {
		if len(process.Variables) == 0 {
			continue
		}
		streams := callStreams(r.Experiment, process)
		for _, rank := range slices.Sorted(maps.Keys(streams)) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if r.Selected.Has(rank) {
				all = append(all, rankHistories(process, rank, streams[rank])...)
			}
		}
	}
	return all, nil
}

func rankHistories(process *experiment.Process, rank experiment.Rank, streams []*experiment.Stream) (histories []VariableHistory) {
	reader := seriesReader{series: map[experiment.Rank]map[variableKey]*variableSeries{}}
	byID := reader.begin(process, rank)
	var calls []variableCall
	for _, stream := range streams {
		for cursor := stream.Events(); cursor.Next(); {
			call := variableCall{end: cursor.Event().End}
			for _, op := range cursor.Event().Ops {
				if byID[op.Variable] != nil {
					call.ops = append(call.ops, op)
				}
			}
			if call.ops != nil {
				calls = append(calls, call)
			}
		}
	}
	slices.SortStableFunc(calls, func(a, b variableCall) int { return cmp.Compare(a.end, b.end) })
	readings := map[experiment.VariableID][]Reading{}
	for _, call := range calls {
		addReadings(byID, call, variablePlace{})
		for _, op := range call.ops {
			value := math.NaN()
			if series := byID[op.Variable]; series.active {
				value = series.sum()
			}
			if own := readings[op.Variable]; len(own) == 0 || cmp.Compare(own[len(own)-1].Value, value) != 0 {
				readings[op.Variable] = append(own, Reading{call.end, value})
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(readings)) {
		histories = append(histories, VariableHistory{process.Variables[id], process, rank, readings[id]})
	}
	return histories
}
