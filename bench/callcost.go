package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
)

const ownCallCostSource = "bench/programs/callcost.c"

var (
	oneRank = []string{"mpirun.openmpi", "--bind-to", "none", "-np", "1"}

	callCostSource = flag.String("callcost.source", ownCallCostSource, "a C `file` that prints \"ns_per_call X\"")
	callCostArgs   = flag.String("callcost.args", "", "its `arguments`; ours takes -n iterations, -d frames, -s stacks, -t threads")
)

const (
	targetShareOfEZTrace = 1.0 / 7
	targetShareOfTrace   = 1.0 / 10
	targetBytesPerCall   = 12

	// Every contender is launched through this script. It sizes the raw logs, reserved space
	// included, once the job has ended and before collect seals them.
	launchAndSize = `"$@" && echo raw_bytes $(cat ` + recordedName + `/logs/*.log 2>/dev/null | wc -c)`
)

func callCost(s *session) error {
	s.preferRounds(21)
	program, err := s.compile(*callCostSource)
	if err != nil {
		return err
	}
	launcher := append([]string{"sh", "-c", launchAndSize, "sh"}, oneRank...)
	target := append([]string{program}, strings.Fields(*callCostArgs)...)
	plain := func(dir string) (figures, error) { return timeCalls(s, dir, slices.Concat(launcher, target)) }
	waitall := func(dir string) (figures, error) {
		run, err := timeCalls(s, dir, s.recorded(slices.Concat(launcher, target)))
		if err == nil {
			run["calls"], err = s.total(filepath.Join(dir, recordedName), "e.mpicalls")
		}
		if err == nil && (run["calls"] == 0 || run["raw"] == 0) {
			err = errors.New("collect recorded nothing")
		}
		return run, err
	}
	eztrace := func(dir string) (figures, error) {
		return timeCalls(s, dir, slices.Concat(launcher, []string{"eztrace", "-t", "openmpi"}, target))
	}
	all, err := s.interleave(plain, waitall, eztrace)
	if err != nil {
		return err
	}
	return reportCallCost(all[0], all[1], all[2])
}

func timeCalls(s *session, dir string, command []string) (figures, error) {
	text, err := s.output(dir, command...)
	if err != nil {
		return nil, err
	}
	ns, nsErr := find(text, `ns_per_call (\S+)`)
	raw, rawErr := find(text, `raw_bytes (\d+)`)
	kept, keptErr := treeBytes(dir)
	return figures{"ns": ns, "raw": raw, "kept": kept}, errors.Join(nsErr, rawErr, keptErr)
}

func reportCallCost(plain, waitall, eztrace series) error {
	calls := waitall.median("calls")
	ours, theirs := waitall.less(plain).median("ns"), eztrace.less(plain).median("ns")
	written, trace := waitall.median("raw")/calls, eztrace.median("kept")/calls

	fmt.Printf("%.0f calls a run; medians of %d runs, with the range\n\n", calls, len(plain))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tns a call\tns added\tbytes a call, written\tkept")
	fmt.Fprintf(table, "plain\t%s\t\t\t\n", plain.spread("ns"))
	fmt.Fprintf(table, "Waitall, full stacks\t%s\t%.1f\t%.2f\t%.2f\n", waitall.spread("ns"), ours, written, waitall.median("kept")/calls)
	fmt.Fprintf(table, "EZTrace, no stacks\t%s\t%.1f\t%.2f\t%.2f\n\n", eztrace.spread("ns"), theirs, trace, trace)
	if err := table.Flush(); err != nil {
		return err
	}
	if theirs <= 0 {
		return errors.New("EZTrace added no time, so the machine is too noisy to compare on")
	}
	quick := atMost("Added time, as a share of EZTrace's", ours/theirs, targetShareOfEZTrace)
	small := atMost("Bytes written a call", written, targetBytesPerCall)
	sealed := atMost("Sealed size, as a share of EZTrace's trace", waitall.median("kept")/eztrace.median("kept"), targetShareOfTrace)
	if !quick || !small || !sealed {
		return errMissed
	}
	return nil
}
