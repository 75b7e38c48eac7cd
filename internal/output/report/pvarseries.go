package report

import (
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
)

// variableKey identifies a variable across ranks and experiments. The standard makes a name unique
// only within its class. The index tells apart only variables whose name the library withheld.
type variableKey struct {
	name, class   string
	namelessIndex int
}

func keyOfVariable(v experiment.Variable) variableKey {
	if v.Name == "" {
		return variableKey{class: v.Class, namelessIndex: v.Index}
	}
	return variableKey{name: v.Name, class: v.Class}
}

// accumulates reports whether a class of variable only ever grows.
func accumulates(class string) bool {
	return class == "counter" || class == "aggregate" || class == "timer"
}

// variableSeries sums up one variable's readings on one rank, with its communicators added together.
type variableSeries struct {
	experiment.Variable
	rank           experiment.Rank
	read, active   bool
	min, max, last float64
	// listed is set once a call that passes has the variable, and endsActive is its state after the last such call.
	listed, endsActive bool
	// byComm holds the latest value for each communicator of the process being read.
	byComm map[experiment.CommID]float64
	// unplaced is what a counter gained before its first reading and in gaps.
	unplaced float64
	// places is nil unless they were asked for.
	places map[variablePlace]*sighting
}

type variablePlace struct{ call, stack string }

// sighting is what a series showed at one place. Its peak was first reached at peakTime.
type sighting struct {
	readings     int64
	growth, peak float64
	peakTime     time.Duration
}

// sum adds in a fixed order, so that rounding is the same in every report.
func (s *variableSeries) sum() (total float64) {
	for _, comm := range slices.Sorted(maps.Keys(s.byComm)) {
		total += s.byComm[comm]
	}
	return total
}

// interrupt starts a gap. What a counter has counted still stands after it; a level does not.
func (s *variableSeries) interrupt() {
	s.active = false
	if !accumulates(s.Class) {
		clear(s.byComm)
	}
}

func (s *variableSeries) observe(before float64, place variablePlace, at time.Duration) {
	value := s.sum()
	growth := max(value-before, 0)
	if !s.active {
		s.unplaced, growth = s.unplaced+growth, 0
	}
	if !s.read {
		s.min, s.max = value, value
	}
	s.read = true
	s.min, s.max, s.last = min(s.min, value), max(s.max, value), value
	if s.places == nil {
		return
	}
	seen := s.places[place]
	if seen == nil {
		seen = &sighting{peak: value, peakTime: at}
		s.places[place] = seen
	}
	seen.readings++
	seen.growth += growth
	if s.height(value) > s.height(seen.peak) {
		seen.peak, seen.peakTime = value, at
	}
}

// height orders values so that the peak is highest: a low watermark peaks at its least.
func (s *variableSeries) height(value float64) float64 {
	if s.Class == "lowwatermark" {
		return -value
	}
	return value
}
