// Package waiting finds where ranks waited, and who is to blame.
//
// A call waits from its start until the last call that it needs has begun. Since all of a call's waits
// begin together, taking the longest counts each instant once.
package waiting

import (
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// Wait is the waiting of one call, or of one run of polls.
type Wait struct {
	// Call waited for Cause, the last call that it needed, until that began or its own end.
	Call, Cause trace.Ref
	Until       time.Duration
	// The three kinds do not overlap. For polls they are the part of Busy before Until.
	LateSender, LateReceiver, Collective time.Duration
}

// Length returns the whole of the wait.
func (w *Wait) Length() time.Duration { return w.LateSender + w.LateReceiver + w.Collective }

// Place is a stack on one of a trace's threads.
type Place struct {
	Thread int32
	Stack  experiment.StackID
}

// Blame is waiting at one place that the code at another caused, directly or passed on.
type Blame struct {
	Culprit, Victim Place
}
