package report

import (
	"slices"
	"strings"
)

// timesCaveat returns an ending for a title that says which runs' times are predicted or simulated, and on what
// network. It is empty if all are real.
func (s Subject) timesCaveat() string {
	var runtimes, each []string
	for _, run := range s {
		var kinds []string
		if run.Manifest.Predicted != nil {
			kinds = append(kinds, "predicted")
		}
		if run.Manifest.Settings.Simulated != nil {
			kinds = append(kinds, runtimeOf(run.Experiment))
		}
		if kind := strings.Join(kinds, " and "); kind != "" {
			runtimes, each = append(runtimes, kind), append(each, "times of "+run.Path+" are "+kind)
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
