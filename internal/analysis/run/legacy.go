package run

import (
	"context"

	"github.com/waitall/waitall/internal/analysis/trace"
	"github.com/waitall/waitall/internal/analysis/waiting"
)

// legacy serves the reports that do not listen to the replay yet.
type legacy struct {
	trace *trace.Trace
	waits []waiting.Wait
}

// Trace returns the run's matched calls.
func (r *Run) Trace(ctx context.Context) (_ *trace.Trace, err error) {
	if r.trace == nil {
		r.trace, err = trace.Load(ctx, r.Experiment)
	}
	return r.trace, err
}

// Waits returns the waits of the run's Trace.
func (r *Run) Waits(ctx context.Context) ([]waiting.Wait, error) {
	t, err := r.Trace(ctx)
	if err == nil && r.waits == nil {
		r.waits, r.Unpaired = waiting.Find(t), int64(len(t.Loose))
		r.NoteWaits()
	}
	return r.waits, err
}
