package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

const (
	targetMultipleOfOTF2Print = 1
	targetTenfoldSlowdown     = 12
	// targetMemoryPerCall allows for the noise in two peaks, and for buffers that only the longer run fills.
	targetMemoryPerCall = 8

	unevenSteps        = 10_000
	unevenCallsPerStep = 2 * 6 // of both ranks
	fewCalls           = unevenSteps * unevenCallsPerStep
	manyCalls          = 10 * fewCalls
)

func analysis(s *session) error {
	program, err := s.compile("bench/programs/uneven.c")
	if err != nil {
		return err
	}
	small, smallErr := analyseUneven(s, program, fewCalls)
	large, largeErr := analyseUneven(s, program, manyCalls)
	peer, peerErr := readUneven(s, program, manyCalls)
	if err := errors.Join(smallErr, largeErr, peerErr); err != nil {
		return err
	}
	all, err := s.takeTurns(0, small, large, peer) // the files were just written, so they are cached
	if err != nil {
		return err
	}
	return reportAnalysis(all[0], all[1], all[2])
}

func (s *session) unevenPath(calls int) string {
	return filepath.Join(s.scratch, strconv.Itoa(calls)+".er")
}

// analyseUneven records the program once, and returns the contender that analyses it.
func analyseUneven(s *session, program string, calls int) (contender, error) {
	steps := strconv.Itoa(calls / unevenCallsPerStep)
	path := s.unevenPath(calls)
	if _, err := s.output(s.scratch, s.product("collect"), "-o", path, "--", "mpirun.openmpi", "-np", "2", program, steps); err != nil {
		return nil, err
	}
	recorded, callsErr := s.total(path, "e.mpicalls")
	waited, waitErr := s.total(path, "e.mpiwait")
	if err := errors.Join(callsErr, waitErr); err != nil {
		return nil, err
	}
	if recorded < float64(calls) || waited == 0 {
		return nil, fmt.Errorf("the experiment has %.0f of %d calls, and %g s of waiting", recorded, calls, waited)
	}
	return timeQuietly(s.product("erprint"), "-metrics", "mpiwait:mpidelay:critpath", "-functions", path), nil
}

// readUneven traces the program once with EZTrace, and returns the contender that reads the trace.
func readUneven(s *session, program string, calls int) (contender, error) {
	steps := strconv.Itoa(calls / unevenCallsPerStep)
	_, err := s.output(s.scratch, "mpirun.openmpi", "-np", "2", "eztrace", "-t", "openmpi", program, steps)
	return timeQuietly("otf2-print", "--silent", filepath.Join(program+"_trace", "eztrace_log.otf2")), err
}

// timeQuietly measures a command whose output goes to the null device.
func timeQuietly(args ...string) contender {
	return func(dir string) (figures, error) {
		ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
		defer cancel()
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Dir, cmd.Stderr = dir, &stderr
		began := time.Now()
		if err := cmd.Run(); err != nil {
			return nil, fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, &stderr)
		}
		run := figures{"ms": time.Since(began).Seconds() * 1000}
		if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
			run["MiB"] = float64(usage.Maxrss) / 1024
		}
		return run, nil
	}
}

func reportAnalysis(small, large, peer series) error {
	fmt.Printf("2 ranks; medians of %d runs, with the range\n\n", len(small))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tcalls\tms\tmillion calls a second\tpeak MiB")
	row := func(name string, calls float64, runs series) {
		fmt.Fprintf(table, "%s\t%.0f\t%s\t%.2f\t%s\n", name, calls, runs.spread("ms"), calls/runs.median("ms")/1000, runs.spread("MiB"))
	}
	row("erprint", fewCalls, small)
	row("erprint", manyCalls, large)
	row("otf2-print --silent", manyCalls, peer)
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Println()
	bounded := atMost("Bytes of memory for each further call", (large.median("MiB")-small.median("MiB"))*(1<<20)/(manyCalls-fewCalls), targetMemoryPerCall)
	fast := atMost("Time a call, as a multiple of otf2-print's", large.median("ms")/peer.median("ms"), targetMultipleOfOTF2Print)
	scales := atMost("Time for ten times the calls, as a multiple", large.median("ms")/small.median("ms"), targetTenfoldSlowdown)
	if !bounded || !fast || !scales {
		return errMissed
	}
	return nil
}
