package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"
)

var scaleCalls = flag.Int("scale.calls", 100_000_000, "MPI `calls` in the larger run; the smaller has a tenth")

const (
	targetReportMB = 200
	// targetGrowthMiB allows for the noise in two processes' peaks. A byte a call would be 86 MiB.
	targetGrowthMiB = 2

	// A process's peak passes to the parent that waits for it, so collect's own takes watching.
	// The launcher ends before sealing begins, and the watcher reads the peak until it is gone.
	watchPeak = `"$@" & pid=$!
while now=$(grep VmHWM /proc/$pid/status 2>/dev/null); do peak=$now; sleep 0.01; done
wait $pid && echo collect_$peak`
)

func scale(s *session) error {
	program, err := s.compile("bench/programs/callcost.c")
	if err != nil {
		return err
	}
	// The first run builds the collector, which the timed ones then need not.
	if _, err := s.output(s.scratch, append([]string{s.product("collect"), "--"}, oneRankOf(program, 1)...)...); err != nil {
		return err
	}
	var sizes [2]figures
	var reports [2]contender
	for i, calls := range []int{*scaleCalls / 10, *scaleCalls} {
		iterations, path := calls/callsPerIteration, filepath.Join(s.scratch, fmt.Sprint(calls, ".er"))
		if sizes[i], err = recordAtScale(s, program, path, iterations); err != nil {
			return err
		}
		if reports[i], err = countSends(s, path, iterations); err != nil {
			return err
		}
	}
	all, err := s.takeTurns(0, reports[:]...)
	if err != nil {
		return err
	}
	for i, runs := range all {
		sizes[i]["report ms"], sizes[i]["report MiB"] = runs.median("ms"), slices.Max(runs.sorted("MiB"))
	}
	return reportScale(sizes[0], sizes[1], s.rounds)
}

// recordAtScale runs the program once plain and once under collect.
func recordAtScale(s *session, program, path string, iterations int) (figures, error) {
	plain, err := s.output(s.scratch, oneRankOf(program, iterations)...)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	recorded, err := s.output(s.scratch, slices.Concat(
		[]string{"sh", "-c", watchPeak, "sh", s.product("collect"), "-o", path, "--"}, oneRankOf(program, iterations))...)
	if err != nil {
		return nil, err
	}
	elapsed := time.Since(began)
	without, withoutErr := find(plain, `peak_kib (\d+)`)
	with, withErr := find(recorded, `peak_kib (\d+)`)
	sealing, sealingErr := find(recorded, `collect_VmHWM: (\d+)`)
	return figures{
		"calls": float64(iterations * callsPerIteration), "collect ms": elapsed.Seconds() * 1000,
		"collect MiB": sealing / 1024, "collector MiB": (with - without) / 1024,
	}, errors.Join(withoutErr, withErr, sealingErr)
}

func reportScale(small, large figures, rounds int) error {
	fmt.Printf("One rank; one recording, and the median time and highest peak of %d reports\n\n", rounds)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	for _, name := range []string{"calls", "collect ms", "collect MiB", "collector MiB", "report ms", "report MiB"} {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\n", name, small[name], large[name])
	}
	fmt.Fprintln(table)
	if err := table.Flush(); err != nil {
		return err
	}
	peakMB := func(name string) float64 { return max(small[name], large[name]) * (1 << 20) / 1e6 }
	if slices.Contains([]bool{
		atMost("Time to record ten times the calls, as a multiple", large["collect ms"]/small["collect ms"], targetTenfoldSlowdown),
		atMost("Time to report them, as a multiple", large["report ms"]/small["report ms"], targetTenfoldSlowdown),
		atMost("Peak MB of a report", peakMB("report MiB"), targetReportMB),
		atMost("Peak MB of collect, sealing included", peakMB("collect MiB"), targetReportMB),
		atMost("Growth of the collector's memory, in MiB", large["collector MiB"]-small["collector MiB"], targetGrowthMiB),
	}, false) {
		return errMissed
	}
	return nil
}
