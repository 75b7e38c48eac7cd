package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	largeRuns    = flag.String("large.runs", "", "measure only the large runs whose names match this `regexp`")
	largeReports = flag.String("large.reports", "", "measure only the reports that match this `regexp`")
	largeKeep    = flag.String("large.keep", "", "keep the large experiments in this `folder`, and use those that it has")
)

const (
	targetLargeMiB = 256
	// targetLargeGrowth allows for sorting, and for caches that hold the smaller run alone.
	targetLargeGrowth = 15
	// shortestMs is the least that a time counts for, since starting a process is noisier than that.
	shortestMs = 20

	waitsReport = "-metrics mpiwait:mpidelay:critpath -functions"
)

// A largeRun is large in one way. Its sizes are a tenth of the work, and all of it.
type largeRun struct {
	name  string
	sizes [2]int
	// source is under bench/programs. In command, {size}, {program} and {experiment} are replaced.
	source, command string
	reports         []string
}

const (
	onOpenMPI = "collect -o {experiment} -- mpirun.openmpi -np 2 {program} "
	simulated = "collect -o {experiment} -np "
)

var allLargeRuns = []largeRun{
	{"stacks", [2]int{10_000, 100_000}, "large.c", onOpenMPI + "stacks {size}", []string{"-functions", "-html FILE"}},
	{"recursion", [2]int{1000, 10_000}, "large.c", onOpenMPI + "recursion {size}", []string{"-html FILE"}},
	{"recursion-simulated", [2]int{1000, 10_000}, "large", simulated + "2 -- {program} -way recursion -size {size}", []string{"-html FILE"}},
	{"communicators", [2]int{100_000, 1_000_000}, "large.c", onOpenMPI + "communicators {size}", []string{"-functions", "-diagnose"}},
	{"messages", [2]int{200_000, 2_000_000}, "large", simulated + "4 -- {program} -way messages -size {size}", []string{"-messages"}},
	{"pairs", [2]int{316, 1000}, "large", simulated + "{size} -- {program} -way pairs", []string{"-matrix", "-html FILE"}},
	{"pairs-posted", [2]int{316, 1000}, "large", simulated + "{size} -- {program} -way posted", []string{"-matrix", "-html FILE"}},
	{"ranks", [2]int{3000, 30_000}, "halo", simulated + "{size} -- {program} -steps 20", []string{"-diagnose", "-html FILE"}},
	{"calls", [2]int{10_000_000, 100_000_000}, "calls", "{program} -o {experiment} -calls {size}",
		[]string{waitsReport, "-verify", "-diagnose", "-efficiency", "-html FILE", "-perfetto FILE"}},
}

func large(s *session) error {
	s.preferRounds(1)
	runs, runsErr := regexp.Compile(*largeRuns)
	reports, reportsErr := regexp.Compile(*largeReports)
	folder, folderErr := filepath.Abs(cmp.Or(*largeKeep, s.scratch))
	if err := errors.Join(runsErr, reportsErr, folderErr, os.MkdirAll(folder, 0o777)); err != nil {
		return err
	}
	// The first run builds the collector, which the timed ones then need not.
	if _, err := allLargeRuns[0].record(s, 1, filepath.Join(s.scratch, "first.er")); err != nil {
		return err
	}
	fmt.Printf("At a tenth of the work and at all of it. The targets: at most %d MiB, and at most %d times the time and memory\n\n",
		targetLargeMiB, targetLargeGrowth)
	fmt.Printf("%-20s %-12s %19s %15s\n", "run", "command", "seconds", "peak MiB")
	var outcome error
	for _, run := range allLargeRuns {
		if !runs.MatchString(run.name) {
			continue
		}
		if err := run.measure(s, folder, reports); errors.Is(err, errMissed) {
			outcome = err
		} else if err != nil {
			return err
		}
	}
	return outcome
}

func (r largeRun) measure(s *session, folder string, reports *regexp.Regexp) (outcome error) {
	var paths [2]string
	var recorded [2]series
	for i, size := range r.sizes {
		paths[i] = filepath.Join(folder, fmt.Sprintf("%s-%d.er", r.name, size))
		if _, err := os.Stat(paths[i]); err != nil {
			run, err := r.record(s, size, paths[i])
			if err != nil {
				return err
			}
			recorded[i] = series{run}
		}
	}
	if recorded[0] != nil && recorded[1] != nil {
		outcome = r.judge("collect", recorded[0], recorded[1])
	}
	for _, report := range r.reports {
		if !reports.MatchString(report) {
			continue
		}
		command := append([]string{s.product("erprint")}, strings.Fields(report)...)
		all, err := s.takeTurns(0, timeQuietly(slices.Concat(command, paths[:1])...), timeQuietly(slices.Concat(command, paths[1:])...))
		if err != nil {
			return err
		}
		outcome = cmp.Or(r.judge(command[1], all[0], all[1]), outcome)
	}
	return outcome
}

// record gives the time of the whole command, and the memory of collect alone.
func (r largeRun) record(s *session, size int, path string) (figures, error) {
	program, err := s.compile("bench/programs/" + r.source)
	if err != nil {
		return nil, err
	}
	values := map[string]string{"collect": s.product("collect"), "{size}": strconv.Itoa(size), "{program}": program, "{experiment}": path}
	command := []string{"sh", "-c", watchPeak, "sh"}
	for word := range strings.FieldsSeq(r.command) {
		command = append(command, cmp.Or(values[word], word))
	}
	began := time.Now()
	text, err := s.output(s.scratch, command...)
	if err != nil {
		return nil, err
	}
	peak, err := find(text, `collect_VmHWM: (\d+)`)
	return figures{"ms": time.Since(began).Seconds() * 1000, "MiB": peak / 1024}, err
}

func (r largeRun) judge(command string, tenth, whole series) (outcome error) {
	verdict := "met"
	if whole.median("MiB") > min(targetLargeMiB, targetLargeGrowth*tenth.median("MiB")) ||
		whole.median("ms") > targetLargeGrowth*max(tenth.median("ms"), shortestMs) {
		verdict, outcome = "MISSED", errMissed
	}
	fmt.Printf("%-20s %-12s %9.2f %9.2f %7.0f %7.0f   %s\n", r.name, command,
		tenth.median("ms")/1000, whole.median("ms")/1000, tenth.median("MiB"), whole.median("MiB"), verdict)
	return outcome
}
