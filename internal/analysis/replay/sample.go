package replay

import (
	"time"

	"github.com/waitall/waitall/experiment"
)

// Sample is what a clock sample says of its thread's time since the one before.
type Sample struct {
	CPU, Sleep, WaitCPU time.Duration
	// End is when that time ended. The rest of a sleep is known only after it, so its sample
	// shares the stamp of the moment when the thread was last seen blocked, and ends later.
	End time.Duration
	// Awaited is the number of the rank's thread for whose end it slept, or 0.
	Awaited int
	// Leader is the number of the thread that opens its OpenMP regions, or 0 if it has no team.
	Leader int
	// Waits is set if it waited in the OpenMP runtime. If not, Idlers is how many of its team did for each that worked.
	Waits  bool
	Idlers float64
	// Locked is set if that wait was for a lock, or to enter a critical, atomic or ordered section.
	Locked bool
}

// Elapsed returns the whole time that the sample stands for.
func (s Sample) Elapsed() time.Duration { return s.CPU + s.Sleep + s.WaitCPU }

// Start returns when that time began.
func (s Sample) Start() time.Duration { return s.End - s.Elapsed() }

// Sample reads an event of that kind.
func (e *Event) Sample() Sample {
	s := Sample{CPU: e.Busy, End: e.Start}
	for i := range e.Ops {
		switch op := &e.Ops[i]; op.Kind {
		case experiment.OpSleep:
			s.Sleep, s.Awaited = s.Sleep+time.Duration(op.Count), int(op.Tag)
		case experiment.OpWaitCPU:
			s.WaitCPU += time.Duration(op.Count)
		case experiment.OpOMPWork:
			s.Leader, s.Idlers = int(op.Tag), op.Value
		case experiment.OpOMPWait:
			s.Leader, s.Waits, s.Locked = int(op.Tag), true, op.Value != 0
		default:
		}
	}
	if e.sharesStamp && s.CPU == 0 {
		s.End += s.Sleep
	}
	return s
}
