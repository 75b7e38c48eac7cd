package main

import (
	"fmt"
	"path/filepath"
	"slices"
)

const targetShareOfPythonCall = 0.2

func pythonCallCost(s *session) error {
	s.preferRounds(21)
	script, err := filepath.Abs("bench/programs/callcost.py")
	if err != nil {
		return err
	}
	command := slices.Concat(oneRank, []string{"/usr/bin/python3", script})
	all, err := s.interleave(cpuPerCall(s, command), cpuPerCall(s, s.recorded(command)))
	if err != nil {
		return err
	}
	plain, recorded := all[0], all[1]
	fmt.Printf("ns of CPU time a call; medians of %d runs, with the range\n\n", len(plain))
	fmt.Printf("plain      %s\nrecorded   %s\n\n", plain.spread("ns"), recorded.spread("ns"))
	if !atMost("Added time, as a share of the plain call", recorded.less(plain).median("ns")/plain.median("ns"), targetShareOfPythonCall) {
		return errMissed
	}
	return nil
}
