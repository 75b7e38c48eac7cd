package report

import (
	"slices"
	"strings"
)

// timesCaveat returns an ending for a title that says which runs' times are simulated, and on what
// network. It is empty if all are real.
func (s Subject) timesCaveat() string {
	var runtimes, each []string
	for _, run := range s {
		if run.Manifest.Settings.Simulated != nil {
			runtimes = append(runtimes, runtimeOf(run.Experiment))
			each = append(each, "times of "+run.Path+" are "+runtimeOf(run.Experiment))
		}
	}
	switch {
	case len(each) == 0:
		return ""
	case len(each) == len(s) && len(slices.Compact(runtimes)) == 1:
		return " (times are " + runtimes[0] + ")"
	}
	return " (" + strings.Join(each, "; ") + ")"
}
