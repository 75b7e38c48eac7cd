package sites

// A call belongs to the communicators of its operations, and one that ends a request to that of the request.
// Of a call on several, the wait goes to the one that it waited for last, and the rest is divided equally:
//
//	MPI_Waitall from 0 to 10, for a message on A sent at 1 and one on B sent at 8
//	A has time 1, and B time 9 with wait 8. Each has one call.

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/replay"
	"github.com/waitall/waitall/internal/analysis/run"
)

// Identity is what tells communicators apart. A program may make millions, but few that differ so.
type Identity struct {
	Kind experiment.CommKind
	// Name is empty if it has none.
	Name string
	// Size counts both groups of an intercommunicator.
	Size int
	// Creator is zero for a predefined one, and where it is not known.
	Creator Site
}

// Communicator is the calls on the communicators of one Identity. Its Bytes count a message once, at its sender.
type Communicator struct {
	Identity
	Cost
	// Count is how many of them were used.
	Count int64
}

// recorded is an Identity with the stack of its Creator, which holds under any view.
type recorded struct {
	Identity
	creator experiment.StackID
}

// Uses is the result of ByCommunicator.
type Uses struct {
	all map[recorded]*Communicator
	// rest is the time of the calls on no communicator.
	rest time.Duration
}

// ByCommunicator is the analysis behind Communicators.
var ByCommunicator = &run.Analysis[*Uses]{Selective: true, Listen: func(r *run.Run) (replay.Listener, run.Finish[*Uses]) {
	l := &listener{
		Run: r, Uses: &Uses{all: map[recorded]*Communicator{}}, format1: run.IsFormat1(r.Experiment),
		paused: slices.ContainsFunc(r.Processes, func(p *experiment.Process) bool { return len(p.Pauses) > 0 }),
		byID:   make([]*Communicator, r.CommCount()), requests: map[request]experiment.CommID{}, polls: make([][]polls, len(r.Threads)),
	}
	return replay.Listener{Paired: l.hear}, func(context.Context) (*Uses, error) {
		for _, own := range l.polls {
			for _, p := range own {
				l.rest += p.Time
			}
		}
		return l.Uses, nil
	}
}}

type listener struct {
	*run.Run
	*Uses
	format1, paused bool
	byID            []*Communicator
	// requests has the communicator of each active request, since its end need not name that.
	requests map[request]experiment.CommID
	// polls has, by thread, the polls since its last call.
	polls [][]polls
	// used has the communicators of the present call.
	used []use
}

type request struct {
	rank *replay.Rank
	id   experiment.RequestID
}

// polls are the unsuccessful ones of a stack. They name no communicator.
type polls struct {
	stack experiment.StackID
	Cost
}

type use struct {
	comm experiment.CommID
	// bytes has no more of Cost than its bytes.
	bytes Cost
	kept  bool
	// suspicion is how sure it is that the call waited for this one.
	suspicion int
}

func (l *listener) hear(e *replay.Event) {
	rank := l.Threads[e.Thread].Rank
	if e.Kind == experiment.Sample || !l.Selected.Has(rank.Number) {
		return
	}
	var cost Cost
	if e.Kept {
		if cost = (Cost{Calls: e.Count, Time: e.Busy}); e.Wait != nil {
			cost.Wait = e.Wait.Length()
		}
	}
	held := &l.polls[e.Thread]
	if e.Kind == experiment.Polls {
		if at := slices.IndexFunc(*held, func(p polls) bool { return p.stack == e.Stack }); at >= 0 {
			(*held)[at].add(cost)
		} else {
			*held = append(*held, polls{e.Stack, cost})
		}
		return
	}
	l.findUses(rank, e)
	l.charge(cost)
	// Polls go with the call that ends them if they waited for it, or are earlier tries of the same function.
	for _, p := range *held {
		if p.Wait > 0 || replay.Function(l.Experiment, p.stack) == replay.Function(l.Experiment, e.Stack) {
			l.charge(p.Cost)
		} else {
			l.rest += p.Time
		}
	}
	*held = (*held)[:0]
}

func (l *listener) findUses(rank *replay.Rank, e *replay.Event) {
	l.used = l.used[:0]
	for i := range e.Ops {
		op := &e.Ops[i]
		comm := l.commOf(rank, op)
		if comm == 0 || l.EndsMPI(e.Stack) { // MPI_Finalize is recorded as a collective of the world.
			continue
		}
		at := slices.IndexFunc(l.used, func(u use) bool { return u.comm == comm })
		if at < 0 {
			at, l.used = len(l.used), append(l.used, use{comm: comm})
		}
		u := &l.used[at]
		u.suspicion = max(u.suspicion, suspicion(op, e.Wait))
		// A call that is left out may end polls that are not.
		u.kept = u.kept || op.Kept || !e.Kept
		switch {
		case !op.Kept:
		case op.Kind == experiment.OpCollective:
			u.bytes.add(Cost{Bytes: op.Payload(), BytesUnknown: l.format1})
		case op.Sends(), op.Kind >= experiment.OpPut && op.Kind <= experiment.OpRead:
			u.bytes.Bytes += op.Bytes
		}
	}
}

// commOf returns the communicator on which an operation of the program works, or zero.
func (l *listener) commOf(rank *replay.Rank, op *replay.Op) experiment.CommID {
	key := request{rank, op.Request}
	switch {
	case op.Kind == experiment.OpInnerSend, op.Kind == experiment.OpInnerReceive, op.Kind >= experiment.OpSkippedSends && op.Kind <= experiment.OpInactive:
		return 0
	case op.Starts() && op.Fate != replay.Open:
		l.requests[key] = op.Comm
	case op.Ends():
		defer delete(l.requests, key)
	}
	if op.Comm == 0 {
		return l.requests[key]
	}
	return op.Comm
}

// suspicion is 2 for the message that ended a wait, 1 for a collective that may have, and else 0.
func suspicion(op *replay.Op, wait *replay.Wait) int {
	if wait != nil && op.InMessage() {
		if half := op.Half(); half.Sent == wait.Cause || half.Posted == wait.Cause {
			return 2
		}
	} else if wait != nil && wait.Collective > 0 && op.CollectiveID() != 0 {
		return 1
	}
	return 0
}

// charge divides a cost among the communicators of the present call, whose bytes count the first time.
func (l *listener) charge(cost Cost) {
	if len(l.used) == 0 || cost == (Cost{}) {
		l.rest += cost.Time
		return
	}
	most, suspects := 0, 0
	for i := range l.used {
		if s := l.used[i].suspicion; s > most {
			most, suspects = s, 1
		} else if s == most {
			suspects++
		}
	}
	work, wait := cost.Time-cost.Wait, cost.Wait
	for i := range l.used {
		u := &l.used[i]
		share := u.bytes
		if u.bytes = (Cost{}); u.suspicion == most {
			share.Wait = wait / time.Duration(suspects)
			wait, suspects = wait-share.Wait, suspects-1
		}
		own := work / time.Duration(len(l.used)-i)
		work, share.Time, share.Calls = work-own, own+share.Wait, cost.Calls
		if !u.kept {
			continue
		}
		c := l.communicator(u.comm)
		// A call on several that are alike is one call of their row.
		if slices.ContainsFunc(l.used[:i], func(earlier use) bool { return earlier.kept && l.byID[earlier.comm] == c }) {
			share.Calls = 0
		}
		c.add(share)
	}
}

func (l *listener) communicator(id experiment.CommID) *Communicator {
	if l.byID[id] == nil {
		comm := l.Comm(id)
		key := recorded{Identity{Kind: comm.Kind, Name: comm.Name, Size: len(comm.Members) + len(comm.Remote)}, comm.Creator}
		if comm.World {
			key.Name = cmp.Or(key.Name, "MPI_COMM_WORLD")
		} else if key.Size == 1 && comm.Creator == 0 && comm.Kind == experiment.Communicator && !l.format1 && !l.paused {
			key.Name = cmp.Or(key.Name, "MPI_COMM_SELF") // No call made it.
		}
		if l.all[key] == nil {
			l.all[key] = new(Communicator)
		}
		l.byID[id] = l.all[key]
		l.byID[id].Count++
	}
	return l.byID[id]
}

// Communicators returns those that the runs used, with the most time first, and the time of the calls on none.
func Communicators(ctx context.Context, runs []*run.Run) (_ []*Communicator, rest time.Duration, _ error) {
	all := map[Identity]*Communicator{}
	for _, r := range runs {
		uses, err := ByCommunicator.Of(ctx, r)
		if err != nil {
			return nil, 0, err
		}
		r.NoteWaits()
		rest += uses.rest
		siteOf := siteFinder(r)
		for key, own := range uses.all {
			identity := key.Identity
			if key.creator != 0 {
				identity.Creator = siteOf(key.creator)
			}
			if all[identity] == nil {
				all[identity] = &Communicator{Identity: identity}
			}
			all[identity].add(own.Cost)
			all[identity].Count += own.Count
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *Communicator) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Name, b.Name), cmp.Compare(b.Size, a.Size), a.Creator.compare(b.Creator), cmp.Compare(a.Kind, b.Kind))
	}), rest, nil
}
