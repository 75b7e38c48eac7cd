package diagnose

import (
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/trace"
	"github.com/waitall/waitall/internal/waiting"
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

// approach is what a thread did in all the gaps that lead up to the calls from one place.
type approach struct {
	elapsed, cpu time.Duration
	samples      tally[experiment.StackID]
}

func approaches(t *trace.Trace) map[waiting.Place]*approach {
	all := map[waiting.Place]*approach{}
	for number, thread := range t.Threads {
		samples := thread.Samples
		for i := 1; i < len(thread.Calls); i++ {
			from, call := thread.Calls[i-1].End, thread.Calls[i]
			if call.Stack == 0 {
				continue
			}
			place := waiting.Place{Thread: int32(number), Stack: t.Experiment.Parent(call.Stack)}
			a := all[place]
			if a == nil {
				a = &approach{samples: tally[experiment.StackID]{}}
				all[place] = a
			}
			a.elapsed += max(call.Start-from, 0)
			for ; len(samples) > 0 && samples[0].Time <= call.Start; samples = samples[1:] {
				if sample := samples[0]; sample.Time > from {
					a.cpu += sample.CPU
					a.samples[sample.Stack] += sample.CPU
				}
			}
		}
	}
	return all
}

// resampled moves the blame for gaps too short to hold a sample, which lands on the caller of the next
// MPI function, to the code that was sampled in like gaps. Blame stays where the thread mostly slept.
func resampled(t *trace.Trace, blames map[waiting.Blame]time.Duration) map[waiting.Blame]time.Duration {
	const busyShare = 4
	known, result := approaches(t), map[waiting.Blame]time.Duration{}
	for b, length := range blames {
		a := known[b.Culprit]
		if a == nil || a.cpu == 0 || a.cpu*busyShare < a.elapsed {
			result[b] += length
			continue
		}
		for stack, cpu := range a.samples {
			b.Culprit.Stack = stack
			result[b] += time.Duration(float64(length) * float64(cpu) / float64(a.cpu))
		}
	}
	return result
}
