package findings

import (
	"fmt"
	"time"

	"github.com/waitall/waitall/internal/base/words"
)

// startUp finds a job that takes longer to start than to run. The run length leaves start-up out, so this has no Gain.
func (x *examination) startUp() {
	const least = 750 * time.Millisecond
	var longest, before, inInit, stake time.Duration
	for _, rank := range x.Ranks {
		if main := rank.Main(); main != nil && main.Life.Initialised && x.Manifest.Settings.Simulated == nil {
			init := main.Life.Init
			own := init.Start - rank.Process.Start - rank.Shift
			before, inInit, stake = max(before, own), max(inInit, init.End-init.Start), stake+own+init.End-init.Start
			longest = max(longest, own+init.End-init.Start)
		}
	}
	if longest < max(x.length, least) || x.Scope().From != 0 || x.Scope().Until != 0 {
		return
	}
	f := Finding{
		Kind: "startup", Stake: stake, Subject: "MPI_Init", Commands: "-breakdown",
		Text: fmt.Sprintf("Start-up takes %s, and the run itself only %s", words.Duration(longest), words.Duration(x.length)),
		Evidence: []string{
			fmt.Sprintf("Ranks take up to %s to reach MPI_Init, and up to %s in it. The run length leaves that out.", words.Duration(before), words.Duration(inInit)),
		},
		Advice: "Do more work in each job, so that MPI starts less often.",
	}
	if before > inInit {
		f.Subject, f.Advice = "", "Shorten what the program does before MPI_Init, such as loading modules and reading files, or do more work in each job."
		f.Commands = fmt.Sprintf("-time_select 0-%.3f -metrics i.total -functions", longest.Seconds())
		if s := x.subjectOf(x.early, x.spent, nearlyAsPure); s.function != nil && atLeast(s.fault.sum(), 0.5, x.early.sum()) && x.isMeasurable(s.fault.sum()) {
			f.Subject, f.Advice = s.Name(), fmt.Sprintf("Shorten %s, or do more work in each job.", x.nameOf(s))
			f.Evidence = append(f.Evidence, fmt.Sprintf("%s has %.0f%% of the time before MPI_Init.", x.placeOf(s), percent(s.fault.sum(), x.early.sum())))
		}
	}
	x.found = append(x.found, f)
}
