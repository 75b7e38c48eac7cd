package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

// callShapes are ways to run programs/callcost.c. All make the same number of calls, and the first is the yardstick.
var callShapes = []struct {
	name, arguments string
	// target is the most that may be added, as a multiple of what is added to the first.
	target float64
}{
	{"10 frames", "", 1},
	{"50 frames", "-d 50", 2},
	{"1,000 stacks", "-d 13 -s 1000", 2},
	{"4 threads", "-t 4 -n 50000", 1.3},
}

// shapes compares CPU time, since threads that share cores also wait for them, recorded or not.
func shapes(s *session) error {
	s.preferRounds(21)
	program, err := s.compile(ownCallCostSource)
	if err != nil {
		return err
	}
	var contenders []contender
	for _, shape := range callShapes {
		plain := slices.Concat(oneRank, []string{program}, strings.Fields(shape.arguments))
		contenders = append(contenders, cpuPerCall(s, plain), cpuPerCall(s, s.recorded(plain)))
	}
	all, err := s.interleave(contenders...)
	if err != nil {
		return err
	}
	return reportShapes(all)
}

func cpuPerCall(s *session, command []string) contender {
	return func(dir string) (figures, error) {
		text, err := s.output(dir, command...)
		if err != nil {
			return nil, err
		}
		ns, err := find(text, `cpu_ns_per_call (\S+)`)
		return figures{"ns": ns}, err
	}
}

// reportShapes takes each shape's plain runs, followed by its recorded ones.
func reportShapes(all []series) error {
	fmt.Printf("CPU time; medians of %d runs, with the range\n\n", len(all[0]))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tns a call, plain\trecorded\tadded")
	added := make([]float64, len(callShapes))
	for i, shape := range callShapes {
		plain, recorded := all[2*i], all[2*i+1]
		added[i] = recorded.less(plain).median("ns")
		fmt.Fprintf(table, "%s\t%s\t%s\t%.1f\n", shape.name, plain.spread("ns"), recorded.spread("ns"), added[i])
	}
	fmt.Fprintln(table)
	if err := table.Flush(); err != nil {
		return err
	}
	if added[0] <= 0 {
		return errors.New("recording added no time, so the machine is too noisy to compare on")
	}
	var outcome error
	for i := 1; i < len(added); i++ {
		what := fmt.Sprintf("Added time with %s, as a multiple of that with %s", callShapes[i].name, callShapes[0].name)
		if !atMost(what, added[i]/added[0], callShapes[i].target) {
			outcome = errMissed
		}
	}
	return outcome
}
