package report

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
)

// recordedRanks returns the ranks that left a log, and whether each one's log is whole.
// It knows of damaged events only once they have been read.
func (r *Run) recordedRanks() (whole map[experiment.Rank]bool) {
	whole = map[experiment.Rank]bool{}
	damaged, folder := map[string]bool{}, filepath.Join(r.Path, "logs")
	for _, err := range r.Damage() {
		if name, inLogs := strings.CutPrefix(err.Error(), folder); inLogs {
			name, _, _ = strings.Cut(name, ": ")
			damaged[folder+name] = true
		}
	}
	for _, process := range r.Processes {
		first, last := process.Rank, process.Rank
		if r.Manifest.Settings.Simulated != nil { // One log holds all its ranks.
			first, last = 0, experiment.Rank(r.Jobs[process.Job].Size-1)
		}
		for rank := first; rank <= last; rank++ {
			soFar, seen := whole[rank]
			whole[rank] = (soFar || !seen) && !damaged[process.Log]
		}
	}
	return whole
}

// doubtfulRanks returns the ranks whose log is missing or damaged in some run. A zero of theirs means only "not seen".
func (s Subject) doubtfulRanks() map[experiment.Rank]bool {
	doubtful := map[experiment.Rank]bool{}
	for _, run := range s {
		whole := run.recordedRanks()
		for rank := range experiment.Rank(run.Ranks()) {
			if !whole[rank] {
				doubtful[rank] = true
			}
		}
	}
	return doubtful
}

// seenRanks returns the selected ranks in order, less the doubtful ones that show nothing. A lost rank is unknown, not idle.
func (s Subject) seenRanks(shows func(experiment.Rank) bool) []experiment.Rank {
	doubtful := s.doubtfulRanks()
	return slices.DeleteFunc(s.selectedRanks(), func(rank experiment.Rank) bool { return doubtful[rank] && !shows(rank) })
}
