package timeline

import (
	"math"
	"slices"
	"time"
)

// gaps is a thread's latest time outside MPI, oldest first. The last gap is still open.
//
// A sample outside MPI stands for so much of that time, not of the clock's. One of 10 ms that is taken
// 4 ms after a long call covers those 4 ms, and the 6 ms before the call.
type gaps []gap

// A gap is a span, of which the thread spent busy in calls too short to divide it.
type gap struct {
	Span
	busy time.Duration
}

const (
	mostGaps  = 64
	shortCall = time.Millisecond
)

// divide ends the open gap, and opens the next.
func (g *gaps) divide(end, next time.Duration) {
	switch len(*g) {
	case 0:
		*g = gaps{{Span: Span{math.MinInt64 / 2}}}
	case mostGaps:
		*g = slices.Delete(*g, 0, mostGaps/2)
	}
	(*g)[len(*g)-1].Span[1] = end
	*g = append(*g, gap{Span: Span{next, next}})
}

func (g *gaps) addCall(call Span) {
	if len(*g) == 0 || call.length() >= shortCall {
		g.divide(call[0], call[1])
	} else {
		(*g)[len(*g)-1].busy += call.length()
	}
}

// addSample visits the spans that a sample stands for, latest first, with the time outside MPI that each holds.
func (g *gaps) addSample(at, elapsed time.Duration, visit func(span Span, outside time.Duration)) {
	g.divide(at, at)
	span, held := Span{at, at}, time.Duration(0)
	for i := len(*g) - 2; i >= 0 && elapsed > 0; i-- {
		own := (*g)[i]
		outside := own.length() - own.busy
		if outside <= 0 {
			continue
		}
		if own.Span[1] != span[0] {
			visit(span, held)
			span[1], held = own.Span[1], 0
		}
		taken := min(outside, elapsed)
		span[0] = own.Span[1] - time.Duration(math.Round(float64(taken)*(float64(own.length())/float64(outside))))
		held, elapsed = held+taken, elapsed-taken
	}
	visit(span, held)
}
