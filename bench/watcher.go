package main

import "fmt"

const targetPercentOfACore = 0.5

var watchedPhases = []string{"computing", "short sleeps", "one long sleep"}

func watcherCost(s *session) error {
	s.preferRounds(3)
	program, err := s.compile("bench/programs/watched.c")
	if err != nil {
		return err
	}
	all, err := s.interleave(func(dir string) (figures, error) {
		text, err := s.output(dir, s.recorded([]string{"mpirun.openmpi", "-np", "1", program})...)
		percents := figures{}
		for _, phase := range watchedPhases {
			if err == nil {
				percents[phase], err = find(text, phase+` (\S+)`)
			}
		}
		return percents, err
	})
	if err != nil {
		return err
	}
	fmt.Printf("The watcher's CPU time, in percent of a core; medians of %d runs\n\n", len(all[0]))
	for _, phase := range watchedPhases {
		if !atMost("Beside "+phase, all[0].median(phase), targetPercentOfACore) {
			err = errMissed
		}
	}
	return err
}
