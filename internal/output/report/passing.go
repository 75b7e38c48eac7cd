package report

import (
	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/run"
)

// sieve judges by a run's scope exactly as its totals do, for reports that read events themselves.
type sieve struct {
	keep   func(*experiment.Stream, *experiment.Event) bool
	keepOp func(*experiment.Stream, *experiment.Event, *experiment.Op) bool
}

func sieveOf(r *run.Run) sieve {
	options := r.Filter()
	return sieve{options.Keep, options.KeepOp}
}

func (s sieve) passes(stream *experiment.Stream, event *experiment.Event) bool {
	return s.keep == nil || event.Kind != experiment.Unrecorded && s.keep(stream, event)
}

// passesOp judges an operation of an event that passes.
func (s sieve) passesOp(stream *experiment.Stream, event *experiment.Event, op *experiment.Op) bool {
	return s.keepOp == nil || s.keepOp(stream, event, op)
}
