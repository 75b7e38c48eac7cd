// Bench measures Waitall beside its peers. Run it with `make bench`, on an idle machine.
// It fails if a benchmark misses its target. docs/performance.md gives the method.
package main

import (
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
	{"hpcc", "wall time that recording adds to HPC Challenge, beside EZTrace", hpcc},
	{"simulator", "memory and speed of the simulated runtime, beside Open MPI", simulator},
	{"analysis", "speed and memory of finding waits, delays and the critical path, beside otf2-print", analysis},
}

var errMissed = errors.New("missed a target")

func main() {
	pattern := flag.String("run", "", "run only the benchmarks whose names match this `regexp`")
	list := flag.Bool("list", false, "list the benchmarks")
	rounds := flag.Int("rounds", 9, "timed runs of each contender")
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
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if bin, err = filepath.Abs(bin); err != nil {
		return err
	}
	var outcomes []error
	for _, b := range benchmarks {
		if selected.MatchString(b.name) {
			fmt.Printf("\n== %s: %s\n", b.name, b.about)
			outcomes = append(outcomes, runInScratch(b, session{bin: bin, rounds: rounds}))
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
