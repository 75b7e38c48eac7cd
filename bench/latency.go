package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
)

const targetPercentOnLatency = 5

// latency runs LAMMPS between two network namespaces, over a link that holds each packet back.
func latency(s *session) error {
	s.preferRounds(3)
	script, scriptErr := filepath.Abs("bench/programs/slowlink.sh")
	input, inputErr := filepath.Abs("bench/programs/liquid.lmp")
	if err := errors.Join(scriptErr, inputErr); err != nil {
		return err
	}
	delayed := func(ms int) []string {
		return append([]string{"unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "bash", script, strconv.Itoa(ms)}, s.recorded([]string{
			"mpirun.openmpi", "-np", "2", "--bind-to", "none", "-host", "10.213.0.1,10.213.0.2", "lmp", "-in", input, "-log", "none", "-var", "steps", "100",
		})...)
	}
	var trials []trial
	for _, ms := range []int{1, 4, 10} {
		trials = append(trials, trial{fmt.Sprintf("latency=+%dms", ms), delayed(ms)})
	}
	return s.judgeTrials(delayed(0), targetPercentOnLatency, trials...)
}
