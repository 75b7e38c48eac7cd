// Package run holds an open experiment with the user's choices, and what has been worked out from it.
//
// An Analysis listens to the replay, or derives its result from others'. Those that are wanted
// together share one replay, and each result is kept for as long as it holds.
package run

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
)

// Run is an open experiment.
type Run struct {
	*replay.Replay
	// Selected is the ranks that reports cover, and View how they show stacks.
	Selected Selection
	View     FrameView
	// Gaps warn of what the view inside collectives lacks, or a filter cannot divide, once a report has used it.
	Gaps []string
	// WaitWarning says why waits are lower bounds, once a report has used them, or is empty.
	WaitWarning string
	// Plays counts the replays so far.
	Plays int

	scope  Scope
	number int // in its subject, from 1
	wanted []Need
	// mu guards the results, and the threads' sites, while analyses derive theirs concurrently.
	mu      *sync.Mutex
	results map[Need]result
}

type result struct {
	value any
	choices
}

// choices is what a result may depend on, besides the experiment.
type choices struct {
	scope    Scope
	number   int
	selected string
}

// New returns a run in which everything is selected.
func New(e *experiment.Experiment) *Run {
	return &Run{Replay: replay.New(e), number: 1, mu: new(sync.Mutex), results: map[Need]result{}}
}

// Reopen puts another reading of the experiment in the run's place, and forgets all that was worked out.
func (r *Run) Reopen(e *experiment.Experiment) { *r = *New(e) }

// Analysis works something out from a run. It has Listen or Derive.
type Analysis[T any] struct {
	// Scoped is set if the result depends on the Scope, and Selective if also on the selected ranks.
	Scoped, Selective bool
	// Listen returns its listener for one play, and what then gives the result.
	Listen func(*Run) (replay.Listener, Finish[T])
	// Derive asks other analyses, which are among the Needs, so that they share a play.
	Derive func(context.Context, *Run) (T, error)
	Needs  []Need
	// Stored, if set, may give the result from the index.
	Stored func(*Run) (T, bool)
}

// Finish gives an analysis's result after the play.
type Finish[T any] func(context.Context) (T, error)

// Result is the Finish of a listener that has nothing left to do.
func Result[T any](value T) Finish[T] { return func(context.Context) (T, error) { return value, nil } }

// Need is an Analysis of any type.
type Need interface {
	// addTo appends the analyses that must listen before this one's result can be had.
	addTo(listening []Need, r *Run) []Need
	listen(*Run) (replay.Listener, func(context.Context) error)
}

func (a *Analysis[T]) choices(r *Run) (c choices) {
	if (a.Scoped || a.Selective) && r.scope != (Scope{}) {
		c.scope, c.number = r.scope, r.number
	}
	if a.Selective {
		c.selected = fmt.Sprint(r.Selected)
	}
	return c
}

// Known returns the result if it has been worked out, and still holds.
func (a *Analysis[T]) Known(r *Run) (value T, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if kept, found := r.results[a]; found && kept.choices == a.choices(r) {
		return kept.value.(T), true
	}
	return value, false
}

// Give sets the result.
func (a *Analysis[T]) Give(r *Run, value T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results[a] = result{value, a.choices(r)}
}

func (a *Analysis[T]) addTo(listening []Need, r *Run) []Need {
	if _, known := a.Known(r); known || slices.Contains(listening, Need(a)) {
		return listening
	}
	if a.Stored != nil {
		if value, stored := a.Stored(r); stored {
			a.Give(r, value)
			return listening
		}
	}
	if listening = r.listening(listening, a.Needs); a.Listen != nil {
		listening = append(listening, a)
	}
	return listening
}

func (r *Run) listening(already, needs []Need) []Need {
	for _, need := range needs {
		already = need.addTo(already, r)
	}
	return already
}

func (a *Analysis[T]) listen(r *Run) (replay.Listener, func(context.Context) error) {
	listener, finish := a.Listen(r)
	return listener, func(ctx context.Context) error {
		value, err := finish(ctx)
		if err == nil {
			a.Give(r, value)
		}
		return err
	}
}

// Of returns the result, which the caller must not change. It replays the run only if it must. Once
// nothing is left to replay for them, different analyses may be asked concurrently.
func (a *Analysis[T]) Of(ctx context.Context, r *Run) (value T, err error) {
	if err := r.Prepare(ctx, a); err != nil {
		return value, err
	}
	value, known := a.Known(r)
	if !known {
		if value, err = a.Derive(ctx, r); err == nil {
			a.Give(r, value)
		}
	}
	return value, err
}

// Want has analyses join the next replay, so that asking for them later needs no other.
func (r *Run) Want(needs ...Need) { r.wanted = append(r.wanted, needs...) }

// Prepare replays the run, if some of the analyses have yet to listen to it.
func (r *Run) Prepare(ctx context.Context, needs ...Need) error {
	if len(r.listening(nil, needs)) == 0 {
		return nil
	}
	r.Want(needs...)
	return r.Play(ctx)
}

// Play replays the run within its scope, for the given listeners and for the analyses that are wanted.
func (r *Run) Play(ctx context.Context, listeners ...replay.Listener) error {
	var finishes []func(context.Context) error
	for _, need := range r.listening(nil, r.wanted) {
		listener, finish := need.listen(r)
		listeners, finishes = append(listeners, listener), append(finishes, finish)
	}
	r.wanted = nil
	r.Plays++
	if err := r.Replay.Play(ctx, r.Filter(), listeners...); err != nil {
		return err
	}
	for _, finish := range finishes {
		if err := finish(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Note adds to Gaps.
func (r *Run) Note(gap string) {
	if !slices.Contains(r.Gaps, gap) {
		r.Gaps = append(r.Gaps, gap)
	}
}

// NoteWaits sets WaitWarning. A report calls it once it has used waits.
func (r *Run) NoteWaits() {
	const warning = "waits are lower bounds, since "
	switch {
	case r.Incomplete() != nil || len(r.Damage()) > 0:
		r.WaitWarning = warning + "part of the run is missing; erprint -verify says more"
	case r.Unpaired > 0:
		r.WaitWarning = warning + "some operations do not pair; erprint -verify says more"
	case r.Impossible > 0:
		r.WaitWarning = warning + "the clocks disagree, and some messages seem to arrive before they leave"
	default:
		if reason := r.UnseenWaits(); reason != "" {
			r.WaitWarning = warning + reason
		}
	}
}
