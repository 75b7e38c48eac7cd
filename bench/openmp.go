package main

import (
	"fmt"
	"path/filepath"
)

const targetNanosecondsPerRegion = 100

func regionCost(s *session) error {
	s.preferRounds(21)
	var missed error
	for _, runtime := range []struct{ name, compiler string }{{"libgomp", "gcc"}, {"libomp", "clang"}} {
		program := filepath.Join(s.scratch, "regions-"+runtime.name)
		if _, err := s.output(".", runtime.compiler, "-O2", "-g", "-Wall", "-Wextra", "-fopenmp", "bench/programs/regions.c", "-o", program); err != nil {
			return err
		}
		all, err := s.interleave(timePerRegion(s, []string{program}), timePerRegion(s, s.recorded([]string{program})))
		if err != nil {
			return err
		}
		plain, recorded := all[0], all[1]
		fmt.Printf("%s: ns a region; medians of %d runs, with the range\n\n", runtime.name, len(plain))
		fmt.Printf("plain      %s\nrecorded   %s\n\n", plain.spread("ns"), recorded.spread("ns"))
		if !atMost("Added ns a region on "+runtime.name, recorded.less(plain).median("ns"), targetNanosecondsPerRegion) {
			missed = errMissed
		}
	}
	return missed
}

func timePerRegion(s *session, command []string) contender {
	return func(dir string) (figures, error) {
		text, err := s.output(dir, command...)
		if err != nil {
			return nil, err
		}
		ns, err := find(text, `ns_per_region (\S+)`)
		return figures{"ns": ns}, err
	}
}
