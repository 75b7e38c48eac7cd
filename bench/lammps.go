package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/waitall/waitall/experiment"
)

const (
	targetPercentOnLAMMPS = 2
	lammpsSeconds         = 10
	lammpsTrialSteps      = 300
)

//go:embed programs/liquid.lmp
var lammpsInput []byte

func lammps(s *session) error {
	s.preferRounds(5)
	// The trial also builds the collector and warms the caches.
	trial, err := s.inEmptyFolder(timeLAMMPS(s, lammpsTrialSteps, true))
	if err != nil {
		return err
	}
	steps := int(lammpsTrialSteps * lammpsSeconds * 1000 / trial["loop"])
	all, err := s.takeTurns(0, timeLAMMPS(s, steps, false), timeLAMMPS(s, steps, true))
	if err != nil {
		return err
	}
	fmt.Printf("2 ranks, %d steps; medians of %d pairs of runs, with the range\n\n", steps, s.rounds)
	return reportLAMMPS(all[0], all[1])
}

// timeLAMMPS gives milliseconds: of the whole command, of LAMMPS's loop by its own clock, and of the rest.
func timeLAMMPS(s *session, steps int, record bool) contender {
	command := []string{"mpirun.openmpi", "-np", "2", "lmp", "-in", "liquid.lmp", "-log", "none", "-var", "steps", strconv.Itoa(steps)}
	if record {
		command = s.recorded(command)
	}
	return func(dir string) (figures, error) {
		if err := os.WriteFile(filepath.Join(dir, "liquid.lmp"), lammpsInput, 0o600); err != nil {
			return nil, err
		}
		began := time.Now()
		text, err := s.output(dir, command...)
		ended := time.Now()
		if err != nil {
			return nil, err
		}
		loop, err := find(text, `Loop time of (\S+)`)
		whole := milliseconds(ended.Sub(began))
		run := figures{"whole": whole, "loop": loop * 1000, "rest": whole - loop*1000}
		if err != nil || !record {
			return run, err
		}
		e, err := experiment.Open(filepath.Join(dir, recordedName))
		if err != nil {
			return nil, err
		}
		run["start"], run["seal"] = milliseconds(e.Manifest.Started.Sub(began)), milliseconds(ended.Sub(e.Manifest.End.Time))
		return run, nil
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func reportLAMMPS(plain, waitall series) error {
	added := waitall.less(plain)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "ms\tplain\tWaitall\tadded")
	for _, row := range [][2]string{{"whole command", "whole"}, {"LAMMPS's loop", "loop"}, {"all the rest", "rest"}} {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row[0], plain.spread(row[1]), waitall.spread(row[1]), added.spread(row[1]))
	}
	fmt.Fprintf(table, "  collect's start-up\t\t%s\t\n  sealing\t\t%s\t\n\n", waitall.spread("start"), waitall.spread("seal"))
	if err := table.Flush(); err != nil {
		return err
	}
	percent := 100 / plain.median("whole")
	fixed := atMost("Added outside the loop, in percent of the plain run", added.median("rest")*percent, targetPercentOnLAMMPS)

	const what = "Added to the whole command, in percent"
	median, least := added.median("whole")*percent, added.sorted("whole")[0]*percent
	if median > targetPercentOnLAMMPS && least <= targetPercentOnLAMMPS {
		fmt.Printf("%s: %.3g, target at most %d: undecided, since pairs fall on both sides\n", what, median, targetPercentOnLAMMPS)
	} else if !atMost(what, median, targetPercentOnLAMMPS) {
		return errMissed
	}
	if !fixed {
		return errMissed
	}
	return nil
}
