// Package filter reads filter expressions, and judges events and their operations by them.
package filter

import (
	"regexp"

	"github.com/waitall/waitall/experiment"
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
	stackTests   []stackTest
}

// Judge is a filter bound to one experiment. It is safe for concurrent use.
type Judge struct {
	experiment *experiment.Experiment
	filter     *Filter
	number     int64
	leaves     map[*experiment.Frame][]int64 // the functions of each leaf, by its first frame
	matches    [][]int64                     // the functions of each pattern
	answers    [][]bool                      // by stackTest and stack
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
	j := &Judge{experiment: e, filter: f, number: int64(number), matches: make([][]int64, len(f.patterns))}
	if !f.functions {
		return j
	}
	j.numberFunctions()
	for _, test := range f.stackTests {
		j.answers = append(j.answers, test.answers(j))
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
