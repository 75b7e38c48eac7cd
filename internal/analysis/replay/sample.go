package replay

import (
	"time"

	"github.com/waitall/waitall/experiment"
)

// Sample is what a clock sample says of its thread's time since the one before.
type Sample struct {
	CPU, Sleep, WaitCPU time.Duration
	// Awaited is the number of the rank's thread for whose end it slept, or 0.
	Awaited int
	// Leader is the number of the thread that opens its OpenMP regions, or 0 if it has no team.
	Leader int
	// Waits is set if it waited in the OpenMP runtime. If not, Idlers is how many of its team did for each that worked.
	Waits  bool
	Idlers float64
}

// Elapsed returns the whole time that the sample stands for.
func (s Sample) Elapsed() time.Duration { return s.CPU + s.Sleep + s.WaitCPU }

// End returns when that time ended, given the stamps of the sample and of the thread's one before. The rest of
// a sleep is known only after it, and shares the stamp of the moment when the thread was last seen blocked.
func (s Sample) End(stamp, previous time.Duration) time.Duration {
	if stamp == previous && s.CPU == 0 {
		return stamp + s.Sleep
	}
	return stamp
}

// Sample reads an event of that kind.
func (e *Event) Sample() Sample {
	s := Sample{CPU: e.Busy}
	for i := range e.Ops {
		switch op := &e.Ops[i]; op.Kind {
		case experiment.OpSleep:
			s.Sleep, s.Awaited = s.Sleep+time.Duration(op.Count), int(op.Tag)
		case experiment.OpWaitCPU:
			s.WaitCPU += time.Duration(op.Count)
		case experiment.OpOMPWork, experiment.OpOMPWait:
			s.Leader, s.Waits, s.Idlers = int(op.Tag), op.Kind == experiment.OpOMPWait, op.Value
		default:
		}
	}
	return s
}
