// Package filter reads filter expressions, and judges events and their operations by them.
package filter

import (
	"regexp"
	"slices"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/binary/symbolize"
)

// Filter is a parsed expression.
type Filter struct {
	Text string
	// Level is the finest thing that the expression tells apart.
	Level Level

	root         scalar
	patterns     []*regexp.Regexp
	patternTexts []string // as they were written
	functions    bool     // whether it names functions or stacks
}

// Judge is a filter bound to one experiment. It is safe for concurrent use.
type Judge struct {
	filter  *Filter
	number  int64
	stacks  [][]int64 // the functions of each stack, leaf first
	matches [][]int64 // the functions of each pattern
}

// facts is what an expression is about. Its op is nil for an event without messages.
type facts struct {
	judge  *Judge
	stream *experiment.Stream
	event  *experiment.Event
	op     *experiment.Op
}

// Bind prepares the filter for an experiment, whose number is the value of EXPID.
func (f *Filter) Bind(e *experiment.Experiment, number int) *Judge {
	j := &Judge{filter: f, number: int64(number), matches: make([][]int64, len(f.patterns))}
	if !f.functions {
		return j
	}
	j.stacks = make([][]int64, e.StackCount())
	ids := map[string]int64{}
	for stack := experiment.StackID(1); int(stack) < e.StackCount(); stack++ {
		var leaf []int64
		for _, frame := range e.Leaf(stack) {
			if ids[frame.Function] == 0 {
				ids[frame.Function] = int64(len(ids) + 1)
				j.match(frame, ids[frame.Function])
			}
			leaf = append(leaf, ids[frame.Function])
		}
		j.stacks[stack] = slices.Concat(leaf, j.stacks[e.Parent(stack)])
	}
	return j
}

// Unmatched returns the patterns of FNAME that no function of the experiment matches.
func (j *Judge) Unmatched() (patterns []string) {
	for i, functions := range j.matches {
		if len(functions) == 0 {
			patterns = append(patterns, j.filter.patternTexts[i])
		}
	}
	return patterns
}

func (j *Judge) match(frame experiment.Frame, id int64) {
	names := []string{frame.Function, frame.PlainName(), symbolize.ShortName(frame.PlainName()), frame.Linkage}
	for i, pattern := range j.filter.patterns {
		if slices.ContainsFunc(names, func(name string) bool { return name != "" && pattern.MatchString(name) }) {
			j.matches[i] = append(j.matches[i], id)
		}
	}
}

// Keep reports whether an event passes, which a call does if any of its operations passes.
func (j *Judge) Keep(stream *experiment.Stream, event *experiment.Event) bool {
	judged := false
	for i := 0; j.filter.Level == PerOperation && i < len(event.Ops); i++ {
		if op := &event.Ops[i]; hasPeer(op) || hasBytes(op) {
			if j.KeepOp(stream, event, op) {
				return true
			}
			judged = true
		}
	}
	return !judged && j.KeepOp(stream, event, nil)
}

// KeepOp reports whether one operation of an event passes.
func (j *Judge) KeepOp(stream *experiment.Stream, event *experiment.Event, op *experiment.Op) bool {
	return j.filter.root.holds(facts{j, stream, event, op})
}
