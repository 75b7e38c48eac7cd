package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/waitall/waitall/experiment"
)

// WholeRanks returns the ranks that left a log, and whether each one's log is whole.
// It knows of damaged events only once they have been read.
func (r *Run) WholeRanks() (whole map[experiment.Rank]bool) {
	whole = map[experiment.Rank]bool{}
	damaged := map[string]bool{}
	for _, err := range r.Damage() {
		if inLog, ok := errors.AsType[*experiment.LogError](err); ok {
			damaged[inLog.Log] = true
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

// IncompleteWarning says why the experiment is not the record of a whole run, or is empty.
// status is how the reader would ask for that report.
func (r *Run) IncompleteWarning(status string) string {
	switch reasons := strings.Join(r.Incomplete(), "; "); {
	case reasons == "":
		return ""
	case r.PartialByChoice():
		return "the figures cover some ranks only (" + reasons + ")"
	default:
		return "the run is incomplete (" + reasons + "); " + status + " shows where each rank got to"
	}
}

// DamageWarnings words the damage found so far. What many logs have in common is said once, with a count.
func (r *Run) DamageWarnings() (warnings []string) {
	first, others := map[string]int{}, map[int]int{}
	for _, err := range r.Damage() {
		cause := err.Error()
		if inLog, ok := errors.AsType[*experiment.LogError](err); ok {
			cause = inLog.Err.Error()
		}
		if at, seen := first[cause]; seen {
			others[at]++
		} else {
			first[cause], warnings = len(warnings), append(warnings, err.Error())
		}
	}
	for at, count := range others {
		warnings[at] += fmt.Sprintf("; likewise in %d more of the logs", count)
	}
	return warnings
}

// AllWarnings returns the experiment's warnings, with its damage as DamageWarnings words it.
func (r *Run) AllWarnings() []string {
	damage := map[string]bool{}
	for _, err := range r.Damage() {
		damage[err.Error()] = true
	}
	return append(slices.DeleteFunc(slices.Clone(r.Warnings), func(warning string) bool { return damage[warning] }), r.DamageWarnings()...)
}
