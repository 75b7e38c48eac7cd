// Bench measures Waitall beside its peers. Run it with `make bench`, on an idle machine.
// It fails if a benchmark misses its target. docs/internals/performance.md gives the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// A benchmark prints its figures, and returns errMissed if one is outside its target.
type benchmark struct {
	name, about string
	run         func(*session) error
}

var benchmarks = []benchmark{
	{"callcost", "time and bytes that recording adds to an MPI call, beside EZTrace", callCost},
	{"shapes", "time added to a call by deep stacks, many stacks and threads, beside the simple case", shapes},
	{"python", "time that recording adds to a call through mpi4py", pythonCallCost},
	{"openmp", "time that recording adds to an empty parallel region", regionCost},
	{"watcher", "CPU time that watching for blocked threads takes", watcherCost},
	{"lammps", "time that recording and sealing add to LAMMPS", lammps},
	{"gromacs", "the same for GROMACS with MPI and OpenMP", gromacs},
	{"hpcc", "wall time that recording adds to HPC Challenge, beside EZTrace", hpcc},
	{"simulator", "memory and speed of the simulated runtime, beside Open MPI", simulator},
	{"analysis", "speed and memory of finding waits, delays and the critical path, beside otf2-print --silent", analysis},
	{"predictions", "error of predicted speed-ups and balancing, against runs that make the change", predictions},
	{"latency", "error of predictions for LAMMPS on a slower link; needs root", latency},
	{"predicting", "time of predictions, beside that of finding waits", predictionSpeed},
	{"reading", "speed of a counting report, beside otf2-print --silent", reading},
	{"indexing", "speed of -index under a launcher on two cores, beside one", indexing},
	{"scale", "time and memory at 10 and 100 million calls", scale},
	{"large", "time and memory of runs with many stacks, communicators, messages, ranks or calls", large},
}

const usualRounds = 9

var errMissed = errors.New("missed a target")

func main() {
	pattern := flag.String("run", "", "run only the benchmarks whose names match this `regexp`")
	list := flag.Bool("list", false, "list the benchmarks")
	rounds := flag.Int("rounds", 0, "timed runs of each contender (default: what suits each benchmark)")
	bin := flag.String("bin", "bin", "the `folder` that holds collect and erprint")
	flag.Parse()
	if *list {
		for _, b := range benchmarks {
			fmt.Printf("%-12s %s\n", b.name, b.about)
		}
		return
	}
	if err := runMatching(*pattern, *bin, *rounds); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runMatching(pattern, bin string, rounds int) error {
	selected, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	if rounds < 0 {
		return errors.New("-rounds must not be negative")
	}
	if bin, err = filepath.Abs(bin); err != nil {
		return err
	}
	var outcomes []error
	for _, b := range benchmarks {
		if selected.MatchString(b.name) {
			fmt.Printf("\n== %s: %s\n", b.name, b.about)
			outcomes = append(outcomes, runInScratch(b, session{bin: bin, rounds: cmp.Or(rounds, usualRounds), roundsGiven: rounds > 0}))
		}
	}
	if outcomes == nil {
		return fmt.Errorf("no benchmark matches %q; -list names them", pattern)
	}
	return errors.Join(outcomes...)
}

func runInScratch(b benchmark, s session) (err error) {
	if s.scratch, err = os.MkdirTemp("", "waitall-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.scratch)
	if err := b.run(&s); err != nil {
		return fmt.Errorf("%s: %w", b.name, err)
	}
	return nil
}
