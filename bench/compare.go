package main

import (
	"fmt"
	"os"
	"slices"
)

// figures are the named measurements of one run.
type figures map[string]float64

// A contender runs once, in an empty folder.
type contender func(dir string) (figures, error)

// series holds a contender's runs.
type series []figures

func (s series) sorted(name string) []float64 {
	var values []float64
	for _, run := range s {
		values = append(values, run[name])
	}
	slices.Sort(values)
	return values
}

func (s series) median(name string) float64 {
	values := s.sorted(name)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// less subtracts from each run the other series' run of the same round, which cancels slow drift.
func (s series) less(other series) series {
	differences := make(series, len(s))
	for i, run := range s {
		differences[i] = figures{}
		for name, value := range run {
			differences[i][name] = value - other[i][name]
		}
	}
	return differences
}

// spread shows the median with the least and the greatest value.
func (s series) spread(name string) string {
	values := s.sorted(name)
	return fmt.Sprintf("%.1f (%.1f to %.1f)", s.median(name), values[0], values[len(values)-1])
}

// interleave runs the contenders in turn, so that drift in the machine touches all alike. The
// order rotates, and a first round, which builds the collector and warms caches, is left out.
func (s *session) interleave(contenders ...contender) ([]series, error) {
	return s.takeTurns(1, contenders...)
}

// takeTurns is interleave with a given number of rounds to leave out.
func (s *session) takeTurns(warmUps int, contenders ...contender) ([]series, error) {
	all := make([]series, len(contenders))
	for round := range warmUps + s.rounds {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			run, err := s.inEmptyFolder(contenders[i])
			if err != nil {
				return nil, err
			}
			if round >= warmUps {
				all[i] = append(all[i], run)
			}
		}
	}
	return all, nil
}

func (s *session) inEmptyFolder(run contender) (figures, error) {
	dir, err := os.MkdirTemp(s.scratch, "run-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	return run(dir)
}

// atMost prints a figure beside its target, and says whether it meets it.
func atMost(what string, got, target float64) bool {
	met, verdict := got <= target, "met"
	if !met {
		verdict = "MISSED"
	}
	fmt.Printf("%s: %.3g, target at most %.3g: %s\n", what, got, target, verdict)
	return met
}
