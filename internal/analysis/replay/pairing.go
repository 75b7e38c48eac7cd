package replay

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/queue"
	"github.com/waitall/waitall/internal/base/spill"
)

// A call is met twice. When it is entered, its operations join their channels and collectives; that
// depends only on the order within its rank, so a whole batch is entered at once. When it leaves,
// the listeners hear it. Calls leave in order of their end, and before one does, every call of any
// rank that began by then has been entered. So whatever a call can have waited for is known as it leaves:
//
//	rank 0:  Recv from 1 to 5          entered: a receive, with no send yet
//	rank 1:        Send from 4 to 6    entered before time 5: the two pair
//	time 5:  Recv leaves, and has waited from 1 to 4
type pairing struct {
	*play
	feeds []feed // by rank
	// jobs finds the feed of a rank that called MPI, by job and number.
	jobs [][]*feed
	// entering has the ranks by the start of their next batch, and leaving the threads by the end of their next call.
	entering queue.Queue[time.Duration, *feed]
	leaving  queue.Queue[time.Duration, *backlog]
	backlogs []backlog // by thread

	onPaired  []func(*Event)
	onMessage []func(*Message)
	// wait and message are reused for every listener's argument.
	wait     Wait
	message  Message
	unpacked []Op
	// unpaired and impossible become the replay's, if the play reaches the end.
	unpaired, impossible int64
	// met has the meetings of the call that is leaving.
	met []Meeting
	channels
	groups
}

// A feed is a rank's supply of batches.
type feed struct {
	rank  *Rank
	ready chan *batch
	spool *spool // in place of ready
	// halves has the active requests for each side of a message, and joined those for collectives, whose links are larger.
	halves [2]table[*transfer]
	joined table[link]
	// spent is set once all its calls have been entered, and pending counts the batches that have not left.
	spent   bool
	pending int
}

// A backlog is a thread's events that have been entered and have not left.
type backlog struct {
	feed        *feed
	first, last *Event
}

// A link leads from an operation to the message or the collective that it takes part in.
type link struct {
	transfer   *transfer
	collective *collective
	// arrival is the member's in the collective. side is the operation's in the transfer.
	arrival int32
	side    uint8
}

func (p *play) pair(ctx context.Context) error {
	g := &pairing{
		play: p, feeds: make([]feed, len(p.Ranks)), jobs: make([][]*feed, len(p.Jobs)), backlogs: make([]backlog, len(p.Threads)),
		channels: newChannels(), groups: newGroups(),
	}
	for _, l := range p.listeners {
		if l.Paired != nil {
			g.onPaired = append(g.onPaired, l.Paired)
		}
		if l.Message != nil {
			g.onMessage = append(g.onMessage, l.Message)
		}
	}
	for i, rank := range p.Ranks {
		f := &g.feeds[i]
		f.rank = rank
		for _, thread := range rank.Threads {
			g.backlogs[thread.Index].feed = f
		}
		rank.backlogs = g.backlogs[rank.Threads[0].Index:][:len(rank.Threads)]
		if job := rank.Process.Job; rank.callers > 0 {
			g.jobs[job] = append(g.jobs[job], make([]*feed, max(int(rank.Number)+1-len(g.jobs[job]), 0))...)
			g.jobs[job][rank.Number] = f
		}
		g.entering.Push(math.MinInt64, time.Duration(i), f)
	}
	defer clear(g.backlogs) // The ranks would keep all that they lead to.
	if !p.needsSpool() {
		p.divideMemory(len(p.Ranks))
		defer g.startReaders()()
		return g.run(ctx)
	}
	var store spill.Store
	defer store.Close()
	spools, err := p.spoolAll(ctx, &store)
	if err != nil {
		return err
	}
	for i := range spools {
		g.feeds[i].spool = &spools[i]
	}
	p.divideMemory(len(p.Ranks))
	return g.run(ctx)
}

// startReaders has each rank's next batches read ahead on the other cores, until the result is called.
func (g *pairing) startReaders() (stop func()) {
	// A core takes longer to wake than a batch does to pair, so few ranks need several each.
	ahead := eventsInBatches / max(len(g.feeds)*g.batchSize, 1)
	var stopped atomic.Bool
	for i := range g.feeds {
		f := &g.feeds[i]
		f.ready = make(chan *batch, max(ahead-1, 0))
		go g.readAhead(f, &stopped)
	}
	return func() {
		stopped.Store(true)
		for i := range g.feeds {
			for b := range g.feeds[i].ready {
				g.recycle(b)
			}
		}
	}
}

func (g *pairing) readAhead(f *feed, stopped *atomic.Bool) {
	defer close(f.ready)
	for reader, last := g.newReader(f.rank), false; !last && !stopped.Load(); {
		b := reader.next()
		if last = b.last; !g.exchanges {
			g.tell(f.rank, b.events, last)
		}
		f.ready <- b
	}
}

func (g *pairing) run(ctx context.Context) error {
	for i := range g.feeds {
		f := &g.feeds[i]
		f.halves, f.joined = [2]table[*transfer]{newTable[*transfer](g.batchSize), newTable[*transfer](g.batchSize)}, newTable[link](1)
	}
	for unchecked := 0; len(g.entering)+len(g.leaving) > 0; {
		if len(g.entering) == 0 || len(g.leaving) > 0 && g.entering[0].Key > g.leaving[0].Key+g.slack {
			g.leave()
			continue
		}
		g.tellOfSends()
		err := g.enter()
		if unchecked += g.batchSize; err == nil && unchecked >= 256 {
			unchecked, err = 0, g.interruption(ctx)
		}
		if err != nil {
			return err
		}
	}
	g.closeChannels()
	g.closeGroups()
	g.Unpaired, g.Impossible = g.unpaired, g.impossible
	return g.interruption(ctx)
}

// isSpent reports whether a rank will start no more operations.
func (g *pairing) isSpent(job int, rank experiment.Rank) bool {
	return int(rank) >= len(g.jobs[job]) || g.jobs[job][rank] == nil || g.jobs[job][rank].spent
}

func (g *pairing) enter() (err error) {
	f := g.entering[0].Value
	var b *batch
	if f.spool != nil {
		if b, err = f.spool.nextBatch(); err != nil {
			return err
		}
	} else {
		b = <-f.ready
	}
	switch {
	case b.last:
		g.entering.Pop()
	case len(f.rank.Process.Pauses) > 0:
		// What passed in a pause is told at its end, and the other ranks' halves must not pile up until then.
		g.entering.Move(min(b.following, b.events[len(b.events)-1].Start), g.entering[0].Tie)
	default:
		g.entering.Move(b.following, g.entering[0].Tie)
	}
	b.pending, f.pending = len(b.events), f.pending+1
	for i := range b.events {
		e := &b.events[i]
		for j := range e.Ops {
			g.enterOp(f, e, j)
		}
		e.batch, e.next = b, nil
		if own := &g.backlogs[e.Thread]; own.first == nil {
			own.first, own.last = e, e
			g.leaving.Push(e.due, e.Start, own)
		} else {
			own.last.next, own.last = e, e
		}
	}
	if b.packed != nil {
		g.enterPacked(f, b)
	}
	if f.spent = b.last; b.pending == 0 {
		g.retire(f, b)
	}
	return nil
}

func (g *pairing) enterOp(f *feed, e *Event, index int) {
	switch op := &e.Ops[index]; {
	case op.Ends():
		op.link = f.end(op.Request)
		op.beginCompleting(e.Start)
		return
	case op.Kind == experiment.OpCollective, op.Kind == experiment.OpSkippedCollectives:
		g.arrive(f.rank, e, op)
	case op.Kind == experiment.OpReady:
		if send, active := f.halves[sender].get(op.Request); active {
			send.rare().ready = e.Ref
		}
	default:
		g.enterMessage(f.rank, e, index)
	}
	if op := &e.Ops[index]; op.Request != 0 && op.link != (link{}) && op.Fate != Open {
		f.start(op.Request, op.link)
	}
}

func (f *feed) start(request experiment.RequestID, l link) {
	if l.transfer == nil {
		f.joined.put(request, l)
		return
	}
	f.halves[l.side].put(request, l.transfer)
	l.transfer.holds++
}

// end forgets a request, and returns its link, if it has one.
func (f *feed) end(request experiment.RequestID) link {
	for side := range f.halves {
		if t, active := f.halves[side].take(request); active {
			return link{transfer: t, side: uint8(side)}
		}
	}
	l, _ := f.joined.take(request)
	return l
}

// leave lets the next call go, with the polls before it.
func (g *pairing) leave() {
	own := g.leaving[0].Value
	call := own.first
	for !call.closes {
		call = call.next
	}
	if b := call.batch; b.packed != nil && call == &b.events[len(b.events)-1] {
		g.restorePacked(own.feed, b)
	}
	var needed needs
	for i := range call.Ops {
		if op := &call.Ops[i]; op.transfer != nil && op.isSignal() {
			g.leaveSignal(own.feed.rank, call, op, &needed)
		} else if op.transfer != nil {
			g.leaveMessage(own.feed.rank, call, op, &needed)
		} else if op.collective != nil && (op.Request == 0 || op.Kind == experiment.OpDone || g.blocksAtStart(call, op)) {
			g.leaveCollective(own.feed.rank, call, op, &needed)
		}
	}
	for e := own.first; ; e = e.next {
		g.tellPaired(own.feed.rank, e, &needed, e == call || g.roles[call.Stack]&endingPolls != 0)
		if e == call {
			break
		}
		e.batch.pending--
	}
	for _, meeting := range g.met {
		for i := range g.listeners {
			if hear := g.listeners[i].Met; hear != nil {
				hear(call.Thread, meeting)
			}
		}
	}
	g.met = g.met[:0]
	for i := range call.Ops {
		if t := call.Ops[i].transfer; t != nil {
			g.release(t)
		}
	}
	if own.first = call.next; own.first == nil {
		g.leaving.Pop()
	} else {
		g.leaving.Move(own.first.due, own.first.Start)
	}
	if call.batch.pending--; call.batch.pending == 0 {
		g.retire(own.feed, call.batch)
	}
}

func (g *pairing) tellPaired(rank *Rank, e *Event, needed *needs, mayWait bool) {
	if mayWait && needed.any && e.Stack != 0 && needed.measure(e, &g.wait) {
		e.Wait = &g.wait
	}
	for _, hear := range g.onPaired {
		hear(e)
	}
	if e.Wait != nil {
		e.Wait = nil
	}
	if g.exchanges { // Only now are the sizes of its receives known.
		g.tell(rank, []Event{*e}, false)
	}
}

func (g *pairing) retire(f *feed, b *batch) {
	g.recycle(b)
	if f.pending--; f.pending == 0 && f.spent && g.exchanges {
		g.tell(f.rank, nil, true)
	}
}

func (g *pairing) report(loose Loose) {
	g.unpaired++
	if g.roles[loose.Call.Stack]&onShared != 0 {
		loose.asSignal()
	}
	for i := range g.listeners {
		if hear := g.listeners[i].Loose; hear != nil {
			hear(&loose)
		}
	}
}
