package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

const (
	targetPercentPlanted, targetPercentOnDrop  = 5, 15
	targetPredictMultiple, targetGainsMultiple = 2, 5
)

// A trial is a prediction from one command's run, and the command that makes the change.
type trial struct {
	changes string
	changed []string
}

// lengths records a command, and gives its length as "measured", and as predicted under each change.
func (s *session) lengths(command []string, changes ...string) contender {
	return func(dir string) (figures, error) {
		_, err := s.output(dir, command...)
		run := figures{}
		for _, change := range append(changes, "none") {
			text, reportErr := s.output(dir, s.product("erprint"), "-printmode", "csv", "-assume", change, "-predict", recordedName)
			predicted, findErr := find(text, `predicted,(\S+)`)
			run[change], err = predicted, errors.Join(err, reportErr, findErr)
		}
		run["measured"] = run["none"]
		return run, err
	}
}

// judgeTrials takes commands that record.
func (s *session) judgeTrials(base []string, target float64, trials ...trial) (outcome error) {
	var changes []string
	var changed []contender
	for _, t := range trials {
		changes, changed = append(changes, t.changes), append(changed, s.lengths(t.changed))
	}
	all, err := s.takeTurns(0, append(changed, s.lengths(base, changes...))...)
	if err != nil {
		return err
	}
	before := all[len(trials)]
	for i, t := range trials {
		predicted, measured := before.median(t.changes), all[i].median("measured")
		what := fmt.Sprintf("%s: from %.3f s, predicted %.3f, ran %.3f; percent off", t.changes, before.median("measured"), predicted, measured)
		if !atMost(what, 100*math.Abs(predicted/measured-1), target) {
			outcome = errMissed
		}
	}
	return outcome
}

func predictions(s *session) error {
	s.preferRounds(3)
	program, err := s.compile("bench/programs/planted.c")
	input, inputErr := filepath.Abs("bench/programs/drop.lmp")
	if err := errors.Join(err, inputErr); err != nil {
		return err
	}
	launch := func(args ...string) []string {
		return s.recorded(slices.Concat([]string{"mpirun.openmpi", "-np", "2"}, args))
	}
	drop := func(even string) []string { return launch("lmp", "-in", input, "-log", "none", "-var", "even", even) }
	return errors.Join(
		s.judgeTrials(launch(program), targetPercentPlanted, trial{"speedup:forces=4", launch(program, "4")}, trial{"balance:forces", launch(program, "1", "1")}),
		s.judgeTrials(drop("0"), targetPercentOnDrop, trial{"balance:Verlet::run", drop("1")}))
}

func predictionSpeed(s *session) error {
	s.preferRounds(5)
	program, err := s.compile("bench/programs/uneven.c")
	if err != nil {
		return err
	}
	waits, err := analyseUneven(s, program, manyCalls)
	if err != nil {
		return err
	}
	report := func(commands string) contender {
		return timeQuietly(slices.Concat([]string{s.product("erprint")}, strings.Fields(commands), []string{s.unevenPath(manyCalls)})...)
	}
	all, err := s.takeTurns(0, waits, report("-assume latency=+1us -predict"), report("-assume speedup:main=2 -predict"), report("-gains"))
	if err != nil {
		return err
	}
	var outcome error
	for i, what := range []string{"A network", "A faster function", "-gains"} {
		target := []float64{targetPredictMultiple, targetPredictMultiple, targetGainsMultiple}[i]
		if !atMost(fmt.Sprintf("%s, in %.0f MiB, as a multiple of the time for waits", what, all[i+1].median("MiB")), all[i+1].median("ms")/all[0].median("ms"), target) {
			outcome = errMissed
		}
	}
	return outcome
}
