package findings

import (
	"time"

	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
)

// withoutSkew leaves out the waits in MPI_Init, and each thread's first after it if that is mostly
// owed to the other rank leaving MPI_Init later.
func withoutSkew(t *trace.Trace, waits []waiting.Wait) []waiting.Wait {
	initEnd := func(thread int32) (time.Duration, bool) {
		first := t.Threads[thread].Calls[0]
		return first.End, isInit(t.Experiment, first.Stack)
	}
	kept := make([]waiting.Wait, 0, len(waits))
	seen := int32(-1)
	for _, w := range waits {
		if isInit(t.Experiment, t.Call(w.Call).Stack) {
			continue
		}
		if w.Call.Thread != seen && w.Cause != trace.None {
			seen = w.Call.Thread
			early, knownEarly := initEnd(w.Call.Thread)
			late, knownLate := initEnd(w.Cause.Thread)
			if knownEarly && knownLate && 2*(late-early) > w.Length() {
				continue
			}
		}
		kept = append(kept, w)
	}
	return kept
}
