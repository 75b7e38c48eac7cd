package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/waitall/waitall/experiment"
)

const (
	targetPercentOnApplications = 1
	applicationSeconds          = 10
	trialSteps                  = 100
)

// An application's command ends in its option for the number of steps. It writes the seconds of its loop to run.log.
type application struct {
	command     []string
	loopPattern string
}

func lammps(s *session) error {
	input, err := filepath.Abs("bench/programs/liquid.lmp")
	if err != nil {
		return err
	}
	return application{[]string{"mpirun.openmpi", "-np", "2", "lmp", "-in", input, "-log", "run.log", "-var", "steps"}, `Loop time of (\S+)`}.measure(s)
}

// gromacs has four threads, which do not spin, since a machine may have only two cores.
func gromacs(s *session) error {
	script, err := filepath.Abs("bench/programs/water.sh")
	if err != nil {
		return err
	}
	if _, err := s.output(s.scratch, "sh", script); err != nil {
		return err
	}
	launcher := strings.Fields("mpirun.openmpi -np 2 --bind-to none --mca mpi_yield_when_idle 1 -x OMP_WAIT_POLICY=passive")
	command := append(launcher, "gmx_mpi", "mdrun", "-ntomp", "2", "-noconfout", "-g", "run.log", "-s", filepath.Join(s.scratch, "topol.tpr"), "-nsteps")
	return application{command, ` *Time: +\S+ +(\S+)`}.measure(s)
}

// measure adds up two parts, since elapsed times vary by far more than is added to them.
func (a application) measure(s *session) error {
	s.preferRounds(5)
	withSteps := func(steps int) []string {
		return append(a.command[:len(a.command):len(a.command)], strconv.Itoa(steps))
	}
	// The trial also builds the collector and warms the caches.
	trial, err := s.inEmptyFolder(a.time(s, withSteps(trialSteps), true))
	if err != nil {
		return err
	}
	command := withSteps(int(trialSteps * applicationSeconds * 1000 / trial["loop"]))
	all, err := s.takeTurns(0, a.time(s, command, false), a.time(s, command, true))
	if err != nil {
		return err
	}
	sampled, err := s.inEmptyFolder(collectorsShare(s, command))
	if err != nil {
		return err
	}
	fmt.Printf("%s steps; medians of %d pairs of runs, with the range\n\n", command[len(command)-1], s.rounds)
	return reportApplication(all[0], all[1], sampled)
}

// time gives milliseconds: of the whole command, of the loop by the application's own clock, and of the rest.
func (a application) time(s *session, command []string, record bool) contender {
	if record {
		command = s.recorded(command)
	}
	return func(dir string) (figures, error) {
		began := time.Now()
		_, err := s.output(dir, command...)
		ended := time.Now()
		if err != nil {
			return nil, err
		}
		text, err := os.ReadFile(filepath.Join(dir, "run.log"))
		if err != nil {
			return nil, err
		}
		loop, err := find(string(text), a.loopPattern)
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

// collectorsShare gives the percentages of a recorded run's CPU samples that fall in the collector's code, and on its watcher's thread.
func collectorsShare(s *session, command []string) contender {
	return func(dir string) (figures, error) {
		if _, err := s.output(dir, append(strings.Fields("perf record -o perf.data -e cpu-clock -F 2000 --"), s.recorded(command)...)...); err != nil {
			return nil, err
		}
		text, err := s.output(dir, "perf", "script", "-i", "perf.data", "-F", "comm,ip,dso")
		run, each := figures{}, 100/float64(strings.Count(text, "\n"))
		for sample := range strings.Lines(text) {
			if strings.HasPrefix(strings.TrimSpace(sample), "waitall ") {
				run["watcher"] += each
			} else if strings.Contains(sample, s.cache()) {
				run["code"] += each
			}
		}
		return run, err
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func reportApplication(plain, waitall series, sampled figures) error {
	added := waitall.less(plain)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "ms\tplain\tWaitall\tadded")
	for _, row := range [][2]string{{"whole command", "whole"}, {"the loop", "loop"}, {"all the rest", "rest"}} {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row[0], plain.spread(row[1]), waitall.spread(row[1]), added.spread(row[1]))
	}
	fmt.Fprintf(table, "  collect's start-up\t\t%s\t\n  sealing\t\t%s\t\n\n", waitall.spread("start"), waitall.spread("seal"))
	if err := table.Flush(); err != nil {
		return err
	}
	outside := 100 * added.median("rest") / plain.median("whole")
	fmt.Printf("Outside the loop %.2f%%; of CPU samples, the collector's code %.2f%% and its watcher %.2f%%\n", outside, sampled["code"], sampled["watcher"])
	if !atMost("Their sum, in percent", outside+sampled["code"]+sampled["watcher"], targetPercentOnApplications) {
		return errMissed
	}
	return nil
}
