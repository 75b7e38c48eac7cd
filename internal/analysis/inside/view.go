package inside

import (
	"cmp"

	"github.com/waitall/waitall/experiment"
)

// Obstacle says why the experiment has no view inside collectives, or returns "". It reads no events.
func Obstacle(e *experiment.Experiment) string {
	switch settings := e.Manifest.Settings; {
	case settings.Simulated != nil:
		return ""
	case !settings.Inside:
		return "the messages inside collectives were not recorded; record them with collect --inside"
	}
	reason := ""
	for _, process := range e.Processes {
		if viewOf(process).View != experiment.ViewMissing {
			return ""
		}
		reason = cmp.Or(reason, viewOf(process).Reason)
	}
	return "the view inside collectives is missing: " + cmp.Or(reason, noReason)
}

const noReason = "the recorder has no way into this MPI library"

// Function returns the MPI function that a stack ends in.
func Function(e *experiment.Experiment, stack experiment.StackID) string {
	if leaf := e.Leaf(stack); len(leaf) > 0 {
		return leaf[0].Function
	}
	return experiment.UnknownFunction
}

func viewOf(process *experiment.Process) experiment.Inside {
	if process.Inside == nil {
		return experiment.Inside{View: experiment.ViewMissing}
	}
	return *process.Inside
}
