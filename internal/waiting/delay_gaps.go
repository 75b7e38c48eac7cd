package waiting

import (
	"slices"
	"time"

	"github.com/waitall/waitall/internal/trace"
)

// gapFiller adds a thread's time outside MPI to its timeline, in order.
type gapFiller struct {
	line   *timeline
	thread int32
	// samples are those not passed yet.
	samples []trace.Sample
	// slowdown is the elapsed time, in percent, that CPU time usually takes on the thread's core.
	slowdown time.Duration
}

func newGapFiller(line *timeline, thread int32) *gapFiller {
	return &gapFiller{line: line, thread: thread, samples: line.thread.Samples, slowdown: coreSlowdown(line.thread)}
}

// coreSlowdown takes the median over neighbouring samples with no call between them. A shared core
// spaces all of them out, and a sleep only a few.
func coreSlowdown(thread *trace.Thread) time.Duration {
	const fewest = 5
	var percents []time.Duration
	calls := thread.Calls
	for i := 1; i < len(thread.Samples); i++ {
		previous, sample := thread.Samples[i-1], thread.Samples[i]
		for len(calls) > 0 && calls[0].End <= previous.Time {
			calls = calls[1:]
		}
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

// fill extends the timeline to a moment. Time that the samples cannot account for, as in sleep or
// I/O, goes to the code that made the given call.
func (g *gapFiller) fill(to time.Duration, call int) {
	line := g.line
	from := line.now()
	if to <= from {
		return
	}
	for len(g.samples) > 0 && g.samples[0].Time <= from {
		g.samples = g.samples[1:]
	}
	var cpu time.Duration
	count := 0
	for ; count < len(g.samples) && g.samples[count].Time <= to; count++ {
		cpu += g.samples[count].CPU
	}
	samples := g.samples[:count]
	margin := cpu/2 + 2*line.trace.Experiment.Manifest.Settings.Interval
	if len(samples) > 0 && to-from <= g.elapsed(cpu+margin) {
		Split(line.trace, g.thread, from, to, line.extend)
		return
	}
	if len(samples) == 0 {
		if stack, ok := line.trace.StandIn(g.thread, call); ok {
			line.extend(stack, to-from)
			return
		}
	}
	for _, sample := range samples {
		line.extend(sample.Stack, g.elapsed(sample.CPU))
	}
	line.extend(line.caller(call), to-line.now())
}

func (g *gapFiller) elapsed(cpu time.Duration) time.Duration { return cpu * g.slowdown / 100 }
