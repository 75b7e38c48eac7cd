package inside

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Bypassed says so if collectives communicated and not one of their messages was seen, or returns "".
func Bypassed(e *experiment.Experiment) string {
	if e.Manifest.Settings.Simulated != nil {
		return ""
	}
	silent := map[string]bool{}
	for _, process := range e.Processes {
		for _, stream := range process.Streams {
			for cursor := stream.Events(); !stream.Samples && cursor.Next(); {
				event := cursor.Event()
				for _, op := range event.Ops {
					if isInner(&op) {
						return ""
					}
					if event.Kind == experiment.Call && communicates(e, op, event.Stack) {
						silent[Function(e, event.Stack)] = true
					}
				}
			}
		}
	}
	if len(silent) == 0 {
		return ""
	}
	return strings.Join(append([]string{"the view inside collectives is missing: no message was seen in " +
		strings.Join(slices.Sorted(maps.Keys(silent)), ", ") + ", whose traffic bypassed the recorder"}, limits(e)...), "; ")
}

// Function returns the MPI function that a stack ends in.
func Function(e *experiment.Experiment, stack experiment.StackID) string {
	if leaf := e.Leaf(stack); len(leaf) > 0 {
		return leaf[0].Function
	}
	return experiment.UnknownFunction
}

// communicates reports whether op is a collective that cannot end without a message to or from its rank.
func communicates(e *experiment.Experiment, op experiment.Op, stack experiment.StackID) bool {
	if op.Kind != experiment.OpCollective || op.Pattern == experiment.Bystander || op.Pattern == experiment.Neighbours {
		return false
	}
	comm := e.Comm(op.Comm)
	return len(comm.Members)+len(comm.Remote) > 1 && (op.Bytes > 0 || strings.HasSuffix(Function(e, stack), "arrier"))
}

// Unseen reports whether the part must have moved messages, and yet shows none.
func (p *Part) Unseen(e *experiment.Experiment) bool {
	return len(p.Messages) == 0 && p.completed && p.Start.Stream != nil &&
		e.Manifest.Settings.Simulated == nil && communicates(e, p.Op, p.Start.Stack)
}

// limits returns the recorders' own reasons for views that are not whole.
func limits(e *experiment.Experiment) []string {
	processes := map[string]int{}
	for _, process := range e.Processes {
		if viewOf(process).View != experiment.ViewWhole {
			processes[cmp.Or(viewOf(process).Reason, noReason)]++
		}
	}
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(processes)) {
		reasons = append(reasons, fmt.Sprintf("on %d of %d ranks, %s", processes[reason], len(e.Processes), reason))
	}
	return reasons
}

// Gaps returns warnings about what a partial view leaves out.
func Gaps(ctx context.Context, e *experiment.Experiment) ([]string, error) {
	if e.Manifest.Settings.Simulated != nil {
		return nil, nil
	}
	calls, unseen := map[string]int{}, map[string]int{}
	err := Tally(ctx, e.Processes, nil, func(part *Part) {
		function := Function(e, part.Start.Stack)
		calls[function]++
		if part.Unseen(e) {
			unseen[function]++
		}
	})
	var counts []string
	for _, function := range slices.Sorted(maps.Keys(unseen)) {
		counts = append(counts, fmt.Sprintf("%d of %d calls of %s", unseen[function], calls[function], function))
	}
	gaps := limits(e)
	if counts != nil {
		gaps = append(gaps, "no message was seen in "+strings.Join(counts, ", ")+", so their counts are too low")
	}
	for i := range gaps {
		gaps[i] = "the view inside collectives is partial: " + gaps[i]
	}
	return gaps, err
}

func viewOf(process *experiment.Process) experiment.Inside {
	if process.Inside == nil {
		return experiment.Inside{View: experiment.ViewMissing}
	}
	return *process.Inside
}
