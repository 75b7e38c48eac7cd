package main

import (
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"strconv"
	"text/tabwriter"
	"time"
)

const (
	targetPeakMiB         = 1024
	targetSlowdownAtScale = 2
	targetShareOfOpenMPI  = 1
)

// haloRun is one size of the exchange in programs/halo.
type haloRun struct{ ranks, steps int }

var (
	smallHalo = haloRun{ranks: 100, steps: 1000}
	largeHalo = haloRun{ranks: 10_000, steps: 10}
	peerHalo  = haloRun{ranks: 64, steps: 200}
)

// messages counts the edges, and the messages inside the allreduce. Recursive doubling has a round for
// each bit among a power of two of the ranks, and two messages for each rank beyond those.
func (h haloRun) messages() float64 {
	rounds := bits.Len(uint(h.ranks)) - 1
	players := 1 << rounds
	return float64(h.steps * (2*h.ranks + players*rounds + 2*(h.ranks-players)))
}

func simulator(s *session) error {
	s.preferRounds(3)
	inC, err := s.compile("bench/programs/halo.c")
	if err != nil {
		return err
	}
	inGo, err := s.compile("bench/programs/halo")
	if err != nil {
		return err
	}
	all, err := s.takeTurns(0, smallHalo.simulated(s, inGo), largeHalo.simulated(s, inGo), peerHalo.simulated(s, inGo))
	if err != nil {
		return err
	}
	openMPI, err := s.inEmptyFolder(peerHalo.onOpenMPI(s, inC)) // once, since its launch takes seconds
	if err != nil {
		return err
	}
	return reportSimulator(all[0], all[1], all[2], series{openMPI})
}

func (h haloRun) simulated(s *session, program string) contender {
	return func(dir string) (figures, error) {
		run, text, err := h.measure(s, dir,
			s.product("collect"), "-o", "run.er", "-np", strconv.Itoa(h.ranks), "--", program, "-steps", strconv.Itoa(h.steps))
		if err != nil {
			return nil, err
		}
		peak, peakErr := find(text, `peak_kib (\d+)`)
		run["MiB"] = peak / 1024
		calls, err := s.total(filepath.Join(dir, "run.er"), "e.mpicalls")
		const callsPerStep = 6
		if made := float64(callsPerStep * h.ranks * h.steps); err == nil && calls < made {
			err = fmt.Errorf("collect recorded %.0f of the loop's %.0f calls", calls, made)
		}
		return run, errors.Join(peakErr, err)
	}
}

func (h haloRun) onOpenMPI(s *session, program string) contender {
	return func(dir string) (figures, error) {
		run, _, err := h.measure(s, dir, "mpirun.openmpi", "-np", strconv.Itoa(h.ranks), program, strconv.Itoa(h.steps))
		return run, err
	}
}

// measure runs a command, and returns its times and its output.
func (h haloRun) measure(s *session, dir string, command ...string) (figures, string, error) {
	began := time.Now()
	text, err := s.output(dir, command...)
	if err != nil {
		return nil, "", err
	}
	whole := time.Since(began).Seconds()
	seconds, err := find(text, `seconds (\S+)`)
	return figures{"whole": whole, "ns": seconds * 1e9 / h.messages()}, text, err
}

func reportSimulator(small, large, ours, openMPI series) error {
	fmt.Printf("Messages include those inside the allreduce; medians of %d runs, with the range\n\n", len(small))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tranks\tsteps\tns a message\tseconds, whole command\tpeak MiB")
	row := func(name string, h haloRun, runs series, peak string) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%.2f\t%s\n", name, h.ranks, h.steps, runs.spread("ns"), runs.median("whole"), peak)
	}
	row("simulated, recorded", smallHalo, small, small.spread("MiB"))
	row("simulated, recorded", largeHalo, large, large.spread("MiB"))
	row("simulated, recorded", peerHalo, ours, ours.spread("MiB"))
	row("Open MPI, plain", peerHalo, openMPI, "")
	fmt.Fprintln(table)
	if err := table.Flush(); err != nil {
		return err
	}
	fits := atMost("Greatest peak at 10,000 ranks, MiB", large.sorted("MiB")[len(large)-1], targetPeakMiB)
	scales := atMost("Time a message at 10,000 ranks, over that at 100", large.median("ns")/small.median("ns"), targetSlowdownAtScale)
	sooner := atMost("Wall time at 64 ranks, as a share of Open MPI's", ours.median("whole")/openMPI.median("whole"), targetShareOfOpenMPI)
	if !fits || !scales || !sooner {
		return errMissed
	}
	return nil
}
