package waits

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// The critical path is the chain of work that set a job's length. It is found backwards from the end
// of the last call: it stays on a thread until it meets a wait, and there moves to the thread that was
// waited for. So it covers each instant once, from the first MPI_Init, and holds no waiting.

// onPath is the time at each place on the critical path.
var onPath = &run.Analysis[map[Place]time.Duration]{Needs: []run.Need{Recorded}, Derive: func(ctx context.Context, r *run.Run) (map[Place]time.Duration, error) {
	h, err := Recorded.Of(ctx, r)
	if err != nil {
		return nil, err
	}
	return h.timeOnPath(ctx, run.Scope{}.Span())
}}

// SelectedPath is the time at each place on the part of the critical path that lies in the scope's span of time.
var SelectedPath = within(onPath, (*History).timeOnPath)

func (h *History) timeOnPath(ctx context.Context, span experiment.Span) (map[Place]time.Duration, error) {
	type keyed struct {
		thread int32
		key    key
	}
	byKey, spent := map[keyed]time.Duration{}, map[Place]time.Duration{}
	err := h.walk(ctx, func(thread int32, k key, from, to time.Duration) {
		byKey[keyed{thread, k}] += run.Within(span, from, to, to-from)
	})
	for at, length := range byKey {
		h.name(at.thread, keyTime{at.key, length}, 0, func(stack experiment.StackID, part time.Duration) { spent[Place{at.thread, stack}] += part })
	}
	return spent, err
}

// Leg is a stretch of the critical path on one of the replay's threads.
type Leg struct {
	Thread     int32
	Start, End time.Duration
}

// Legs visits the critical path job by job, each from its end to its start.
func (h *History) Legs(ctx context.Context, visit func(Leg)) error {
	var leg Leg
	flush := func() {
		if leg.End > leg.Start {
			visit(leg)
		}
	}
	err := h.walk(ctx, func(thread int32, _ key, from, to time.Duration) {
		if thread != leg.Thread || to != leg.Start || leg == (Leg{}) {
			flush()
			leg = Leg{Thread: thread, End: to}
		}
		leg.Start = from
	})
	flush()
	return err
}

// A walker goes back in time, on one thread after another.
type walker struct {
	*pageReader
	visit func(thread int32, k key, from, to time.Duration)
	// followed is, by thread, the start of the last wait that the path left it by. None is followed
	// twice, so that clocks that disagree cannot send the path round in circles.
	followed   []time.Duration
	thread     int32
	now, start time.Duration
}

func (h *History) walk(ctx context.Context, visit func(thread int32, k key, from, to time.Duration)) error {
	w := walker{pageReader: h.newReader(mostCachedPieces / 4), visit: visit, followed: slices.Repeat([]time.Duration{math.MaxInt64}, len(h.lines))}
	for threads := h.Threads; len(threads) > 0; {
		job := threads[0].Rank.Process.Job
		others := slices.IndexFunc(threads, func(t *replay.Thread) bool { return t.Rank.Process.Job != job })
		if others < 0 {
			others = len(threads)
		}
		w.beginJob(threads[:others])
		for n := 0; w.now > w.start && w.err == nil; n++ {
			if n%1024 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			w.step()
		}
		threads = threads[others:]
	}
	return w.err
}

// beginJob finds when a job started, and where it ended.
func (w *walker) beginJob(threads []*replay.Thread) {
	first, firstInit := time.Duration(math.MaxInt64), time.Duration(math.MaxInt64)
	w.now = math.MinInt64
	for _, t := range threads {
		if !t.Life.Called {
			continue
		}
		if first = min(first, t.Life.First); t.Life.Initialised {
			firstInit = min(firstInit, t.Life.Init.Start)
		}
		if t.Life.Last > w.now {
			w.thread, w.now = t.Index, t.Life.Last
		}
	}
	if w.start = firstInit; firstInit == math.MaxInt64 {
		w.start = first
	}
}

// step goes back as far as the next wait, or the start of a page.
func (w *walker) step() {
	l, floor, eldest := &w.lines[w.thread], w.lines[w.thread].start, w.eldest()
	if eldest != w.thread {
		floor = l.born
	}
	switch {
	case w.now > l.now:
		w.backTo(l.now, key(w.caller(l.previous)))
		return
	case w.now <= floor && eldest != w.thread:
		w.thread = eldest // Before its first call and its first sample, a thread is taken not to have existed.
		return
	case w.now <= floor:
		w.backTo(w.start, key(w.caller(l.first)))
		return
	}
	p := w.load(w.thread, w.pageAt(w.thread, w.now-1))
	for i := p.pieceAt(w.now - 1); i >= 0 && i < len(p.pieces) && w.now > max(floor, w.start); i-- {
		from, k := p.start, p.pieces[i].key
		if i > 0 {
			from = p.pieces[i-1].end
		}
		if k == waiting && from < w.now {
			met := &p.waits[p.pieces[i].wait]
			if from < w.followed[w.thread] && w.lines[met.cause.Thread].began {
				w.followed[w.thread], w.thread = from, met.cause.Thread
				return
			}
			k = key(met.victim)
		}
		w.backTo(max(from, floor), k)
	}
}

// eldest returns the thread of the walker's rank that called MPI first.
func (w *walker) eldest() int32 {
	eldest := w.Threads[w.thread]
	for _, other := range eldest.Rank.Threads {
		if other.Life.Called && other.Life.First < eldest.Life.First {
			eldest = other
		}
	}
	return eldest.Index
}

func (w *walker) backTo(moment time.Duration, k key) {
	if moment = max(moment, w.start); moment < w.now {
		w.visit(w.thread, k, moment, w.now)
		w.now = moment
	}
}
