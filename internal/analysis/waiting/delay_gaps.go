package waiting

import (
	"cmp"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/trace"
)

// gapFiller adds a thread's time outside MPI to its timeline, in order.
type gapFiller struct {
	line   *timeline
	thread int32
	// samples are those not passed yet.
	samples []trace.Sample
}

func newGapFiller(line *timeline, thread int32) *gapFiller {
	return &gapFiller{line: line, thread: thread, samples: line.thread.Samples}
}

// fill extends the timeline to a moment. Time that no sample accounts for goes to the code that made the given call.
func (g *gapFiller) fill(to time.Duration, call int) {
	line := g.line
	from := line.now()
	if to <= from {
		return
	}
	for len(g.samples) > 0 && g.samples[0].Time <= from {
		g.samples = g.samples[1:]
	}
	if len(g.samples) > 0 && g.samples[0].Time <= to {
		Split(line.trace, g.thread, from, to, func(stack experiment.StackID, length time.Duration) {
			line.extend(cmp.Or(stack, line.caller(call)), length)
		})
	} else if stack, ok := line.trace.StandIn(g.thread, call); ok {
		line.extend(stack, to-from)
	} else {
		line.extend(line.caller(call), to-from)
	}
}
