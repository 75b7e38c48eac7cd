// Package replay turns an experiment's records into resolved events, in one pass and in memory that
// follows the ranks and the operations in flight. Every rule of MPI that reports need is applied here.
//
// It has two stages. Each rank's reader, on any core, puts its threads' events in order and looks
// ahead to how each request ends (reader.go, requests.go). That is all that counting needs. If a
// listener asks for more, the ranks then advance together through time, so that partners meet
// (pairing.go): messages on their channels, and the members of collectives. As each call ends, what
// it needed tells how long it waited (waits.go).
package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/parallel"
)

// Replay plays an experiment, as often as it is asked to, but once at a time.
type Replay struct {
	*experiment.Experiment
	// Ranks are in order of job and number, each followed by its children. The experiment's Others come last.
	Ranks []*Rank
	// Threads are those of Ranks, in the same order.
	Threads []*Thread
	// Only, if set, leaves ranks out for every listener that needs no pairing.
	Only func(*Rank) bool
	// BatchSize, if set, is the most events that a rank passes on at once, and Spool has pairing read from a
	// spool however few the ranks are. No result depends on them.
	BatchSize int
	Spool     bool
	// Unpaired counts the operations without their other half, and Impossible the messages that
	// arrived well before they left. They are known after a play that paired.
	Unpaired, Impossible int64

	roles []role // by stack
	// exchanges is set if some receive has its size only from its send.
	exchanges bool
	aligned   bool
	// slack is how far the clocks of two ranks may disagree.
	slack        time.Duration
	done, length atomic.Int64
}

// Listener says what it wants to hear, and a play does no more than its listeners need. Any field may
// be unset. What a function is given is valid until it returns, and must not be changed.
type Listener struct {
	// Calls and Samples choose the kinds of event for Event and Paired. A play that another
	// listener widens may deliver the other kind too.
	Calls, Samples bool
	// Timed asks for times that compare across hosts. Listeners that need pairing always get them.
	Timed bool

	// Event hears each rank's events in order of their start, with no partners. Different ranks are heard concurrently.
	Event func(*Event)
	// Sum takes the place of Event for a listener that only adds up. It may hear calls as experiment.Cursor.Tally gives
	// them, which tells nothing of a thread's Life, and of a Fate only whether it is Withdrawn. With times of -1, it takes one back.
	Sum func(e *Event, times int64)
	// Ranks limits them to some ranks, for as long as it is true of those, and EndRank follows the last event of each.
	Ranks   func(*Rank) bool
	EndRank func(*Rank)

	// The rest need pairing, and are called one at a time.

	// Paired hears each thread's events in order, with their waits, and all calls in order of their end.
	Paired func(*Event)
	// Details is set if Paired looks at messages inside collectives or at variables, which may else be left out.
	Details bool
	// Met follows the call in which a thread had a meeting.
	Met func(thread int32, meeting Meeting)
	// Message hears each message once it has been sent and its receive is over.
	Message func(*Message)
	// Collective hears each collective once no more members can join it.
	Collective func(*Collective)
	// Loose hears each operation that does not pair.
	Loose func(*Loose)
	// Sent is told, now and then, a time before which every send has gone to Message or Loose.
	Sent func(before time.Duration)

	// Err is asked now and then, on any goroutine unless the listener needs pairing. An error ends
	// the play; ErrEnough does so once every listener returns it.
	Err func() error
}

// ErrEnough is how a listener says that it needs to hear no more.
var ErrEnough = errors.New("the listener has heard enough")

func (l *Listener) pairs() bool {
	return l.Paired != nil || l.Met != nil || l.Message != nil || l.Collective != nil || l.Loose != nil
}

func (l *Listener) hears(rank *Rank) bool {
	return (l.Event != nil || l.Sum != nil) && (l.Ranks == nil || l.Ranks(rank))
}

func (p *play) isHeard(rank *Rank) bool {
	return (p.Only == nil || p.Only(rank)) && slices.ContainsFunc(p.listeners, func(l Listener) bool { return l.hears(rank) })
}

// Filter decides which events and operations are Kept. It changes nothing else, so it has no say in
// who waited for whom. Its functions may be nil, and are called concurrently.
type Filter struct {
	Keep   func(*experiment.Stream, *experiment.Event) bool
	KeepOp func(*experiment.Stream, *experiment.Event, *experiment.Op) bool
	// Timed is set if they look at times.
	Timed bool
}

// A play is one pass over the logs.
type play struct {
	*Replay
	filter    Filter
	listeners []Listener
	// calls and samples say which streams are read.
	calls, samples bool
	// quiet is set if another reading of the same ranks shows the progress.
	quiet bool
	// mostSteps, if set, lets a play that will stop early leave out the rest of each rank.
	mostSteps int64
	// lookahead is how many steps a reader holds a request for.
	batchSize, lookahead int
	batches              *sync.Pool
}

// Play reads the logs once for all the listeners, or twice if the ranks are very many. What is damaged is skipped, and listed by the experiment's Damage.
func (r *Replay) Play(ctx context.Context, filter Filter, listeners ...Listener) error {
	return (&play{Replay: r, filter: filter, listeners: listeners}).run(ctx)
}

func (p *play) run(ctx context.Context) error {
	r, listeners := p.Replay, p.listeners
	paired, timed := false, p.filter.Timed
	for _, l := range listeners {
		paired = paired || l.pairs() || l.Calls && r.exchanges && slices.ContainsFunc(r.Ranks, l.hears)
		p.calls, p.samples, timed = p.calls || l.Calls || paired, p.samples || l.Samples, timed || l.Timed
	}
	if paired || timed {
		if err := r.Align(ctx); err != nil {
			return err
		}
	}
	// With very many ranks there is no room for pairing beside what the other listeners keep of each, so they come after it.
	const mostRanksAtOnce = 1 << 13
	if paired && !r.exchanges && (r.Spool || len(r.Ranks) > mostRanksAtOnce) {
		pairing := slices.DeleteFunc(slices.Clone(listeners), func(l Listener) bool { return !l.pairs() })
		if rest := slices.DeleteFunc(slices.Clone(listeners), func(l Listener) bool { return l.pairs() }); len(rest) > 0 {
			if err := r.Play(ctx, p.filter, pairing...); err != nil {
				return err
			}
			return r.Play(ctx, p.filter, rest...)
		}
	}
	ranks := slices.DeleteFunc(slices.Clone(r.Ranks), func(rank *Rank) bool { return !paired && !p.isHeard(rank) })
	r.beginProgress(ranks)
	var err error
	if p.divideMemory(parallel.Workers()); paired {
		err = p.pair(ctx)
	} else {
		err = parallel.Each(ctx, ranks, func(rank *Rank) error { return p.readAlone(ctx, rank) })
	}
	if errors.Is(err, ErrEnough) {
		return nil
	}
	return err
}

// NeedsSends reports whether the bytes that a rank received are known only from other ranks' logs.
func (r *Replay) NeedsSends() bool { return r.exchanges }

// eventsInBatches is how many events are on their way at once. They fit a processor's cache.
const eventsInBatches = 1 << 13

// divideMemory sizes the batches of so many ranks that are read at once.
func (p *play) divideMemory(ranks int) {
	share := cmp.Or(p.BatchSize, min(max(eventsInBatches/max(ranks, 1), 1), 1024))
	p.batchSize, p.lookahead, p.batches = min(share, 256), 8*share+16, new(sync.Pool)
}

func (p *play) readAlone(ctx context.Context, rank *Rank) error {
	if !p.onlySums(rank) {
		return p.readInOrder(ctx, rank)
	}
	if err := p.tellTally(ctx, rank); err != nil {
		return err
	}
	rest := *p
	rest.calls, rest.quiet = false, true
	return rest.readInOrder(ctx, rank)
}

func (p *play) readInOrder(ctx context.Context, rank *Rank) error {
	for reader := p.newReader(rank); p.isHeard(rank); {
		if err := p.interruption(ctx); err != nil {
			return err
		}
		b := reader.next()
		last := b.last
		p.tell(rank, b.events, last)
		if p.recycle(b); last {
			break
		}
	}
	return nil
}

// tell gives events to the listeners that need no pairing.
func (p *play) tell(rank *Rank, events []Event, last bool) {
	for _, l := range p.listeners {
		if !l.hears(rank) {
			continue
		}
		for i := range events {
			if l.Sum != nil {
				l.Sum(&events[i], 1)
			} else {
				l.Event(&events[i])
			}
		}
		if last && l.EndRank != nil {
			l.EndRank(rank)
		}
	}
}

func (p *play) interruption(ctx context.Context) error {
	satisfied := 0
	for i := range p.listeners {
		if ask := p.listeners[i].Err; ask == nil {
			continue
		} else if err := ask(); errors.Is(err, ErrEnough) {
			satisfied++
		} else if err != nil {
			return err
		}
	}
	if satisfied == len(p.listeners) {
		return ErrEnough
	}
	return ctx.Err()
}

func (r *Replay) beginProgress(ranks []*Rank) {
	var length int64
	for _, rank := range ranks {
		length += rank.progressAt(rank.Process.End)
	}
	r.done.Store(0)
	r.length.Store(length)
}

// Progress returns how much of the current play is done, from 0 to 1. It may be called at any time.
func (r *Replay) Progress() float64 { return float64(r.done.Load()) / float64(max(r.length.Load(), 1)) }

// progressAt returns the microseconds that a rank's process had run by a time. Those of one that never ended are unknown.
func (r *Rank) progressAt(at time.Duration) int64 {
	return max(min(at, r.Process.End)-r.Process.Start, 0).Microseconds()
}
