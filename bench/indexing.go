package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	targetShareOfOneCore = 0.6
	indexedCalls         = 24_000_000
)

// indexing gives two copies of erprint a core each, or one between them. A single copy would do more: it also stores the waits.
func indexing(s *session) error {
	s.preferRounds(5)
	program, err := s.compile("bench/programs/uneven.c")
	if err != nil {
		return err
	}
	path := filepath.Join(s.scratch, recordedName)
	if _, err := s.output(s.scratch, s.recorded([]string{"mpirun.openmpi", "-np", "2", program, fmt.Sprint(indexedCalls / unevenCallsPerStep)})...); err != nil {
		return err
	}
	under := func(launcher string) contender {
		index := timeQuietly(slices.Concat(strings.Fields(launcher), []string{s.product("erprint"), "-index", path})...)
		return func(dir string) (figures, error) {
			if err := os.RemoveAll(filepath.Join(path, "index")); err != nil {
				return nil, err
			}
			return index(dir)
		}
	}
	all, err := s.interleave(under("taskset -c 0 mpirun.mpich -np 2"), under("mpirun.mpich -np 2 -bind-to core"))
	if err != nil {
		return err
	}
	fmt.Printf("%d calls of two ranks; medians of %d runs, with the range\n\nms on one core  %s\nms on two       %s\n\n", indexedCalls, s.rounds, all[0].spread("ms"), all[1].spread("ms"))
	if !atMost("Time on two cores, as a share of that on one", all[1].median("ms")/all[0].median("ms"), targetShareOfOneCore) {
		return errMissed
	}
	return nil
}
