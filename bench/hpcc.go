package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"
)

const targetShareOfEZTraceOnHPCC = 0.5

//go:embed programs/hpccinf.txt
var hpccInput []byte

func hpcc(s *session) error {
	s.preferRounds(3)
	launcher := []string{"mpirun.openmpi", "-np", "2"}
	all, err := s.interleave(
		timeHPCC(s, launcher),
		timeHPCC(s, s.recorded(launcher)),
		timeHPCC(s, slices.Concat(launcher, []string{"eztrace", "-t", "openmpi"})))
	if err != nil {
		return err
	}
	return reportHPCC(all[0], all[1], all[2])
}

// timeHPCC times the whole command, so sealing and writing a trace count.
func timeHPCC(s *session, launcher []string) contender {
	return func(dir string) (figures, error) {
		if err := os.WriteFile(filepath.Join(dir, "hpccinf.txt"), hpccInput, 0o600); err != nil {
			return nil, err
		}
		began := time.Now()
		if _, err := s.output(dir, slices.Concat(launcher, []string{"hpcc"})...); err != nil {
			return nil, err
		}
		elapsed := time.Since(began)
		verdict, err := os.ReadFile(filepath.Join(dir, "hpccoutf.txt"))
		if err != nil {
			return nil, err
		}
		if !bytes.Contains(verdict, []byte("\nSuccess=1\n")) {
			return nil, fmt.Errorf("hpcc failed its own checks under %q", launcher)
		}
		kept, err := treeBytes(dir)
		return figures{"s": elapsed.Seconds(), "MB": kept / 1e6}, err
	}
}

func reportHPCC(plain, waitall, eztrace series) error {
	ours, theirs := waitall.median("s")-plain.median("s"), eztrace.median("s")-plain.median("s")
	fmt.Printf("2 ranks; medians of %d runs, with the range\n\n", len(plain))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tseconds\tadded\tMB kept")
	fmt.Fprintf(table, "plain\t%s\t\t\n", plain.spread("s"))
	fmt.Fprintf(table, "Waitall, sealed\t%s\t%.2f\t%.1f\n", waitall.spread("s"), ours, waitall.median("MB"))
	fmt.Fprintf(table, "EZTrace\t%s\t%.2f\t%.1f\n\n", eztrace.spread("s"), theirs, eztrace.median("MB"))
	if err := table.Flush(); err != nil {
		return err
	}
	if theirs <= 0 {
		return errors.New("EZTrace added no time, so the machine is too noisy to compare on")
	}
	if !atMost("Added wall time, as a share of EZTrace's", ours/theirs, targetShareOfEZTraceOnHPCC) {
		return errMissed
	}
	return nil
}
