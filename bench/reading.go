package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"text/tabwriter"
)

const (
	targetShareOfSilentOTF2Print = 0.15

	// One iteration of callcost.c.
	callsPerIteration, sendsPerIteration = 9, 4
	readingIterations                    = 200_000
)

// oneRankOf is the command that runs callcost.c, behind any wrapper.
func oneRankOf(program string, iterations int, wrapper ...string) []string {
	return slices.Concat([]string{"mpirun.openmpi", "--bind-to", "none", "-np", "1"}, wrapper, []string{program, "-n", strconv.Itoa(iterations)})
}

// countSends checks an experiment of callcost.c against arithmetic, and returns the contender that reports on it.
func countSends(s *session, path string, iterations int) (contender, error) {
	sent, err := s.total(path, "e.mpisend")
	if want := float64(iterations * sendsPerIteration); err == nil && sent != want {
		err = fmt.Errorf("%s has %.0f of %.0f sends", path, sent, want)
	}
	return timeQuietly(s.product("erprint"), "-metrics", "mpisend", path), err
}

func reading(s *session) error {
	program, err := s.compile("bench/programs/callcost.c")
	if err != nil {
		return err
	}
	plain, indexed := filepath.Join(s.scratch, "plain.er"), filepath.Join(s.scratch, "indexed.er")
	for _, command := range [][]string{
		append([]string{s.product("collect"), "-o", plain, "--"}, oneRankOf(program, readingIterations)...),
		oneRankOf(program, readingIterations, "eztrace", "-t", "openmpi"),
		{"cp", "-r", plain, indexed},
		{s.product("erprint"), "-index", indexed},
	} {
		if _, err := s.output(s.scratch, command...); err != nil {
			return err
		}
	}
	fromLog, logErr := countSends(s, plain, readingIterations)
	fromIndex, indexErr := countSends(s, indexed, readingIterations)
	if err := errors.Join(logErr, indexErr); err != nil {
		return err
	}
	all, err := s.interleave(fromLog, fromIndex, timeQuietly("otf2-print", "--silent", filepath.Join(program+"_trace", "eztrace_log.otf2")))
	if err != nil {
		return err
	}
	fmt.Printf("%d calls of one rank; medians of %d runs, with the range\n\n", readingIterations*callsPerIteration, s.rounds)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tms\tpeak MiB")
	for i, name := range []string{"erprint -metrics mpisend", "the same, indexed", "otf2-print --silent"} {
		fmt.Fprintf(table, "%s\t%s\t%s\n", name, all[i].spread("ms"), all[i].spread("MiB"))
	}
	fmt.Fprintln(table)
	if err := table.Flush(); err != nil {
		return err
	}
	if !atMost("Time with no index, as a share of otf2-print's", all[0].median("ms")/all[2].median("ms"), targetShareOfSilentOTF2Print) {
		return errMissed
	}
	return nil
}
