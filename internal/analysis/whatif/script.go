package whatif

import (
	"context"
	"hash/maphash"
	"strings"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
	"github.com/waitall/waitall/internal/base/spill"
)

// A Script is what each thread did and whom it needed, with all that does not bear on time left out.
// The replay writes it once, and any number of sweeps read it.
type Script struct {
	*replay.Replay
	Network Network
	// Wildcards counts the operations whose partners were up to timing. Spins counts the loops of polls that only
	// waited, and Polls those that worked between their polls.
	Wildcards, Spins, Polls int64
	// Polling is the length of those that worked.
	Polling time.Duration
	// Sampled is the time of all samples, and WaitCPU its part without a core.
	Sampled, WaitCPU time.Duration

	store   spill.Store
	threads []scriptThread
	// samples has, by stack, those outside MPI and after start-up.
	samples []sampled
	kinds   []callKind // by stack
}

type sampled struct {
	count int64
	time  time.Duration
}

// A callKind is what a function's name says of its timing.
type callKind uint8

const (
	inMPI callKind = 1 << iota
	synchronous
	// gathering collectives move a block for each member, and post their receives together.
	gathering
	// flushing calls complete the one-sided transfers before them.
	flushing
	// choosing calls complete whichever requests are ready.
	choosing
	// filing calls take their time from a file system, whatever the network.
	filing
	// claiming calls start the receive of a matched probe, which their records do not say.
	claiming
)

func kindOf(function string) callKind {
	switch name := strings.ToLower(function); {
	case name == "":
		return 0
	case strings.HasPrefix(name, "mpi_file_"):
		return inMPI | filing
	case strings.HasPrefix(name, "mpi_win_"):
		return inMPI | flushing
	case strings.HasPrefix(name, "mpi_imrecv"):
		return inMPI | claiming
	case strings.HasSuffix(name, "any"), strings.HasSuffix(name, "some"):
		return inMPI | choosing
	case strings.Contains(name, "ssend"):
		return inMPI | synchronous
	case strings.Contains(name, "gather"), strings.Contains(name, "scatter") && !strings.Contains(name, "reduce"):
		return inMPI | gathering
	}
	return inMPI
}

type scriptThread struct {
	pages
	// last is its latest call.
	last step
	polling
	sampled bool
	// matched is the message of its latest matched probe, until the receive starts.
	matched uint64
}

// A writer makes the Script.
type writer struct {
	*Script
	fit fit
	ops []byte
	// started is set, by rank, once it has made a call.
	started []bool
	// parts has the collectives that are under way and whose inner messages are followed.
	parts map[partKey]*openPart
	spare *openPart
}

type partKey struct {
	rank    int
	request experiment.RequestID
}

type openPart struct {
	share replay.Share
	// seen counts the messages by peer and direction, and sent is when the last one left.
	seen map[[2]int32]int32
	sent time.Duration
}

// Recorded gives the run's Script.
var Recorded = &run.Analysis[*Script]{Listen: func(r *run.Run) (replay.Listener, run.Finish[*Script]) {
	s := &Script{Replay: r.Replay, threads: make([]scriptThread, len(r.Threads)), samples: make([]sampled, r.StackCount()), kinds: make([]callKind, r.StackCount())}
	for stack := range s.kinds {
		s.kinds[stack] = kindOf(replay.Function(r.Experiment, experiment.StackID(stack)))
	}
	w := &writer{Script: s, parts: map[partKey]*openPart{}, started: make([]bool, len(r.Ranks))}
	return replay.Listener{Samples: true, Details: true, Paired: w.hear, Err: s.store.Err}, w.finish
}}

func (w *writer) finish(context.Context) (*Script, error) {
	for i := range w.threads {
		w.threads[i].flush(&w.store)
	}
	w.Network = w.fit.network(w.Manifest.Settings.Simulated)
	return w.Script, w.store.Err()
}

func (w *writer) hear(e *replay.Event) {
	t := &w.threads[e.Thread]
	switch e.Kind {
	case experiment.Sample:
		if t.sampled = true; w.started[w.Threads[e.Thread].Rank.Index] {
			w.addSample(t, e)
		}
	case experiment.Polls:
		t.addPolls(e)
	default:
		w.started[w.Threads[e.Thread].Rank.Index] = true
		w.addCall(t, e)
	}
}

func (w *writer) addSample(t *scriptThread, e *replay.Event) {
	stack, s := e.Stack, e.Sample()
	w.Sampled, w.WaitCPU = w.Sampled+s.CPU+s.WaitCPU, w.WaitCPU+s.WaitCPU
	switch {
	case w.kinds[stack] != 0:
	case s.Waits:
		t.addIdle(e.Start, s.Elapsed())
	default:
		t.addIdle(e.Start, s.Sleep)
		w.samples[stack] = sampled{w.samples[stack].count + 1, w.samples[stack].time + s.Elapsed()}
	}
}

func (w *writer) addCall(t *scriptThread, e *replay.Event) {
	next := step{start: e.Start, end: e.End, stack: e.Stack, sampled: t.sampled}
	// A loop that only waits is one call, which lasts until what it waits for has come.
	if t.pollsBusy > 0 && w.EndsPolls(e.Stack) && len(e.Ops) > 0 && t.spins(e) {
		next.start, t.idle = t.pollsStart, t.idleBeforePolls()
		w.Spins++
	} else if t.pollsBusy > 0 {
		w.Polls, w.Polling = w.Polls+1, w.Polling+e.Start-t.pollsStart
	}
	if t.last.number > 0 {
		next.start = max(next.start, t.last.end)
	}
	next.end, next.number = max(next.end, next.start), t.last.number+1
	if rank := w.Threads[e.Thread].Rank; len(rank.Threads) > 1 && (t.idle > 0 || next.number == 1) {
		w.findWaker(rank, t, &next)
	}
	w.ops = w.ops[:0]
	if w.kinds[e.Stack]&claiming != 0 && t.matched != 0 {
		w.add(scriptOp{kind: receives, flags: starts, id: t.matched})
		t.matched = 0
	}
	w.addOps(e, next.start)
	next.ops = w.ops
	t.open = next.appendTo(t.open, t.last.end)
	t.last, t.polling, t.sampled = next, polling{idlings: t.idlings[:0], loops: t.loops}, false
	t.flushIfFull(&w.store, len(w.threads))
}

// findWaker takes a thread that was idle before a call, or has made none, to have waited for the last call
// that another of its rank ended meanwhile.
func (w *writer) findWaker(rank *replay.Rank, own *scriptThread, next *step) {
	for _, thread := range rank.Threads {
		other := &w.threads[thread.Index]
		at := other.last.end
		if at > next.start {
			at = other.last.start
		}
		if other != own && other.last.number > 0 && at <= next.start && at >= next.woken && (at > own.last.end || next.number == 1) {
			next.waker, next.woken, next.idle = thread.Index+1, at, min(own.idle, at-own.last.end)
		}
	}
}

func (w *writer) addOps(e *replay.Event, start time.Duration) {
	rank := w.Threads[e.Thread].Rank
	for i := range e.Ops {
		switch op := &e.Ops[i]; {
		case op.InMessage():
			w.addHalf(e, op, start)
		case op.InSignal():
			w.addSignal(op)
		case op.Kind == experiment.OpCollective && op.CollectiveID() != 0:
			w.addJoin(rank, op)
		case op.Kind == experiment.OpPut, op.Kind == experiment.OpGet:
			w.add(scriptOp{kind: puts, bytes: op.Bytes})
		}
	}
	for i := 0; len(w.parts) > 0 && i < len(e.Ops); i++ {
		if op := &e.Ops[i]; op.Kind == experiment.OpInnerSend || op.Kind == experiment.OpInnerReceive {
			w.addInner(rank, op)
		}
	}
	for i := range e.Ops {
		if op := &e.Ops[i]; op.CollectiveID() != 0 && (!op.Starts() || op.Share().Cause >= 0) {
			w.addLeave(rank, e, op, start)
		}
	}
}

func (w *writer) add(op scriptOp) { w.ops = op.appendTo(w.ops) }

func (w *writer) addHalf(e *replay.Event, op *replay.Op, start time.Duration) {
	half, simulated := op.Half(), w.Manifest.Settings.Simulated != nil
	next := scriptOp{kind: receives, id: uint64(half.Message)}
	blocking := op.Request == 0 && op.Kind != experiment.OpProbe
	next.set(starts, blocking || op.Starts() && op.Kind != experiment.OpMatch)
	next.set(ends, blocking || op.Ends())
	next.set(awaits, half.Needs)
	// Most libraries move a large message only while both sides are in a call.
	next.set(needsProgress, half.Needs && !simulated && start < half.OtherCompletes && half.OtherCompletes <= e.End)
	switch {
	case half.Sends:
		next.kind, next.bytes = sends, op.Bytes
		next.set(buffered, half.Buffered)
		next.set(held, w.kinds[e.Stack]&synchronous != 0)
		next.set(local, !simulated && op.Peer == w.Threads[e.Thread].Rank.Number)
		if w.fit.hearSend(e, &half, next.flags, simulated) {
			next.flags |= awaitsPost
		}
	case op.Kind == experiment.OpProbe, op.Kind == experiment.OpMatch:
		next.kind = probes
	default:
		w.fit.hearReceive(e, &half)
	}
	if t := &w.threads[e.Thread]; op.Kind == experiment.OpMatch {
		t.matched = next.id
	} else if next.kind == receives && t.matched == next.id {
		t.matched = 0
	}
	if half.Wildcard || w.kinds[e.Stack]&choosing != 0 {
		w.Wildcards++
	}
	w.add(next)
}

func (w *writer) addSignal(op *replay.Op) {
	half := op.Half()
	next := scriptOp{kind: probes, id: uint64(half.Message)}
	if half.Sends {
		next.kind, next.flags = sends, starts|ends|buffered
	} else if op.Kind == experiment.OpTakeSignal {
		next.kind, next.flags = receives, starts|ends
	}
	next.set(awaits, half.Needs)
	w.add(next)
}

func (w *writer) addJoin(rank *replay.Rank, op *replay.Op) {
	share := op.Share()
	w.add(scriptOp{kind: joins, id: uint64(op.CollectiveID()), member: share.Member, count: share.Members, bytes: op.Bytes})
	if inside := rank.Process.Inside; w.Manifest.Settings.Simulated == nil && (inside == nil || inside.View != experiment.ViewWhole) {
		return
	}
	part := w.spare
	if w.spare = nil; part == nil {
		part = &openPart{seen: map[[2]int32]int32{}}
	}
	part.share, w.parts[partKey{rank.Index, op.Request}] = share, part
}

var seed = maphash.MakeSeed()

// addInner names a message by what both its ends know, so that they need not meet before a sweep.
func (w *writer) addInner(rank *replay.Rank, op *replay.Op) {
	part := w.parts[partKey{rank.Index, op.Request}]
	if part == nil {
		return
	}
	next, route := scriptOp{kind: receivesInside, collective: uint64(part.share.Collective), member: part.share.Member}, [2]int32{int32(op.Peer), int32(rank.Number)}
	if op.Kind == experiment.OpInnerSend {
		next.kind, next.bytes, route = sendsInside, op.Bytes, [2]int32{route[1], route[0]}
		next.set(starts, op.Time > part.sent)
		part.sent = op.Time
	}
	// A real library's protocols are not seen, so its messages only take their time.
	next.set(buffered, w.Manifest.Settings.Simulated == nil)
	part.seen[route]++
	next.id = maphash.Comparable(seed, [4]int64{part.share.Collective, int64(route[0]), int64(route[1]), int64(part.seen[route])}) | 1<<63
	w.add(next)
}

func (w *writer) addLeave(rank *replay.Rank, e *replay.Event, op *replay.Op, start time.Duration) {
	share := op.Share()
	next := scriptOp{kind: leaves, id: uint64(share.Collective), member: share.Member, count: share.Cause + 1}
	next.set(awaits, share.NeedsAll)
	next.set(local, e.Outside)
	next.set(ends, !op.Starts())
	next.set(needsProgress, share.NeedsAll && op.Request != 0 && w.Manifest.Settings.Simulated == nil && start < share.AllComplete && share.AllComplete <= e.End)
	w.add(next)
	if key := (partKey{rank.Index, op.Request}); w.parts[key] != nil && next.has(ends) {
		w.spare = w.parts[key]
		clear(w.spare.seen)
		delete(w.parts, key)
	}
}
