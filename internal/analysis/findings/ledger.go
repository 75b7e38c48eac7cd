package findings

import (
	"cmp"
	"slices"
	"time"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/analysis/openmp"
	"github.com/waitall/waitall/internal/analysis/waits"
	"github.com/waitall/waitall/metrics"
)

type lossKind uint8

const (
	// delayed is other ranks' waiting, at the place that caused it.
	delayed lossKind = iota
	// communicating is time in MPI besides waiting.
	communicating
	asleep
	withoutCore
	// idling is OpenMP threads' waiting, at the place that caused it.
	idling
)

var lossWords = [...]string{
	delayed: "waiting in MPI", communicating: "other time in MPI", asleep: "sleep", withoutCore: "waiting for a core", idling: "idle OpenMP threads",
}

// A loss is in seconds of a rank, so that of one thread of four counts a quarter.
type loss struct {
	waits.Place
	// victim is the call that was delayed.
	victim experiment.StackID
	rank   experiment.Rank
	time   time.Duration
	kind   lossKind
	// claimed is set once a finding explains it.
	claimed bool
}

type losses []*loss

type ledger struct {
	losses losses
	// crews is by rank.
	crews []crew
	// spent is all threads' time, in MPI and outside, and computing is what they worked of that.
	spent, computing byStack
}

// A crew is the threads of a rank that take part in its work.
type crew struct {
	size int
	// running counts those that often want a core at once. helpers is set if one of them is no OpenMP thread, nor the main one.
	running int
	helpers bool
	// useful is their CPU time outside MPI and the OpenMP runtime, busiest the most that one has, and waitCPU all their waiting for a core.
	useful, busiest, waitCPU time.Duration
	// ready is their time on a core or waiting for one.
	ready time.Duration
}

func (x *examination) openLedger(blames map[waits.Blame]time.Duration) {
	x.findCrews()
	x.spent, x.computing = byStack{}, byStack{}
	add := func(kind lossKind, place waits.Place, victim experiment.StackID, length time.Duration) {
		if rank := x.Threads[place.Thread].Rank; length > 0 && !rank.Beside {
			x.losses = append(x.losses, &loss{Place: place, victim: victim, rank: rank.Number, time: length, kind: kind})
		}
	}
	for blame, length := range blames {
		if blame.Victim != 0 && !x.StartsMPI(blame.Culprit.Stack) {
			add(delayed, blame.Culprit, blame.Victim, length)
		}
	}
	for place, c := range x.calls {
		add(communicating, place, 0, c.busy-c.waited)
		x.spent[place.Stack] += c.busy
	}
	for place, s := range x.samples {
		thread := x.Threads[place.Thread]
		own, sleep := x.crews[thread.Rank.Index], s.sleep
		// A thread that serves others sleeps by design, and so does one that has handed its work to them.
		if doing := x.activities[place.Stack]; doing != locking && (!x.leads(place.Thread) || own.helpers && doing == unknown) {
			sleep = 0
		}
		add(asleep, place, 0, x.ofRank(place, sleep))
		add(withoutCore, place, 0, x.ofRank(place, s.waitCPU))
		x.spent[place.Stack] += s.cpu + s.waitCPU + sleep
		x.computing[place.Stack] += s.cpu + s.waitCPU
	}
	sums, _ := openmp.Times.Known(x.Run)
	for _, thread := range x.Threads {
		for site, stack := range thread.Stacks {
			var values metrics.Vector
			if place := (waits.Place{Thread: thread.Index, Stack: stack}); x.samples[place] != nil {
				sums.AddTo(&values, thread.Index, int32(site))
				add(idling, place, 0, x.ofRank(place, time.Duration(values.Get(metrics.OMPDelay))))
			}
		}
	}
	slices.SortFunc(x.losses, func(a, b *loss) int {
		return cmp.Or(cmp.Compare(a.Thread, b.Thread), cmp.Compare(a.Stack, b.Stack), cmp.Compare(a.kind, b.kind), cmp.Compare(a.victim, b.victim))
	})
}

func (x *examination) findCrews() {
	x.crews = make([]crew, len(x.Ranks))
	for _, thread := range x.Threads {
		own, t := &x.crews[thread.Rank.Index], &x.threads[thread.Index]
		running := t.ready > 0 && atLeast(t.ready, large, x.length)
		if running {
			own.running, own.helpers = own.running+1, own.helpers || !x.leads(thread.Index)
		}
		if running || x.leads(thread.Index) {
			own.size, own.useful, own.waitCPU = own.size+1, own.useful+t.useful, own.waitCPU+t.waitCPU
			own.busiest, own.ready = max(own.busiest, t.useful), own.ready+t.ready
		}
	}
	for _, rank := range x.Ranks {
		own, at := &x.crews[rank.Index], rank.Process.Placement
		if !own.helpers {
			continue
		}
		// A program may start new threads in each step, and may sleep while one works.
		if at != nil && at.Threads > 0 && x.Fate(rank.Process) == experiment.Finished {
			own.size, own.running = min(own.size, at.Threads), min(own.running, at.Threads)
		}
		if !atLeast(own.ready, 1+large, x.length) {
			own.running = 1
		}
	}
}

// leads reports whether a thread is its rank's main one, or an OpenMP thread.
func (x *examination) leads(thread int32) bool {
	return x.threads[thread].inTeam || x.Threads[thread] == x.Threads[thread].Rank.Main()
}

func (x *examination) ofRank(place waits.Place, length time.Duration) time.Duration {
	return length / time.Duration(max(x.crews[x.Threads[place.Thread].Rank.Index].size, 1))
}

// open returns those that are not claimed, and that a function chooses.
func (all losses) open(chosen func(*loss) bool) (open losses) {
	for _, l := range all {
		if !l.claimed && chosen(l) {
			open = append(open, l)
		}
	}
	return open
}

func (all losses) ofKind(kind lossKind) losses {
	return all.open(func(l *loss) bool { return l.kind == kind })
}

func (all losses) at(stacks []bool) losses {
	return all.open(func(l *loss) bool { return stacks[l.Stack] })
}

func (all losses) claim() {
	for _, l := range all {
		l.claimed = true
	}
}

func (all losses) sum() (sum time.Duration) {
	for _, l := range all {
		sum += l.time
	}
	return sum
}

func sumBy[K cmp.Ordered](all losses, key func(*loss) K) tally[K] {
	sums := tally[K]{}
	for _, l := range all {
		sums[key(l)] += l.time
	}
	return sums
}

func (all losses) stacks() byStack {
	return sumBy(all, func(l *loss) experiment.StackID { return l.Stack })
}

func (all losses) victims() byStack {
	return sumBy(all, func(l *loss) experiment.StackID { return l.victim })
}

func (all losses) ranks() byRank {
	return sumBy(all, func(l *loss) experiment.Rank { return l.rank })
}

// typicalMoment returns one of the call that suffers most from some losses, or else of the code that has most.
func (x *examination) typicalMoment(all losses) *Moment {
	var best *typical
	var thread int32
	consider := func(place waits.Place, t *typical) {
		if best == nil || t.mark > best.mark || t.mark == best.mark && place.Thread < thread {
			best, thread = t, place.Thread
		}
	}
	stack := cmp.Or(all.ofKind(delayed).victims().heaviest(), all.stacks().heaviest())
	for place, c := range x.calls {
		if place.Stack == stack {
			consider(place, &c.typical)
		}
	}
	for place, s := range x.samples {
		if place.Stack == stack {
			consider(place, &s.typical)
		}
	}
	if best == nil || len(all) == 0 {
		return nil
	}
	return &Moment{x.Threads[thread].Rank.Number, best.instance}
}
