package waiting

import (
	"slices"
	"sort"
	"time"

	"github.com/waitall/waitall/internal/analysis/trace"
)

// awake returns the part of a gap that its samples, of so much CPU time, can account for. That is all
// of it unless it is far longer than they explain, as in sleep or I/O.
func awake(t *trace.Trace, thread *trace.Thread, end, length, cpu time.Duration) time.Duration {
	most := cpu + cpu/2 + 2*t.Experiment.Manifest.Settings.Interval
	if length <= most {
		return length
	}
	percent := coreSlowdown(thread, end)
	if length <= most*percent/100 {
		return length
	}
	return cpu * percent / 100
}

// coreSlowdown is the elapsed time, in percent, that CPU time takes on a thread's core around a moment:
// the median over neighbouring samples with no call between them. A shared core spaces all of them
// out, and a sleep only a few.
func coreSlowdown(thread *trace.Thread, moment time.Duration) time.Duration {
	const reach, fewest = 64, 5
	var percents []time.Duration
	calls, samples := thread.Calls, thread.Samples
	middle := samplesUpTo(samples, moment)
	for i := max(middle-reach, 1); i < min(middle+reach, len(samples)); i++ {
		previous, sample := samples[i-1], samples[i]
		calls = calls[sort.Search(len(calls), func(j int) bool { return calls[j].End > previous.Time }):]
		if sample.CPU > 0 && (len(calls) == 0 || calls[0].Start >= sample.Time) {
			percents = append(percents, 100*(sample.Time-previous.Time)/sample.CPU)
		}
	}
	if len(percents) < fewest {
		return 100
	}
	slices.Sort(percents)
	return max(100, percents[len(percents)/2])
}
