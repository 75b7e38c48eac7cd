package report

import (
	"github.com/waitall/waitall/attribution"
	"github.com/waitall/waitall/experiment"
)

// ScopeOptions returns the run's scope as Keep and KeepOp, for those who read events themselves.
func (r *Run) ScopeOptions() attribution.Options { return r.options(0) }

// StackViewer is FrameViewer, with the one frame that reports give to the empty stack.
func (r *Run) StackViewer() func(experiment.StackID) []experiment.Frame {
	framesOf := r.FrameViewer()
	return func(stack experiment.StackID) []experiment.Frame {
		if frames := framesOf(stack); len(frames) > 0 {
			return frames
		}
		return []experiment.Frame{{Function: experiment.UnknownFunction}}
	}
}
